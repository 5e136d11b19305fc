#include "config.h"

#include "judge/cause.h"

#include "model/launcher.h"

static const char *const binding_variables[] = {
    "GOMP_CPU_AFFINITY", "KMP_AFFINITY", "OMP_PROC_BIND", "OMP_PLACES", NULL};

static const char *first_set(const struct setup *setup,
                             const char *const *names)
{
    while (*names && !setup_getenv(setup, *names))
        names++;
    return *names;
}

bool cause_quote(struct buf *out, const struct setup *setup,
                 const char *const *names)
{
    const char *name = first_set(setup, names);

    if (name)
        buf_printf(out, "%s=%s", name, setup_getenv(setup, name));
    return name != NULL;
}

bool cause_is_openmp(const struct setup *setup)
{
    return first_set(setup, binding_variables) != NULL;
}

/* Of ranks that crowd each other, the first may be where it belongs. */
static const struct rank *find_culprit(const struct trial *trial)
{
    FOR_EACH_BIT (local, trial->picked)
        if (trial->node->ranks[local]->rebound)
            return trial->node->ranks[local];
    return trial_first_picked(trial);
}

static bool has_pinned_worker(const struct rank *rank)
{
    for (int i = 0; i < rank->nthreads; i++)
        if (rank->threads[i].role == ROLE_WORKER &&
            rank->threads[i].cpus != rank->setup->launch)
            return true;
    return false;
}

static bool shares_launch_mask(const struct node *node, const struct rank *rank)
{
    for (int i = 0; i < node->nranks; i++)
        if (node->ranks[i] != rank &&
            node->ranks[i]->setup->launch == rank->setup->launch)
            return true;
    return false;
}

static void blame_team_size(struct buf *out, const struct trial *trial,
                            const struct rank *rank)
{
    static const char *const counts[] = {
        "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", NULL};

    for (const char *const *name = counts; *name; name++)
        if (text_to_int(setup_getenv(rank->setup, *name)) == rank->nworkers &&
            rank->setup->asked_threads < 0) {
            buf_printf(out, "%s=%d is too many for the ranks' masks", *name,
                       rank->nworkers);
            return;
        }
    if (trial->job->info.source == SOURCE_PREVIEW ||
        rank->setup->asked_threads > 0)
        return;
    if (rank->nworkers == rank->setup->launch->count)
        buf_puts(out,
                 "each rank starts a thread for every CPU of a mask that it "
                 "shares, as OMP_NUM_THREADS does not say otherwise");
    else if (rank->nworkers == trial->topo->cpus->count ||
             rank->nworkers == trial->topo->levels[LEVEL_CORE].count)
        buf_puts(out, "a thread pool is sized from the whole machine, not from "
                      "the rank's mask");
}

void cause_of_crowding(struct buf *out, const struct trial *trial)
{
    const struct rank *rank = find_culprit(trial);
    const struct setup *setup = rank->setup;

    if (!setup->launch)
        return;

    int cores = topo_count(trial->topo, LEVEL_CORE, setup->launch->bits);

    if (node_has_several_names(trial->node))
        buf_puts(out, "these hosts are one machine, and the launcher deals out "
                      "its CPUs once for each name");
    else if (has_pinned_worker(rank) && setup->launch->count > rank->nworkers &&
             shares_launch_mask(trial->node, rank) &&
             cause_quote(out, setup, binding_variables))
        buf_puts(out, " on ranks that share a mask: each rank's OpenMP runtime "
                      "takes the same first places");
    else if (rank->rebound)
        cause_of_rebinding(out, setup);
    else if (launcher_is_openmpi(setup->launcher) && cores == 1 &&
             rank->nworkers > 1 && setup->promised_count < 0)
        buf_puts(out, "Open MPI binds a rank to one core by default, unless "
                      "--map-by has PE=N");
    else if (setup->launcher == LAUNCHER_SLURM && cores == 1 &&
             setup->promised_count < 0 &&
             (rank->nworkers > 1 || setup->launch->count > 1))
        buf_puts(out, "srun without -c gives each task one CPU, and counts "
                      "hardware threads as CPUs");
    else if (rank->nworkers > cores ||
             (rank->nworkers > 1 && shares_launch_mask(trial->node, rank)))
        blame_team_size(out, trial, rank);
}

void cause_of_no_binding(struct buf *out, const struct setup *setup)
{
    static const char *const causes[LAUNCHER_OTHER + 1] = {
        [LAUNCHER_HYDRA] = "Hydra binds only with -bind-to, and silently skips "
                           "a CPU that does not exist",
        [LAUNCHER_INTEL] = "pinning is turned off, as by I_MPI_PIN=0",
        [LAUNCHER_OPENMPI4] = "Open MPI does not bind with --bind-to none, or "
                              "with more ranks than slots",
        [LAUNCHER_OPENMPI5] =
            "Open MPI does not bind with --bind-to none or --oversubscribe",
        [LAUNCHER_SLURM] = "without --cpu-bind, srun binds only if the tasks "
                           "and -c add up to the step's CPUs",
        [LAUNCHER_FLUX] = "Flux gives each task all of the job's cores, unless "
                          "given -o cpu-affinity=per-task",
        [LAUNCHER_TORCHRUN] = "torchrun does not bind by default",
    };

    /* The launcher did bind, though to all there is. */
    if (causes[setup->launcher] && !setup->promised)
        buf_puts(out, causes[setup->launcher]);
}

void cause_of_rebinding(struct buf *out, const struct setup *setup)
{
    if (setup->after_init && setup->launch &&
        !hwloc_bitmap_isincluded(setup->after_init->bits,
                                 setup->launch->bits) &&
        !setup_getenv(setup, "GOMP_CPU_AFFINITY"))
        buf_puts(out, "the mask had changed by the end of MPI_Init");
    else if (cause_quote(out, setup, binding_variables))
        buf_puts(out, " makes the OpenMP runtime set masks of its own");
    else
        buf_puts(out,
                 "the program, a library or a wrapper sets masks of its own");
}
