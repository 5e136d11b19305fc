#include "config.h"

#include "judge/replan.h"

#include "model/limits.h"
#include "plan/gpus.h"

#include <limits.h>
#include <stdlib.h>

/* Where a device cgroup renumbers the GPUs, or the ranks choose for themselves,
 * a line that names GPUs would do harm. */
int replan_gpus_per_rank(const struct node *node)
{
    const struct mask *first = node->ranks[0]->setup->gpus;

    for (int i = 0; i < node->nranks; i++) {
        const struct setup *setup = node->ranks[i]->setup;

        if (!setup->gpus || setup->gpus->count != first->count ||
            (setup->usable_gpus &&
             setup->usable_gpus->count < node->topo->ngpus))
            return 0;
    }
    return first->count < node->topo->ngpus ? first->count : 0;
}

static int64_t total_with_cap(const int *threads, int count, int cap)
{
    int64_t total = 0;

    for (int i = 0; i < count; i++)
        total += threads[i] < cap ? threads[i] : cap;
    return total;
}

/* The cores that every rank has to itself, or 0 if they differ or share. */
static int common_width(const struct trial *trial)
{
    const struct node *node = trial->node;
    int width = topo_count(trial->topo, LEVEL_CORE, node->ranks[0]->cpus->bits);

    for (int i = 0; i < node->nranks; i++) {
        const struct mask *cpus = node->ranks[i]->cpus;

        if (trial_is_everything(trial, cpus) ||
            topo_count(trial->topo, LEVEL_CORE, cpus->bits) != width)
            return 0;
    }

    hwloc_bitmap_t held = node_held_cpus(node);
    int cores = topo_count(trial->topo, LEVEL_CORE, held);

    hwloc_bitmap_free(held);
    return cores == width * node->nranks ? width : 0;
}

static int count_good_cores(const struct trial *trial)
{
    const struct mask *slow = trial->topo->efficiency_cpus;
    hwloc_bitmap_t cpus = xbitmap(trial->usable);

    if (slow)
        hwloc_bitmap_andnot(cpus, cpus, slow->bits);
    int cores = topo_count(trial->topo, LEVEL_CORE, cpus);
    hwloc_bitmap_free(cpus);
    return cores;
}

/* Of an application that was not seen to compute, go by its variable. Where
 * that is unset, the probe started one worker, but the program would fill its
 * cores. */
static int team_of(const struct rank *rank, int width)
{
    int stated = text_to_int(setup_getenv(rank->setup, "OMP_NUM_THREADS"));

    if (rank->setup->default_team > 0 && width > 0)
        return width;
    if (rank->nworkers > 0)
        return rank->nworkers;
    return stated > 0 && stated <= MAX_THREADS ? stated : 1;
}

int replan_width(const struct trial *trial)
{
    int width = trial->narrows ? 0 : common_width(trial);
    int64_t total = 0;

    for (int i = 0; i < trial->node->nranks; i++) {
        int team = team_of(trial->node->ranks[i], width);

        total += team > width ? team : width;
    }
    return total <= count_good_cores(trial) ? width : 0;
}

int *replan_threads(const struct trial *trial, hwloc_const_bitmap_t cpus,
                    int width)
{
    const struct node *node = trial->node;
    int *threads = xcalloc((size_t)node->nranks, sizeof(*threads));
    int cores = topo_count(trial->topo, LEVEL_CORE, cpus), cap = 1;

    for (int i = 0; i < node->nranks; i++)
        threads[i] = team_of(node->ranks[i], width);
    if (total_with_cap(threads, node->nranks, INT_MAX) <=
        hwloc_bitmap_weight(cpus))
        return threads;
    while (total_with_cap(threads, node->nranks, cap + 1) <= cores)
        cap++;
    for (int i = 0; i < node->nranks; i++)
        threads[i] = threads[i] < cap ? threads[i] : cap;
    return threads;
}

static void make_plan(struct plan *plan, const struct trial *trial,
                      hwloc_const_bitmap_t last_resort)
{
    const struct node *node = trial->node;
    int width = replan_width(trial);
    int *threads = replan_threads(trial, node->allocation->bits, width);
    struct plan_request request = {
        .topo = trial->topo,
        .allowed = node->allocation->bits,
        .last_resort = last_resort,
        .nranks = node->nranks,
        .threads = threads,
        .gpus_per_rank = replan_gpus_per_rank(node),
        .least_cores = width,
    };
    struct errmsg err;

    plan_make(plan, &request, &err);
    free(threads);
}

const struct plan *replan_get(struct trial *trial)
{
    const struct mask *isolated = trial->node->isolated;

    if (!trial->planned)
        make_plan(&trial->plan, trial, isolated ? isolated->bits : NULL);
    trial->planned = true;
    return trial->plan.cpus ? &trial->plan : NULL;
}

/* The allocation less the cores that ranks hold; the caller frees it. */
static hwloc_bitmap_t find_unheld(const struct trial *trial)
{
    hwloc_bitmap_t held = node_held_cpus(trial->node);
    hwloc_bitmap_t cores = topo_widen(trial->topo, LEVEL_CORE, held);
    hwloc_bitmap_t unheld =
        bitmap_without(trial->node->allocation->bits, cores);

    hwloc_bitmap_free(held);
    hwloc_bitmap_free(cores);
    return unheld;
}

static bool has_each_rank_in_a_domain(const struct plan *plan)
{
    for (int i = 0; i < plan->request.nranks; i++)
        if (topo_count(plan->request.topo, LEVEL_NUMA, plan->cpus[i]) > 1)
            return false;
    return true;
}

bool replan_on_held_cores(struct plan *plan, struct trial *trial)
{
    const struct plan *anywhere = replan_get(trial);

    if (!anywhere || !anywhere->gpus || replan_width(trial) == 0)
        return false;

    hwloc_bitmap_t unheld = find_unheld(trial);

    make_plan(plan, trial, unheld);
    hwloc_bitmap_free(unheld);
    if (has_each_rank_in_a_domain(plan) && gpus_are_as_good(plan, anywhere))
        return true;
    plan_free(plan);
    return false;
}

static bool has_planned_place(const struct plan *plan, const struct rank *rank,
                              int local)
{
    const struct topo *topo = plan->request.topo;
    hwloc_bitmap_t planned = topo_widen(topo, LEVEL_CORE, plan->cpus[local]);
    bool same =
        hwloc_bitmap_isincluded(plan->cpus[local], rank->cpus->bits) &&
        hwloc_bitmap_isincluded(rank->cpus->bits, planned) &&
        (!plan->gpus || hwloc_bitmap_isequal(plan->gpus[local],
                                             setup_gpus(rank->setup)->bits));

    hwloc_bitmap_free(planned);
    return same;
}

bool replan_changes_nothing(struct trial *trial)
{
    const struct plan *plan = replan_get(trial);
    bool same = plan != NULL;

    for (int i = 0; i < trial->node->nranks && same; i++)
        same = has_planned_place(plan, trial->node->ranks[i], i);
    return same;
}
