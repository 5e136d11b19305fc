/* Rules on whether ranks stay near their memory. */
#include "config.h"

#include "judge/cause.h"
#include "judge/fix.h"

/* A container with a quota sees every CPU, and cannot tell which are quiet. */
static bool quota_stands_in(const struct trial *trial,
                            const struct setup *setup)
{
    if (trial->node->allocation->count < trial->topo->cpus->count)
        return false;
    for (int i = 0; i < setup->nquotas; i++)
        if (setup->quotas[i].millicpus / 1000 < trial->node->allocation->count)
            return true;
    return false;
}

/* An application that was seen to pin its workers, or is said to, is bound. */
static bool is_unbound(const struct trial *trial, const struct rank *rank)
{
    bool floats =
        !trial->policy->app_binds &&
        !(source_is_application(trial->job->info.source) && rank->nworkers > 0);

    for (int i = 0; i < rank->nthreads && !floats; i++)
        floats = thread_works_in_mask(&rank->threads[i]) &&
                 trial_is_everything(trial, rank->threads[i].cpus);
    return floats && trial_is_everything(trial, rank->cpus);
}

void check_unbound(struct trial *trial)
{
    struct claim claim = {.verb = "is|are"};
    int domains = topo_count(trial->topo, LEVEL_NUMA, trial->usable);
    int packages = topo_count(trial->topo, LEVEL_PACKAGE, trial->usable);

    if (trial->node->nranks < 2 || hwloc_bitmap_weight(trial->usable) < 2)
        return;
    for (int i = 0; i < trial->node->nranks; i++)
        if (is_unbound(trial, trial->node->ranks[i]))
            bitmap_set(trial->picked, i);

    const struct rank *rank = trial_first_picked(trial);

    if (!rank)
        return;
    buf_puts(&claim.text, "free to move over all ");
    trial_add_objects(&claim.text, trial->topo, LEVEL_HWTHREAD, trial->usable);
    if (domains > 1 || packages > 1) {
        buf_puts(&claim.text, ", in ");
        text_add_count(&claim.text, domains > 1 ? domains : packages,
                       level_noun(domains > 1 ? LEVEL_NUMA : LEVEL_PACKAGE));
    }
    if ((domains < 2 && packages < 2) || quota_stands_in(trial, rank->setup))
        claim.severity = SEVERITY_NOTE;
    if (rank->rebound)
        cause_of_rebinding(&claim.cause, rank->setup);
    else
        cause_of_no_binding(&claim.cause, rank->setup);
    fix_relaunch(&claim.fix, trial);
    trial_accuse(trial, &claim);
}

/* The NUMA nodes that a rank's memory must come from, if none is local. */
static const struct mask *remote_nodes(const struct topo *topo,
                                       const struct rank *rank, bool forced)
{
    const struct setup *setup = rank->setup;
    const struct mask *nodes =
        forced ? setup->memory_allowed : setup->memory_nodes;

    if (!nodes)
        return NULL;

    hwloc_bitmap_t local = topo_local_nodes(topo, rank->cpus->bits);
    bool remote = !hwloc_bitmap_iszero(local) &&
                  !hwloc_bitmap_intersects(local, nodes->bits);

    hwloc_bitmap_free(local);
    return remote ? nodes : NULL;
}

static void accuse_of_remote_memory(struct trial *trial, bool forced)
{
    const struct rank *rank = trial_first_picked(trial);
    struct claim claim = {.verb = "takes|take"};

    if (!rank)
        return;

    const struct mask *nodes = remote_nodes(trial->topo, rank, forced);

    buf_puts(&claim.text, "memory from no local NUMA node: ");
    trial_add_example(&claim.text, trial);
    buf_puts(&claim.text, ", in ");
    trial_add_objects(&claim.text, trial->topo, LEVEL_NUMA, rank->cpus->bits);
    buf_printf(&claim.text, ", with memory on node%s %s",
               text_plural(nodes->count), nodes->list);
    if (forced) {
        claim.severity = SEVERITY_NOTE;
        buf_puts(&claim.cause, "the cgroup's cpuset.mems allows no other");
        buf_puts(&claim.fix, "have the local nodes added to cpuset.mems");
    } else {
        buf_printf(&claim.cause,
                   "a '%s' memory policy that does not follow the CPUs",
                   memory_policy_names[rank->setup->memory_policy]);
        buf_puts(&claim.fix,
                 rank->setup->launcher == LAUNCHER_SLURM
                     ? "drop the memory binding, or use srun --mem-bind=local"
                     : "drop the memory binding, or use numactl --localalloc");
    }
    trial_accuse(trial, &claim);
}

void check_remote_memory(struct trial *trial)
{
    for (int forced = 0; forced <= 1; forced++) {
        for (int i = 0; i < trial->node->nranks; i++) {
            const struct rank *rank = trial->node->ranks[i];

            if (remote_nodes(trial->topo, rank, forced) &&
                (forced || !remote_nodes(trial->topo, rank, true)))
                bitmap_set(trial->picked, i);
        }
        accuse_of_remote_memory(trial, forced);
    }
}
