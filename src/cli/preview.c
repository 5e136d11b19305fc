/* bindcheck preview: make up the job that some masks describe, and judge it. */
#include "config.h"

#include "cli/commands.h"
#include "cli/deliver.h"
#include "cli/intent.h"
#include "cli/sketch.h"
#include "model/bitmap.h"
#include "model/limits.h"
#include "model/wire.h"
#include "util/text.h"

struct preview {
    struct job *job;
    struct machine machine;
    struct masklist masks;
    int nranks; /* of one node */
    const int *threads;
    const char **gpus, **mems;
};

/* As in Slurm, a list that is too short for --ranks-per-node starts again. */
static int read_masks(struct preview *preview, const struct options *options,
                      struct errmsg *err)
{
    preview->nranks = options->ranks_per_node;
    if (!options->cpus)
        return errmsg_set(err,
                          "preview needs --cpus, as in --cpus list:0-3:4-7");
    if (masklist_is_none(options->cpus)) {
        preview->masks = (struct masklist){1, &preview->machine.allowed};
        if (preview->nranks == 0)
            return errmsg_set(err, "--cpus none needs --ranks-per-node");
    } else if (masklist_parse(&preview->masks, &preview->job->pool,
                              options->cpus, err) < 0)
        return errmsg_prefix(err, "--cpus '%.60s'", options->cpus);
    if (preview->nranks == 0)
        preview->nranks = preview->masks.count;
    if (preview->nranks > MAX_NODE_RANKS)
        return errmsg_set(err,
                          "%d ranks on a node are more than the limit of %d",
                          preview->nranks, MAX_NODE_RANKS);
    return 0;
}

static int read_options(struct preview *preview, const struct options *options,
                        const struct policy *policy, struct errmsg *err)
{
    struct pool *pool = &preview->job->pool;

    if (sketch_machine(&preview->machine, pool, options, policy->allowed, err) <
            0 ||
        read_masks(preview, options, err) < 0)
        return -1;
    preview->threads = sketch_threads(pool, options, preview->nranks, err);
    if (!preview->threads)
        return -1;
    if (options->gpus &&
        !(preview->gpus = sketch_split(pool, "--gpus", options->gpus,
                                       preview->nranks, err)))
        return -1;
    if (options->mems &&
        !(preview->mems = sketch_split(pool, "--mems", options->mems,
                                       preview->nranks, err)))
        return -1;
    return 0;
}

/* A cpuset clips a mask without a word, so the rank gets less than promised. */
static int set_cpus(struct setup *setup, struct preview *preview, int local,
                    struct errmsg *err)
{
    const struct mask *typed =
        preview->masks.masks[local % preview->masks.count];
    const struct mask *allowed = preview->machine.allowed;
    hwloc_bitmap_t clipped = bitmap_and(typed->bits, allowed->bits);

    setup->cpuset = allowed;
    setup->launch = pool_mask(&preview->job->pool, clipped);
    setup->promised = setup->launch == typed ? NULL : typed;
    hwloc_bitmap_free(clipped);
    if (sketch_check_cpus(&preview->machine.topo, typed, err) < 0)
        return errmsg_prefix(err, "--cpus");
    if (setup->launch->count == 0)
        return errmsg_set(err, "--cpus: %s is outside the allowed CPUs, %s",
                          typed->list, allowed->list);
    return 0;
}

/* Where vendors are mixed, an index means the first GPU that has it. */
static int find_gpu(const struct topo *topo, int index)
{
    for (int i = 0; i < topo->ngpus; i++)
        if (topo->gpus[i].index == index)
            return i;
    return index < topo->ngpus ? index : -1;
}

static int set_gpus(struct setup *setup, struct preview *preview,
                    const char *list, struct errmsg *err)
{
    const struct topo *topo = &preview->machine.topo;
    const struct mask *indexes =
        pool_parse_mask(&preview->job->pool, list, err);
    hwloc_bitmap_t gpus = xbitmap(NULL);
    int result = indexes ? 0 : -1;

    if (indexes)
        FOR_EACH_BIT (index, indexes->bits) {
            if (find_gpu(topo, index) >= 0)
                bitmap_set(gpus, find_gpu(topo, index));
            else if (result == 0)
                result = errmsg_set(
                    err, "there is no GPU %d; this machine has %d GPU%s", index,
                    topo->ngpus, text_plural(topo->ngpus));
        }
    setup->gpus = pool_mask(&preview->job->pool, gpus);
    hwloc_bitmap_free(gpus);
    return result < 0 ? errmsg_prefix(err, "--gpus") : 0;
}

static bool has_numa_node(const struct topo *topo, int os_index)
{
    for (int i = 0; i < topo->nnuma_nodes; i++)
        if (topo->numa_nodes[i].os_index == os_index)
            return true;
    return false;
}

static int set_memory(struct setup *setup, struct preview *preview,
                      const char *list, struct errmsg *err)
{
    const struct mask *nodes = pool_parse_mask(&preview->job->pool, list, err);

    if (!nodes)
        return errmsg_prefix(err, "--mems");
    FOR_EACH_BIT (node, nodes->bits)
        if (!has_numa_node(&preview->machine.topo, node))
            return errmsg_set(err, "--mems: this machine has no NUMA node %d",
                              node);
    if (nodes->count > 0) {
        setup->memory_policy = MEMORY_BIND;
        setup->memory_nodes = nodes;
    }
    return 0;
}

static int add_rank(struct preview *preview, int local, struct errmsg *err)
{
    struct job *job = preview->job;
    struct rank rank = {
        .id = local, .pid = -1, .cpu = -1, .nthreads = preview->threads[local]};
    struct setup setup;

    schema_clear(&setup_schema, &setup);
    setup.memory_policy = MEMORY_DEFAULT;
    if (set_cpus(&setup, preview, local, err) < 0 ||
        (preview->gpus &&
         set_gpus(&setup, preview, preview->gpus[local], err) < 0) ||
        (preview->mems &&
         set_memory(&setup, preview, preview->mems[local], err) < 0))
        return -1;
    rank.setup = wire_share_setup(job, &setup);
    rank.threads = arena_alloc(&job->pool.arena,
                               (size_t)rank.nthreads * sizeof(*rank.threads));
    for (int i = 0; i < rank.nthreads; i++)
        rank.threads[i] =
            (struct thread){.name = pool_text(&job->pool, "worker"),
                            .cpus = setup.launch,
                            .tid = -1,
                            .cpu = -1,
                            .role = ROLE_WORKER};
    job_add_rank(job, &rank);
    return 0;
}

/* Every node shares the first one's threads and setups. */
static void repeat_node(struct preview *preview, int nodes)
{
    struct job *job = preview->job;
    int digits = snprintf(NULL, 0, "%d", nodes < 10 ? 10 : nodes);
    struct node node;
    char host[32];

    schema_clear(&node_schema, &node);
    node.topology = preview->machine.topo.key;
    for (int n = 0; n < nodes; n++) {
        snprintf(host, sizeof(host), "node%0*d", digits < 10 ? digits : 10,
                 n + 1);
        node.key = n;
        node.host = pool_text(&job->pool, host);
        job_add_node(job, &node);
        for (int local = 0; local < preview->nranks; local++) {
            struct rank rank = job->ranks[local];

            rank.id = n * preview->nranks + local;
            rank.node = n;
            rank.host = node.host;
            if (n == 0)
                job->ranks[local] = rank;
            else
                job_add_rank(job, &rank);
        }
    }
    job->info.size = job->nranks;
}

static int make_job(struct preview *preview, const struct options *options,
                    const struct policy *policy, struct errmsg *err)
{
    if (read_options(preview, options, policy, err) < 0)
        return -1;

    int nodes = sketch_nodes(options, preview->nranks, err);

    if (nodes < 0)
        return -1;
    for (int local = 0; local < preview->nranks; local++)
        if (add_rank(preview, local, err) < 0)
            return -1;
    job_add_topo(preview->job, &preview->machine.topo);
    repeat_node(preview, nodes);
    return 0;
}

int command_preview(const struct options *options, struct errmsg *err)
{
    struct preview preview = {.job = job_create(SOURCE_PREVIEW)};
    struct policy policy = {0};
    int result = -1;

    if (intent_for_job(&policy, options, err) == 0 &&
        make_job(&preview, options, &policy, err) == 0)
        result = deliver_report(preview.job, &policy, options, err);
    job_destroy(preview.job);
    policy_free(&policy);
    return result;
}
