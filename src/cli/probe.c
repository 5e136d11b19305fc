/* The main job, as far as the front end goes: prepare, and become the probe. */
#include "config.h"

#include "cli/commands.h"
#include "cli/companion.h"
#include "cli/handover.h"
#include "observe/procfs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An OpenMP runtime narrows the mask before the probe's main() can look. */
static void hand_over_mask(void)
{
    struct pool pool = {0};
    const struct mask *mask = procfs_mask(&pool, 0);

    if (mask)
        setenv(HANDOVER_LAUNCH_MASK, mask->list, 1);
    else
        unsetenv(HANDOVER_LAUNCH_MASK);
    pool_free(&pool);
}

static void make_harmless(void)
{
    const char *blacklist = getenv("HWLOC_PLUGINS_BLACKLIST");
    /* The GL plugin, which MPI's hwloc would load, can hang on an X display. */
    char *longer = xasprintf("%s%shwloc_gl", blacklist ? blacklist : "",
                             blacklist ? "," : "");

    setenv("HWLOC_PLUGINS_BLACKLIST", longer, 1);
    free(longer);
    /* Cray MPICH aborts a program that is not linked with its GPU library. */
    if (getenv("MPICH_GPU_SUPPORT_ENABLED"))
        setenv("MPICH_GPU_SUPPORT_ENABLED", "0", 1);
    /* Idle workers must not spin on CPUs that ranks may be sharing. */
    setenv("OMP_WAIT_POLICY", "passive", 1);
    setenv("GOMP_SPINCOUNT", "0", 1);
    setenv("KMP_BLOCKTIME", "0", 1);
}

/* A lone Slurm task without PMI, as under `srun --pty`, would abort some
 * MPIs. */
static bool has_mpi(const struct options *options, const struct launch *launch)
{
    if (options->no_mpi || launch->launcher == LAUNCHER_NONE ||
        launch->launcher == LAUNCHER_TORCHRUN)
        return false;
#ifdef HAVE_MPI
    return launch->launcher != LAUNCHER_SLURM || launch->size != 1 ||
           getenv("PMI_FD") || getenv("PMIX_RANK");
#else
    return false;
#endif
}

int command_probe(const struct options *options, const struct launch *launch,
                  char **argv, struct errmsg *err)
{
    bool mpi = has_mpi(options, launch);
    char *path =
        companion_path(mpi ? "bindcheck-probe" : "bindcheck-probe-no-mpi", err);

    if (path) {
        hand_over_mask();
        make_harmless();
        if (mpi)
            handover_trim_startup(launch);
        execv(path, argv);
        errmsg_set(err, "cannot start %s: %s", path, strerror(errno));
        free(path);
    }
    /* It is most likely the same on every node. */
    return launch->rank == 0 || launch->local_rank == 0 ? -1 : STATUS_TROUBLE;
}
