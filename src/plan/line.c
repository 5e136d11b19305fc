/* A plan in the words of each launcher. */
#include "config.h"

#include "model/launcher.h"
#include "plan/spell.h"

#include <string.h>

/* These add the launcher and its options. They return false if they could not
 * bind the ranks, which leaves that to a shell around each. */
typedef bool launcher_fn(struct buf *out, const struct plan *plan,
                         const struct plan_target *target);

/* Levels that launchers can map by, with the name that both MPIs accept. */
static const struct unit {
    enum level level;
    const char *name;
} units[] = {
    {LEVEL_COUNT, "node"},
    {LEVEL_PACKAGE, "socket"},
    {LEVEL_NUMA, "numa"},
    {LEVEL_L3, "l3cache"},
};

static int ranks_in_each(const struct plan *plan, const struct unit *unit)
{
    const struct plan_request *request = &plan->request;

    return unit->level == LEVEL_COUNT
               ? request->nranks
               : request->nranks / request->topo->levels[unit->level].count;
}

static const struct unit *regular_unit(const struct plan *plan)
{
    for (int i = 0; i < COUNT_OF(units); i++)
        if (plan_is_regular(plan, units[i].level))
            return &units[i];
    return NULL;
}

static bool binds_threads(const struct plan *plan)
{
    return plan_common_threads(plan) != 1;
}

static void add_mpiexec(struct buf *out, const struct plan *plan,
                        const struct plan_target *target, const char *per_node)
{
    buf_printf(out, "mpiexec -n %d", target->total_ranks);
    if (target->nodes > 1)
        buf_printf(out, " %s %d", per_node, plan->request.nranks);
}

static bool add_hydra(struct buf *out, const struct plan *plan,
                      const struct plan_target *target)
{
    const struct unit *unit = regular_unit(plan);

    add_mpiexec(out, plan, target, "-ppn");
    if (plan_has_rank_on_each_cpu(plan)) {
        buf_puts(out, " -bind-to hwthread");
        return true;
    }
    if (!unit || (unit != units && ranks_in_each(plan, unit) > 1)) {
        buf_puts(out, " -bind-to user:");
        spell_each(out, plan, spell_cpu_sum, ",");
        return true;
    }
    buf_puts(out, " -bind-to core");
    if (plan_common_cores(plan) > 1)
        buf_printf(out, ":%d", plan_common_cores(plan));
    if (unit != units)
        buf_printf(out, " -map-by %s", unit->name);
    return true;
}

static bool add_intel(struct buf *out, const struct plan *plan,
                      const struct plan_target *target)
{
    buf_puts(out, "I_MPI_PIN_ORDER=range I_MPI_PIN_DOMAIN='[");
    spell_each(out, plan, spell_cpu_hex, ",");
    buf_puts(out, "]' ");
    add_mpiexec(out, plan, target, "-ppn");
    return true;
}

static bool add_openmpi(struct buf *out, const struct plan *plan,
                        const struct plan_target *target)
{
    const struct unit *unit = regular_unit(plan);

    buf_printf(out, "mpirun -n %d", target->total_ranks);
    if (target->nodes > 1 && plan_common_threads(plan))
        buf_puts(out, " -x OMP_NUM_THREADS");
    if (target->nodes > 1 && binds_threads(plan))
        buf_puts(out, " -x OMP_PLACES -x OMP_PROC_BIND");
    if (unit) {
        buf_printf(out, " --map-by ppr:%d:%s:PE=%d --bind-to core",
                   ranks_in_each(plan, unit), unit->name,
                   plan_common_cores(plan));
        return true;
    }
    if (plan_has_rank_on_each_cpu(plan)) {
        buf_puts(
            out,
            " --use-hwthread-cpus --map-by ppr:1:hwthread --bind-to hwthread");
        return true;
    }
    /* It takes masks only from a rank file, which is no single line. */
    buf_printf(out, " --map-by ppr:%d:node --bind-to none",
               plan->request.nranks);
    if (plan->uses_smt)
        buf_puts(out, " --use-hwthread-cpus");
    return false;
}

/* Which cores Slurm grants a job that leaves some idle is for it to choose. */
static bool fills_the_node(const struct plan *plan)
{
    const struct topo *topo = plan->request.topo;
    int cores = topo->levels[LEVEL_CORE].count;

    return plan_is_regular(plan, LEVEL_COUNT) &&
           plan->request.nranks * plan_common_cores(plan) == cores &&
           topo->cpus->count ==
               cores * topo->levels[LEVEL_CORE].objects[0]->count;
}

static bool add_slurm(struct buf *out, const struct plan *plan,
                      const struct plan_target *target)
{
    const struct plan_request *request = &plan->request;
    int cpus = hwloc_bitmap_weight(request->allowed);
    bool single = plan_common_size(plan) == 1 && !plan->uses_smt;

    buf_printf(out, "srun -n %d --ntasks-per-node=%d", target->total_ranks,
               request->nranks);
    if (fills_the_node(plan)) {
        buf_printf(out, " -c %d -m block:block --cpu-bind=cores",
                   cpus / request->nranks);
        return true;
    }
    if (plan_has_rank_on_each_cpu(plan)) {
        buf_puts(out, " -c 1 -m block:block --cpu-bind=threads");
        return true;
    }
    /* Masks must lie in the step's CPUs, so it has to get all of them. */
    buf_printf(out, " --mincpus=%d --cpu-bind=%s:", cpus,
               single ? "map_cpu" : "mask_cpu");
    spell_each(out, plan, single ? spell_cpu_list : spell_cpu_hex, ",");
    return true;
}

static bool add_pals(struct buf *out, const struct plan *plan,
                     const struct plan_target *target)
{
    buf_printf(out,
               "mpiexec -n %d --ppn %d --cpu-bind list:", target->total_ranks,
               plan->request.nranks);
    spell_each(out, plan, spell_cpu_list, ":");
    return true;
}

static bool add_flux(struct buf *out, const struct plan *plan,
                     const struct plan_target *target)
{
    buf_printf(out, "flux run -N %d -n %d --exclusive -o cpu-affinity=off",
               target->nodes, target->total_ranks);
    (void)plan;
    return false;
}

static bool add_jsrun(struct buf *out, const struct plan *plan,
                      const struct plan_target *target)
{
    buf_printf(out, "jsrun -n %d -r 1 -a %d -c ALL_CPUS -g ALL_GPUS -b none",
               target->nodes, plan->request.nranks);
    return false;
}

static bool add_torchrun(struct buf *out, const struct plan *plan,
                         const struct plan_target *target)
{
    buf_printf(out, "torchrun --nnodes %d --nproc-per-node %d --no-python",
               target->nodes, plan->request.nranks);
    return false;
}

static bool add_taskset(struct buf *out, const struct plan *plan,
                        const struct plan_target *target)
{
    (void)target;
    buf_puts(out, "taskset -c ");
    spell_cpu_list(out, plan, 0);
    return true;
}

static launcher_fn *const launcher_fns[] = {
    [LAUNCHER_NONE] = add_taskset,     [LAUNCHER_HYDRA] = add_hydra,
    [LAUNCHER_INTEL] = add_intel,      [LAUNCHER_OPENMPI4] = add_openmpi,
    [LAUNCHER_OPENMPI5] = add_openmpi, [LAUNCHER_SLURM] = add_slurm,
    [LAUNCHER_FLUX] = add_flux,        [LAUNCHER_PALS] = add_pals,
    [LAUNCHER_JSRUN] = add_jsrun,      [LAUNCHER_TORCHRUN] = add_torchrun,
    [LAUNCHER_OTHER] = NULL,
};

static const char *gpu_variable(const struct plan *plan)
{
    const char *vendor =
        plan->request.topo->gpus[hwloc_bitmap_first(plan->gpus[0])].kind;

    if (strcmp(vendor, "amd") == 0)
        return "ROCR_VISIBLE_DEVICES";
    /* Our indexes count tiles, which only some drivers do by default. */
    return strcmp(vendor, "intel") == 0
               ? "ZE_FLAT_DEVICE_HIERARCHY=FLAT ZE_AFFINITY_MASK"
               : "CUDA_VISIBLE_DEVICES";
}

static void add_array(struct buf *out, const struct plan *plan, char name,
                      spell_fn *spell)
{
    buf_printf(out, "%c=(", name);
    spell_each(out, plan, spell, " ");
    buf_puts(out, "); ");
}

/* A shell that gives each rank what the launcher could not, and then becomes
 * the program. */
static void add_shell(struct buf *out, const struct plan *plan,
                      enum launcher launcher, bool bound)
{
    const struct launcher_facts *facts = launcher_find(launcher);
    const char *index = facts ? facts->local_rank : "0";
    bool uneven = !plan_common_threads(plan);

    if (bound && !uneven && !plan->gpus)
        return;
    buf_puts(out, " bash -c '");
    if (!bound)
        add_array(out, plan, 'c', spell_cpu_list);
    if (uneven)
        add_array(out, plan, 't', spell_threads);
    if (plan->gpus)
        add_array(out, plan, 'g', spell_gpus);
    if (uneven)
        buf_printf(out, "OMP_NUM_THREADS=${t[%s]} ", index);
    if (plan->gpus)
        buf_printf(out, "%s=${g[%s]} ", gpu_variable(plan), index);
    buf_puts(out, "exec ");
    if (!bound)
        buf_printf(out, "taskset -c ${c[%s]} ", index);
    buf_puts(out, "\"$@\"' bash");
}

void plan_add_pinning(struct buf *out, bool uses_smt)
{
    buf_printf(out, "OMP_PLACES=%s OMP_PROC_BIND=close ",
               uses_smt ? "threads" : "cores");
}

void plan_add_launch_line(struct buf *out, const struct plan *plan,
                          const struct plan_target *target)
{
    launcher_fn *add_launcher = launcher_fns[target->launcher];

    if (!add_launcher ||
        (target->launcher == LAUNCHER_NONE && plan->request.nranks > 1)) {
        buf_puts(out, "give each node's ranks ");
        plan_add_preview_options(out, plan);
        buf_puts(out, " (`bindcheck plan` has this for each launcher)");
        return;
    }
    if (plan_common_threads(plan))
        buf_printf(out, "OMP_NUM_THREADS=%d ", plan_common_threads(plan));
    if (binds_threads(plan))
        plan_add_pinning(out, plan->uses_smt);
    add_shell(out, plan, target->launcher, add_launcher(out, plan, target));
}

void plan_add_preview_options(struct buf *out, const struct plan *plan)
{
    buf_puts(out, "--cpus list:");
    spell_each(out, plan, spell_cpu_list, ":");
    buf_puts(out, " --threads ");
    if (plan_common_threads(plan))
        spell_threads(out, plan, 0);
    else
        spell_each(out, plan, spell_threads, ":");
    if (plan->gpus) {
        buf_puts(out, " --gpus ");
        spell_each(out, plan, spell_gpus, ":");
    }
}
