#include "config.h"

#include "model/launcher.h"

#define HYDRA_RANKS "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS"
#define OPENMPI_RANKS                                                          \
    "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",                            \
        "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"

const struct launcher_facts launchers[] = {
    {LAUNCHER_TORCHRUN, "TORCHELASTIC_RUN_ID", "RANK", "WORLD_SIZE",
     "LOCAL_RANK", "LOCAL_WORLD_SIZE"},
    {LAUNCHER_JSRUN, "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_RANK",
     "JSM_NAMESPACE_SIZE", "JSM_NAMESPACE_LOCAL_RANK",
     "JSM_NAMESPACE_LOCAL_SIZE"},
    {LAUNCHER_OPENMPI5, "PRTE_LAUNCHED", OPENMPI_RANKS},
    {LAUNCHER_OPENMPI4, "OMPI_COMM_WORLD_RANK", OPENMPI_RANKS},
    {LAUNCHER_INTEL, "I_MPI_HYDRA_UUID", HYDRA_RANKS},
    {LAUNCHER_HYDRA, "MPI_LOCALRANKID", HYDRA_RANKS},
    /* With -pmi-port, Hydra names the rank differently, and not the size. */
    {LAUNCHER_HYDRA, "MPI_LOCALRANKID", "PMI_ID", NULL, "MPI_LOCALRANKID",
     "MPI_LOCALNRANKS"},
    {LAUNCHER_FLUX, "FLUX_TASK_RANK", "FLUX_TASK_RANK", "FLUX_JOB_SIZE",
     "FLUX_TASK_LOCAL_ID", NULL},
    /* A batch script has SLURM_PROCID too, but is no step. */
    {LAUNCHER_SLURM, "SLURM_STEP_NUM_TASKS", "SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", NULL},
    /* After Slurm, whose Cray plugin sets PALS's variables as well. */
    {LAUNCHER_PALS, "PALS_RANKID", "PALS_RANKID", "PMI_SIZE",
     "PALS_LOCAL_RANKID", "PALS_LOCAL_SIZE"},
    {LAUNCHER_OTHER, "PMI_RANK", "PMI_RANK", "PMI_SIZE", NULL, NULL},
    {LAUNCHER_OTHER, "PMIX_RANK", "PMIX_RANK", NULL, NULL, NULL},
    {LAUNCHER_OTHER, "MPIRUN_RANK", "MPIRUN_RANK", "MPIRUN_NPROCS", NULL, NULL},
    {LAUNCHER_OTHER, "ALPS_APP_PE", "ALPS_APP_PE", NULL, NULL, NULL},
    {LAUNCHER_OTHER, "MPT_MPI_RANK", "MPT_MPI_RANK", NULL, NULL, NULL},
};

const int launcher_count = COUNT_OF(launchers);

const struct launcher_facts *launcher_find(enum launcher launcher)
{
    for (int i = 0; i < launcher_count; i++)
        if (launchers[i].launcher == launcher)
            return &launchers[i];
    return NULL;
}

bool launcher_is_openmpi(enum launcher launcher)
{
    return launcher == LAUNCHER_OPENMPI4 || launcher == LAUNCHER_OPENMPI5;
}
