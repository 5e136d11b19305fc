#include "config.h"

#include "judge/fix.h"

void fix_performance_cores(struct buf *out, const struct trial *trial)
{
    hwloc_bitmap_t fast =
        bitmap_without(trial->usable, trial->topo->efficiency_cpus->bits);

    buf_puts(out, "run no more workers than the ");
    text_add_count(out, topo_count(trial->topo, LEVEL_CORE, fast),
                   "performance core");
    buf_puts(out, ", on ");
    trial_add_cpus(out, fast);
    hwloc_bitmap_free(fast);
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
