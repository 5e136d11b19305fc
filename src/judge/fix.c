#include "config.h"

#include "judge/fix.h"

#include "plan/spell.h"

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

/* Teams that cannot fit are cut down to a core for each thread. */
static int *wanted_threads(const struct trial *trial, int64_t *total)
{
    const struct node *node = trial->node;
    int *threads = xcalloc((size_t)node->nranks, sizeof(*threads));
    int cores = topo_count(trial->topo, LEVEL_CORE, trial->usable), cap = 1;

    *total = 0;
    for (int i = 0; i < node->nranks; i++) {
        threads[i] =
            node->ranks[i]->nworkers > 0 ? node->ranks[i]->nworkers : 1;
        *total += threads[i];
    }
    if (*total <= node->allocation->count)
        return threads;
    while (total_with_cap(threads, node->nranks, cap + 1) <= cores)
        cap++;
    for (int i = 0; i < node->nranks; i++)
        threads[i] = threads[i] < cap ? threads[i] : cap;
    return threads;
}

/* Slurm sizes the allocation from the line, so the cure for one that is too
 * small is to ask for more. */
static bool ask_slurm_for_more(struct buf *out, const struct trial *trial,
                               int64_t total)
{
    const struct node *node = trial->node;
    const struct partition *cores = &trial->topo->levels[LEVEL_CORE];
    int threads = (int)((total + node->nranks - 1) / node->nranks);

    if (node->ranks[0]->setup->launcher != LAUNCHER_SLURM ||
        total <= topo_count(trial->topo, LEVEL_CORE, trial->usable) ||
        (int64_t)threads * node->nranks > cores->count)
        return false;
    buf_printf(out, "OMP_NUM_THREADS=%d ", threads);
    fix_cpus_per_rank(out, trial, threads * cores->objects[0]->count);
    return true;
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

static void add_planned_line(struct buf *out, const struct trial *trial,
                             const int *threads)
{
    const struct node *node = trial->node;
    const struct job *job = trial->job;
    struct plan_request request = {
        .topo = trial->topo,
        .allowed = node->allocation->bits,
        .isolated = node->isolated ? node->isolated->bits : NULL,
        .nranks = node->nranks,
        .threads = threads,
        .gpus_per_rank = gpus_per_rank(node),
    };
    struct plan_target target = {node->ranks[0]->setup->launcher, job->nnodes,
                                 job->nranks};
    struct errmsg err;
    struct plan plan;

    if (plan_make(&plan, &request, &err) < 0)
        return;
    if (job->info.source == SOURCE_PREVIEW)
        plan_add_preview_options(out, &plan);
    else
        plan_add_launch_line(out, &plan, &target);
    if (out->length > LONGEST_LINE) {
        out->length = 0;
        point_to_plan(out, &plan);
    }
    plan_free(&plan);
}

static char *make_relaunch(const struct trial *trial)
{
    const struct node *node = trial->node;
    struct buf line = {0};
    int64_t total;
    int *threads = wanted_threads(trial, &total);

    if (node_has_several_names(node))
        buf_puts(&line, "give each container a cpuset of its own, or start the "
                        "machine's ranks under one host name");
    else if (node->nranks > node->allocation->count) {
        buf_printf(&line,
                   "ask for more CPUs, or start at most %d ranks on each "
                   "node: ",
                   node->allocation->count);
        fix_ranks_per_node(&line, node->ranks[0]->setup->launcher,
                           node->allocation->count);
    } else if (!ask_slurm_for_more(&line, trial, total))
        add_planned_line(&line, trial, threads);
    free(threads);
    return buf_take(&line);
}

void fix_relaunch(struct buf *out, struct trial *trial)
{
    /* A line for some of the ranks would mislead; the rule's cure stands in. */
    if (!trial_sees_all_ranks(trial))
        return;
    if (!trial->relaunch)
        trial->relaunch = make_relaunch(trial);
    buf_puts(out, trial->relaunch);
}

void fix_append_gpu_line(struct buf *out, struct trial *trial)
{
    struct buf line = {0};

    if (gpus_per_rank(trial->node) > 0)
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
