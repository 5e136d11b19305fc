/* The fixes that are a whole launch line. */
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

static bool node_has_variable(const struct node *node, const char *name)
{
    for (int i = 0; i < node->nranks; i++)
        if (setup_getenv(node->ranks[i]->setup, name))
            return true;
    return false;
}

/* These would outrank the binding of any line. */
static void unset_overrides(struct buf *out, const struct node *node)
{
    static const char *const names[] = {"GOMP_CPU_AFFINITY", "KMP_AFFINITY"};

    for (int i = 0; i < COUNT_OF(names); i++)
        if (node_has_variable(node, names[i]))
            buf_printf(out, "unset %s; ", names[i]);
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

    unset_overrides(out, node);
    if (equal)
        buf_printf(out, "OMP_NUM_THREADS=%d ", most);
    if (most > 1 && (node_has_variable(node, "OMP_PLACES") ||
                     node_has_variable(node, "OMP_PROC_BIND")))
        plan_add_pinning(out, with_smt);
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

/* A line treats all nodes alike, so one that is lighter than the rest, or runs
 * other programs, cannot set it. */
static bool is_typical(const struct trial *trial)
{
    const struct job *job = trial->job;

    if (trial->several_programs)
        return trial->group->count == job->nnodes;
    return (int64_t)trial->node->nranks * job->nnodes >= job->nranks;
}

static void spell_plan(struct buf *out, const struct trial *trial,
                       const struct plan *plan)
{
    const struct job *job = trial->job;
    struct plan_target target = {trial->node->ranks[0]->setup->launcher,
                                 job->nnodes, job->nranks};

    unset_overrides(out, trial->node);
    if (!is_typical(trial)) {
        buf_puts(out, "give each such node's ranks ");
        plan_add_preview_options(out, plan);
    } else if (job->info.source == SOURCE_PREVIEW)
        plan_add_preview_options(out, plan);
    else
        plan_add_launch_line(out, plan, &target);
}

static bool mixes_cores(const struct plan *plan)
{
    const struct mask *slow = plan->request.topo->efficiency_cpus;
    bool any_slow = false, any_fast = false;

    for (int i = 0; slow && i < plan->request.nranks; i++) {
        any_slow |= hwloc_bitmap_intersects(plan->cpus[i], slow->bits);
        any_fast |= !hwloc_bitmap_isincluded(plan->cpus[i], slow->bits);
    }
    return any_slow && any_fast;
}

static void add_plan(struct buf *out, const struct trial *trial,
                     const struct plan *plan)
{
    struct buf line = {0};

    if (mixes_cores(plan)) {
        fix_performance_cores(out, trial);
        buf_puts(out, "; or, with mixed cores: ");
    }
    if (trial->several_programs && is_typical(trial))
        buf_puts(out, "keep each program's block, and bind as in: ");
    spell_plan(&line, trial, plan);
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
    buf_puts(out, " on each node, each on a CPU of its own: ");
    fix_ranks_per_node(out, node->ranks[0]->setup->launcher,
                       node->allocation->count);
}

/* Where a plan's line would mislead, add other advice and return true. If that
 * is none, the rule's cure stands in. */
static bool advise_without_plan(struct buf *out, const struct trial *trial)
{
    const struct node *node = trial->node;

    if (!trial_sees_all_ranks(trial))
        return true;
    if (node_has_several_names(node))
        buf_puts(out, "give each container a cpuset of its own, or start the "
                      "machine's ranks under one host name");
    else if (has_part_of_slurm_node(trial)) {
        if (is_typical(trial) && !trial->several_programs)
            ask_slurm(out, trial);
    } else if (node->nranks > node->allocation->count)
        ask_for_fewer_ranks(out, node);
    else
        return false;
    return true;
}

void fix_relaunch(struct buf *out, struct trial *trial)
{
    if (!advise_without_plan(out, trial) && replan_get(trial))
        add_plan(out, trial, replan_get(trial));
}

static void add_gpu_plan(struct buf *out, struct trial *trial)
{
    struct plan in_place;

    if (replan_on_held_cores(&in_place, trial)) {
        add_plan(out, trial, &in_place);
        plan_free(&in_place);
    } else if (replan_get(trial))
        add_plan(out, trial, replan_get(trial));
}

void fix_append_gpu_line(struct buf *out, struct trial *trial)
{
    struct buf line = {0};

    if (replan_gpus_per_rank(trial->node) > 0 &&
        !advise_without_plan(&line, trial))
        add_gpu_plan(&line, trial);
    if (line.length > 0)
        buf_printf(out, "; for all ranks: %s", buf_text(&line));
    buf_free(&line);
}
