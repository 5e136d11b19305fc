#include "config.h"

#include "judge/fix.h"

#include "model/limits.h"
#include "plan/spell.h"

#include <limits.h>
#include <stdlib.h>

enum { LONGEST_LINE = 4096 };

hwloc_bitmap_t fix_usable_gpus(const struct node *node)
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

/* Where a device cgroup renumbers the GPUs, or the ranks choose for themselves,
 * a line that names GPUs would do harm. */
static int gpus_per_rank(const struct node *node)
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

/* Of an application that was not seen to compute, go by its variable. */
static int team_of(const struct rank *rank)
{
    int stated = text_to_int(setup_getenv(rank->setup, "OMP_NUM_THREADS"));

    if (rank->nworkers > 0)
        return rank->nworkers;
    return stated > 0 && stated <= MAX_THREADS ? stated : 1;
}

/* Teams that cannot fit 'cpus' are cut down to a core for each thread. */
static int *wanted_threads(const struct trial *trial, hwloc_const_bitmap_t cpus)
{
    const struct node *node = trial->node;
    int *threads = xcalloc((size_t)node->nranks, sizeof(*threads));
    int cores = topo_count(trial->topo, LEVEL_CORE, cpus), cap = 1;

    for (int i = 0; i < node->nranks; i++)
        threads[i] = team_of(node->ranks[i]);
    if (total_with_cap(threads, node->nranks, INT_MAX) <=
        hwloc_bitmap_weight(cpus))
        return threads;
    while (total_with_cap(threads, node->nranks, cap + 1) <= cores)
        cap++;
    for (int i = 0; i < node->nranks; i++)
        threads[i] = threads[i] < cap ? threads[i] : cap;
    return threads;
}

/* Which part of a node Slurm grants is for it to choose, so masks would not
 * hold for the next job. A few cores kept back for the system are no such part.
 */
static bool has_part_of_slurm_node(const struct trial *trial)
{
    const struct node *node = trial->node;

    return node->ranks[0]->setup->launcher == LAUNCHER_SLURM &&
           node->nranks <= trial->topo->cpus->count &&
           4 * node->allocation->count <= 3 * trial->topo->cpus->count;
}

/* Ask for a core a thread. Settle for SMT if the node has too few, or if that
 * ends oversubscription within the present allocation. */
static void ask_slurm(struct buf *out, const struct trial *trial)
{
    const struct node *node = trial->node;
    const struct partition *cores = &trial->topo->levels[LEVEL_CORE];
    int *threads = wanted_threads(trial, trial->topo->cpus->bits), most = 1;
    bool equal = true;

    for (int i = 0; i < node->nranks; i++) {
        most = threads[i] > most ? threads[i] : most;
        equal &= threads[i] == threads[0];
    }

    int64_t total = (int64_t)most * node->nranks;
    bool with_smt =
        total > cores->count ||
        (!hwloc_bitmap_iszero(trial->oversubscribed) &&
         total <= node->allocation->count &&
         total > topo_count(trial->topo, LEVEL_CORE, trial->usable));

    if (equal)
        buf_printf(out, "OMP_NUM_THREADS=%d ", most);
    fix_cpus_per_rank(out, trial,
                      with_smt ? most : most * cores->objects[0]->count);
    free(threads);
}

/* The plan borrows '*threads', which the caller frees. */
static int make_plan(struct plan *plan, int **threads,
                     const struct trial *trial)
{
    const struct node *node = trial->node;
    struct plan_request request = {
        .topo = trial->topo,
        .allowed = node->allocation->bits,
        .isolated = node->isolated ? node->isolated->bits : NULL,
        .nranks = node->nranks,
        .threads = *threads = wanted_threads(trial, node->allocation->bits),
        .gpus_per_rank = gpus_per_rank(node),
    };
    struct errmsg err;

    return plan_make(plan, &request, &err);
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

bool fix_would_change_nothing(const struct trial *trial)
{
    struct plan plan;
    int *threads;
    bool same = make_plan(&plan, &threads, trial) == 0;

    for (int i = 0; i < trial->node->nranks && same; i++)
        same = has_planned_place(&plan, trial->node->ranks[i], i);
    plan_free(&plan);
    free(threads);
    return same;
}

/* Pages of masks help nobody in a log. */
static void point_to_plan(struct buf *out, const struct plan *plan)
{
    buf_printf(
        out,
        "the line is too long to show; see `bindcheck plan --ranks-per-node %d",
        plan->request.nranks);
    if (plan_common_threads(plan))
        buf_printf(out, " --threads %d", plan_common_threads(plan));
    buf_puts(out, "`, with --launcher");
}

static void add_planned_line(struct buf *out, const struct trial *trial)
{
    const struct job *job = trial->job;
    struct plan_target target = {trial->node->ranks[0]->setup->launcher,
                                 job->nnodes, job->nranks};
    struct plan plan;
    int *threads;
    bool fits = make_plan(&plan, &threads, trial) == 0;

    if (fits && job->info.source == SOURCE_PREVIEW)
        plan_add_preview_options(out, &plan);
    else if (fits)
        plan_add_launch_line(out, &plan, &target);
    if (out->length > LONGEST_LINE) {
        out->length = 0;
        point_to_plan(out, &plan);
    }
    plan_free(&plan);
    free(threads);
}

static char *make_relaunch(const struct trial *trial)
{
    const struct node *node = trial->node;
    struct buf line = {0};

    if (node_has_several_names(node))
        buf_puts(&line, "give each container a cpuset of its own, or start the "
                        "machine's ranks under one host name");
    else if (has_part_of_slurm_node(trial))
        ask_slurm(&line, trial);
    else if (node->nranks > node->allocation->count) {
        buf_puts(&line, "ask for more CPUs, or start at most ");
        text_add_count(&line, node->allocation->count, "rank");
        buf_puts(&line, " on each node: ");
        fix_ranks_per_node(&line, node->ranks[0]->setup->launcher,
                           node->allocation->count);
    } else
        add_planned_line(&line, trial);
    return buf_take(&line);
}

void fix_relaunch(struct buf *out, struct trial *trial)
{
    /* A line for some of the ranks, or for a node that is lighter than the
     * rest, would mislead; the rule's cure stands in. */
    if (!trial_sees_all_ranks(trial) ||
        (int64_t)trial->node->nranks * trial->job->nnodes < trial->job->nranks)
        return;
    if (!trial->relaunch)
        trial->relaunch = make_relaunch(trial);
    buf_puts(out, trial->relaunch);
}

bool fix_deals_gpus(const struct node *node)
{
    return gpus_per_rank(node) > 0;
}

void fix_append_gpu_line(struct buf *out, struct trial *trial)
{
    struct buf line = {0};

    if (fix_deals_gpus(trial->node))
        fix_relaunch(&line, trial);
    if (line.length > 0)
        buf_printf(out, "; for all ranks: %s", buf_text(&line));
    buf_free(&line);
}

void fix_cpus_per_rank(struct buf *out, const struct trial *trial, int cpus)
{
    int ranks =
        trial->job->info.size > 0 ? trial->job->info.size : trial->job->nranks;

    switch (trial->node->ranks[0]->setup->launcher) {
    case LAUNCHER_SLURM:
        buf_printf(out, "srun -n %d -c %d --cpu-bind=cores", ranks, cpus);
        break;
    case LAUNCHER_PALS:
        buf_printf(out, "mpiexec -n %d --depth %d --cpu-bind depth", ranks,
                   cpus);
        break;
    default:
        buf_printf(out, "mpirun -n %d --map-by slot:PE=%d --bind-to core",
                   ranks, cpus);
    }
}

void fix_ranks_per_node(struct buf *out, enum launcher launcher, int ranks)
{
    static const struct {
        const char *before, *after;
    } options[] = {
        [LAUNCHER_NONE] = {"--ranks-per-node ", ""},
        [LAUNCHER_HYDRA] = {"mpiexec -ppn ", ""},
        [LAUNCHER_INTEL] = {"mpiexec -ppn ", ""},
        [LAUNCHER_OPENMPI4] = {"mpirun --map-by ppr:", ":node"},
        [LAUNCHER_OPENMPI5] = {"mpirun --map-by ppr:", ":node"},
        [LAUNCHER_SLURM] = {"srun --ntasks-per-node=", ""},
        [LAUNCHER_FLUX] = {"flux run --tasks-per-node=", ""},
        [LAUNCHER_PALS] = {"mpiexec --ppn ", ""},
        [LAUNCHER_JSRUN] = {"jsrun -a 1 -r ", ""},
        [LAUNCHER_TORCHRUN] = {"torchrun --nproc-per-node ", ""},
        [LAUNCHER_OTHER] = {"", " ranks a node"},
    };

    buf_printf(out, "%s%d%s", options[launcher].before, ranks,
               options[launcher].after);
}
