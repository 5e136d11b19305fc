/* The table of keys, and putting an expectation to a node. */
#include "config.h"

#include "judge/keys.h"

#include "judge/remedy.h"
#include "judge/trial.h"

#include <stdlib.h>

const struct key keys[] = {
    {"ranks", .whole_job = true, .measure = count_ranks,
     .holds = "the job has that many ranks"},
    {"nodes", .whole_job = true, .measure = count_nodes,
     .holds = "the ranks are on that many kernels"},
    {"hosts", .whole_job = true, .measure = count_hosts,
     .holds = "the ranks have that many host names"},
    {"ranks-per-node", .measure = count_local_ranks,
     .remedy = remedy_ranks_per_node, .holds = "each node has that many ranks"},
    {"threads", .measure = count_workers, .remedy = remedy_threads,
     .holds = "each rank has that many workers"},
    {"cpus-per-rank", .measure = count_cpus,
     .holds = "each rank has that many CPUs"},
    {"cores-per-rank", .measure = count_cores,
     .holds = "each rank touches that many cores"},
    {"cpus-per-thread", .measure = count_worker_cpus,
     .remedy = remedy_thread_cpus,
     .holds = "each worker's mask has that many CPUs"},
    {"cpus-per-core", .measure = count_core_cpus,
     .holds = "the ranks hold that many CPUs of each core that they touch"},
    {"gpus-per-rank", .measure = count_gpus,
     .holds = "each rank sees that many GPUs"},
    {"bind", VALUE_LEVEL, "none", .test = test_bind, .remedy = remedy_binding,
     .holds = "each rank's CPUs are all the allowed CPUs of one such object; "
              "with none, the whole allocation"},
    {"within", VALUE_LEVEL, .test = test_within, .remedy = remedy_confinement,
     .holds = "each rank lies inside one such object"},
    {"thread-bind", VALUE_LEVEL, .test = test_thread_bind,
     .remedy = remedy_thread_binding,
     .holds = "each worker lies inside one such object"},
    {"exclusive", VALUE_LEVEL, .test = test_exclusive, .remedy = remedy_sharing,
     .holds = "no two ranks touch the same one"},
    {"thread-exclusive", VALUE_LEVEL, .test = test_thread_exclusive,
     .remedy = remedy_thread_sharing,
     .holds = "no two workers touch the same one"},
    {"cover", VALUE_LEVEL, .test = test_cover,
     .holds = "every one in the allocation is in some worker's mask"},
    {"map", VALUE_LEVEL, "compact", .test = test_map, .remedy = remedy_mapping,
     .holds = "a node's ranks go round-robin over them, from the first; with "
              "compact, they ascend through the cores"},
    {"cpus", VALUE_MASKS, .test = test_cpus, .remedy = remedy_masks,
     .holds = "a node's ranks have exactly these masks, in order"},
    {"memory", VALUE_MEMORY, .test = test_memory, .remedy = remedy_memory,
     .holds = "each rank has that memory policy; binding to local nodes counts "
              "as local"},
};

const int key_count = COUNT_OF(keys);

struct buf *inquiry_fail(struct inquiry *inquiry, int position)
{
    bool first = hwloc_bitmap_iszero(inquiry->failed);

    bitmap_set(inquiry->failed, position);
    return first ? &inquiry->found : NULL;
}

struct buf *inquiry_fail_all(struct inquiry *inquiry)
{
    hwloc_bitmap_set_range(inquiry->failed, 0, inquiry->nranks - 1);
    return &inquiry->found;
}

/* What cannot be checked fails, or a missing L3 would pass every test of it. */
static bool can_be_tested(struct inquiry *inquiry)
{
    const struct expectation *wanted = inquiry->expectation;

    if (wanted->key->type != VALUE_LEVEL)
        return true;
    if (wanted->level != LEVEL_OTHER &&
        topo_count(inquiry->node->topo, wanted->level,
                   inquiry->node->allocation->bits) == 0) {
        buf_printf(inquiry_fail_all(inquiry), "no %s on this machine",
                   level_noun(wanted->level));
        return false;
    }
    for (int i = 0; i < inquiry->nranks; i++)
        if (inquiry->ranks[i]->cpus->count == 0 && inquiry_fail(inquiry, i))
            buf_puts(&inquiry->found, "an unknown mask");
    return hwloc_bitmap_iszero(inquiry->failed);
}

struct inquiry inquiry_hold(const struct expectation *expectation,
                            const struct job *job, const struct node *node)
{
    struct inquiry inquiry = {.expectation = expectation,
                              .job = job,
                              .node = node,
                              .held = xbitmap(NULL),
                              .failed = xbitmap(NULL)};

    for (int i = 0; i < node->nranks; i++)
        if (expectation->ranks.count == 0 ||
            ranges_contain(&expectation->ranks, node->ranks[i]->id)) {
            APPEND(inquiry.ranks, inquiry.nranks, node->ranks[i]);
            hwloc_bitmap_or(inquiry.held, inquiry.held,
                            node->ranks[i]->cpus->bits);
        }
    inquiry.could_fail = inquiry.nranks > 0;
    inquiry.could_hold = inquiry.nranks > 0 && can_be_tested(&inquiry);
    if (inquiry.could_hold)
        (expectation->key->test ? expectation->key->test
                                : test_count)(&inquiry);
    return inquiry;
}

void inquiry_free(struct inquiry *inquiry)
{
    free(inquiry->ranks);
    hwloc_bitmap_free(inquiry->held);
    hwloc_bitmap_free(inquiry->failed);
    buf_free(&inquiry->found);
}
