/* The keys that count something. */
#include "config.h"

#include "judge/keys.h"

#include "judge/trial.h"

#include <limits.h>

#define UNKNOWN_COUNT ((struct range){-1, -1})
/* Unknown by the nature of the setup, as under MPS or in a program that hardly
 * ran, and not for a fault. */
#define NO_EVIDENCE ((struct range){INT_MAX, 0})

static struct range exactly(int count)
{
    return (struct range){count, count};
}

static struct range including(struct range range, int count)
{
    return (struct range){range.first < 0 || count < range.first ? count
                                                                 : range.first,
                          count > range.last ? count : range.last};
}

#define DEFINE_COUNT(name, value)                                              \
    struct range name(const struct inquiry *inquiry, const struct rank *rank)  \
    {                                                                          \
        (void)inquiry, (void)rank;                                             \
        return exactly(value);                                                 \
    }

static int known(int count)
{
    return count > 0 ? count : -1;
}

DEFINE_COUNT(count_ranks, inquiry->job->nranks)
DEFINE_COUNT(count_nodes, inquiry->job->nnodes)
DEFINE_COUNT(count_hosts, inquiry->job->nhosts)
DEFINE_COUNT(count_local_ranks, inquiry->nranks)

DEFINE_COUNT(count_cpus, known(rank->cpus->count))
DEFINE_COUNT(count_cores, known(topo_count(inquiry->node->topo, LEVEL_CORE,
                                           rank->cpus->bits)))

struct range count_workers(const struct inquiry *inquiry,
                           const struct rank *rank)
{
    (void)inquiry;
    return rank->nworkers > 0 ? exactly(rank->nworkers) : NO_EVIDENCE;
}

struct range count_worker_cpus(const struct inquiry *inquiry,
                               const struct rank *rank)
{
    struct range range = rank->nworkers > 0 ? UNKNOWN_COUNT : NO_EVIDENCE;

    (void)inquiry;
    for (int i = 0; i < rank->nthreads; i++)
        if (thread_works_in_mask(&rank->threads[i]))
            range = including(range, rank->threads[i].cpus->count);
    return range;
}

struct range count_core_cpus(const struct inquiry *inquiry,
                             const struct rank *rank)
{
    const struct topo *topo = inquiry->node->topo;
    hwloc_bitmap_t cores = topo_touched(topo, LEVEL_CORE, rank->cpus->bits);
    struct range range = UNKNOWN_COUNT;

    FOR_EACH_BIT (core, cores) {
        hwloc_bitmap_t held =
            bitmap_and(inquiry->held, topo_cpus_of(topo, LEVEL_CORE, core));

        range = including(range, hwloc_bitmap_weight(held));
        hwloc_bitmap_free(held);
    }
    hwloc_bitmap_free(cores);
    return range;
}

struct range count_gpus(const struct inquiry *inquiry, const struct rank *rank)
{
    const struct setup *setup = rank->setup;
    const struct mask *gpus = setup->gpus ? setup->gpus : setup->usable_gpus;

    if (setup->gpu_doubt && !setup->gpus)
        return NO_EVIDENCE;
    return exactly(gpus ? gpus->count : inquiry->node->topo->ngpus);
}

void test_count(struct inquiry *inquiry)
{
    const struct expectation *wanted = inquiry->expectation;
    struct range found = UNKNOWN_COUNT;

    for (int i = 0; i < inquiry->nranks; i++) {
        struct range own = wanted->key->measure(inquiry, inquiry->ranks[i]);

        if (own.first > own.last)
            inquiry->could_fail = false;
        else if (own.first < wanted->count.first ||
                 own.last > wanted->count.last)
            inquiry_fail(inquiry, i);
        if (own.first >= 0 && bitmap_has(inquiry->failed, i))
            found = including(including(found, own.first), own.last);
    }
    if (found.first >= 0)
        ranges_format(&inquiry->found, &(struct ranges){&found, 1}, 0);
    else
        buf_puts(&inquiry->found, "no way to count them");
}
