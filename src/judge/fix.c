#include "config.h"

#include "judge/fix.h"

#include "plan/spell.h"

#include <stdlib.h>

enum { LONGEST_LINE = 4096 };

/* Which part of a node Slurm grants is for it to choose, so masks would not
 * hold for the next job. A few cores kept back for the system are no such
 * part. */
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
    int width = replan_width(trial), most = 1;
    int *threads = replan_threads(trial, trial->topo->cpus->bits, width);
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
                      with_smt ? most
                               : (width > most ? width : most) *
                                     cores->objects[0]->count);
    free(threads);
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

static void add_planned_line(struct buf *out, struct trial *trial)
{
    const struct job *job = trial->job;
    struct plan_target target = {trial->node->ranks[0]->setup->launcher,
                                 job->nnodes, job->nranks};
    const struct plan *plan = replan_get(trial);
    struct buf line = {0};

    if (!plan)
        return;
    if (job->info.source == SOURCE_PREVIEW)
        plan_add_preview_options(&line, plan);
    else
        plan_add_launch_line(&line, plan, &target);
    if (line.length > LONGEST_LINE)
        point_to_plan(out, plan);
    else
        buf_puts(out, buf_text(&line));
    buf_free(&line);
}

static void ask_for_fewer_ranks(struct buf *out, const struct node *node)
{
    buf_puts(out, "ask for more CPUs, or start at most ");
    text_add_count(out, node->allocation->count, "rank");
    buf_puts(out, " on each node: ");
    fix_ranks_per_node(out, node->ranks[0]->setup->launcher,
                       node->allocation->count);
}

void fix_relaunch(struct buf *out, struct trial *trial)
{
    const struct node *node = trial->node;

    /* A line for some of the ranks, or for a node that is lighter than the
     * rest, would mislead; the rule's cure stands in. */
    if (!trial_sees_all_ranks(trial) ||
        (int64_t)node->nranks * trial->job->nnodes < trial->job->nranks)
        return;
    if (node_has_several_names(node))
        buf_puts(out, "give each container a cpuset of its own, or start the "
                      "machine's ranks under one host name");
    else if (has_part_of_slurm_node(trial))
        ask_slurm(out, trial);
    else if (node->nranks > node->allocation->count)
        ask_for_fewer_ranks(out, node);
    else
        add_planned_line(out, trial);
}

void fix_append_gpu_line(struct buf *out, struct trial *trial)
{
    struct buf line = {0};

    if (replan_gpus_per_rank(trial->node) > 0)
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
