#include "config.h"

#include "model/job.h"

#include "model/schema.h"

#include <stdlib.h>
#include <string.h>

const char *const source_names[] = {"probe", "probe-no-mpi", "run",
                                    "ps",    "preview",      NULL};
const char *const launcher_names[] = {
    "none", "hydra", "intel", "openmpi4", "openmpi5", "slurm",
    "flux", "pals",  "jsrun", "torchrun", "other",    NULL};
const char *const memory_policy_names[] = {
    "unknown", "default", "local", "bind", "preferred", "interleave", NULL};
const char *const role_names[] = {"helper", "worker", NULL};

struct job *job_create(enum source source)
{
    struct job *job = xcalloc(1, sizeof(*job));

    schema_clear(&info_schema, &job->info);
    job->info.source = source;
    return job;
}

void job_destroy(struct job *job)
{
    if (!job)
        return;
    free(job->ranks);
    free(job->nodes);
    free(job->topos);
    pool_free(&job->pool);
    free(job);
}

void job_add_rank(struct job *job, const struct rank *rank)
{
    for (int i = 0; i < rank->nthreads; i++)
        rank->threads[i].id = i;
    APPEND(job->ranks, job->nranks, *rank);
}

void job_add_node(struct job *job, const struct node *node)
{
    APPEND(job->nodes, job->nnodes, *node);
}

void job_add_topo(struct job *job, const struct topo *topo)
{
    job->topos = xgrow(job->topos, (size_t)job->ntopos, sizeof(struct topo *));
    job->topos[job->ntopos++] =
        arena_copy(&job->pool.arena, topo, sizeof(*topo));
}

int job_find_rank(const struct job *job, int id)
{
    int low = 0, high = job->nranks;

    while (low < high) {
        int middle = low + (high - low) / 2;

        if (job->ranks[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool source_is_application(enum source source)
{
    return source == SOURCE_RUN || source == SOURCE_PS;
}

bool source_may_lack_ranks(enum source source)
{
    return source == SOURCE_RUN || source == SOURCE_PROBE_NO_MPI;
}

const char *setup_getenv(const struct setup *setup, const char *name)
{
    for (int i = 0; i < setup->nvariables; i++)
        if (strcmp(setup->variables[i].name, name) == 0)
            return setup->variables[i].value;
    return NULL;
}

const struct mask *setup_gpus(const struct setup *setup)
{
    if (setup->used_gpus && setup->used_gpus->count > 0)
        return setup->used_gpus;
    return setup->gpus;
}

void setup_add_memory(struct buf *out, const struct setup *setup)
{
    buf_puts(out, memory_policy_names[setup->memory_policy]);
    if (setup->memory_nodes)
        buf_printf(out, ":%s", setup->memory_nodes->list);
}

hwloc_bitmap_t node_usable_cpus(const struct node *node)
{
    hwloc_bitmap_t cpus = xbitmap(node->allocation->bits);

    if (node->isolated && !hwloc_bitmap_isincluded(cpus, node->isolated->bits))
        hwloc_bitmap_andnot(cpus, cpus, node->isolated->bits);
    return cpus;
}

hwloc_bitmap_t node_held_cpus(const struct node *node)
{
    hwloc_bitmap_t held = xbitmap(NULL);

    for (int i = 0; i < node->nranks; i++)
        hwloc_bitmap_or(held, held, node->ranks[i]->cpus->bits);
    return held;
}

hwloc_bitmap_t node_usable_gpus(const struct node *node)
{
    hwloc_bitmap_t usable = xbitmap(NULL);

    for (int i = 0; i < node->nranks; i++) {
        const struct mask *own = node->ranks[i]->setup->usable_gpus;

        if (own)
            hwloc_bitmap_or(usable, usable, own->bits);
        else if (node->topo->ngpus > 0)
            hwloc_bitmap_set_range(usable, 0, node->topo->ngpus - 1);
    }
    return usable;
}

bool node_has_several_names(const struct node *node)
{
    for (int i = 1; i < node->nranks; i++)
        if (node->ranks[i]->host != node->host)
            return true;
    return false;
}

hwloc_bitmap_t rank_worker_cpus(const struct rank *rank)
{
    hwloc_bitmap_t cpus = xbitmap(NULL);

    for (int i = 0; i < rank->nthreads; i++)
        if (thread_works_in_mask(&rank->threads[i]))
            hwloc_bitmap_or(cpus, cpus, rank->threads[i].cpus->bits);
    return cpus;
}

/* A sum is unknown if any part is. */
static void add_counter(int64_t *sum, int64_t part)
{
    if (*sum < 0 || part < 0)
        *sum = -1;
    else if (__builtin_add_overflow(*sum, part, sum))
        *sum = INT64_MAX;
}

void sched_stats_add(struct sched_stats *sum, const struct sched_stats *part)
{
    if (!part)
        return;
    if (part->wall_ns > sum->wall_ns)
        sum->wall_ns = part->wall_ns;
    add_counter(&sum->run_ns, part->run_ns);
    add_counter(&sum->wait_ns, part->wait_ns);
    add_counter(&sum->migrations, part->migrations);
    add_counter(&sum->voluntary_switches, part->voluntary_switches);
    add_counter(&sum->forced_switches, part->forced_switches);
}

static void add_rank_stats(struct sched_stats *sum, const struct rank *rank)
{
    for (int i = 0; i < rank->nthreads; i++)
        sched_stats_add(sum, rank->threads[i].stats);
}

struct sched_stats rank_stats(const struct rank *rank)
{
    struct sched_stats sum = {0};

    add_rank_stats(&sum, rank);
    return sum;
}

struct sched_stats node_stats(const struct node *node)
{
    struct sched_stats sum = {0};

    for (int i = 0; i < node->nranks; i++)
        add_rank_stats(&sum, node->ranks[i]);
    return sum;
}

struct sched_stats job_stats(const struct job *job)
{
    struct sched_stats sum = {0};

    for (int i = 0; i < job->nranks; i++)
        add_rank_stats(&sum, &job->ranks[i]);
    return sum;
}
