#include "config.h"

#include "watch/jobkey.h"

#include "observe/process.h"
#include "observe/procfs.h"
#include "util/file.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_MARKS = 6, LONGEST_COMMAND_LINE = 1 << 20 };

/* Variables that are the same in all ranks of a launch. */
static const char *const marks[LAUNCHER_OTHER + 1][MOST_MARKS] = {
    [LAUNCHER_HYDRA] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"},
    [LAUNCHER_INTEL] = {"I_MPI_HYDRA_UUID"},
    [LAUNCHER_OPENMPI4] = {"PMIX_NAMESPACE",
                           "OMPI_MCA_orte_precondition_transports"},
    [LAUNCHER_OPENMPI5] = {"PMIX_NAMESPACE"},
    [LAUNCHER_SLURM] = {"SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_STEP_ID",
                        "SLURM_RESTART_COUNT"},
    [LAUNCHER_FLUX] = {"FLUX_JOB_ID", "FLUX_JOB_ID_PATH"},
    [LAUNCHER_PALS] = {"PALS_APID"},
    [LAUNCHER_JSRUN] = {"LSB_JOBID", "PMIX_NAMESPACE"},
    [LAUNCHER_TORCHRUN] = {"TORCHELASTIC_RUN_ID", "MASTER_ADDR", "MASTER_PORT",
                           "TORCHELASTIC_RESTART_COUNT", "SLURM_JOB_ID",
                           "SLURM_STEP_ID"},
    [LAUNCHER_OTHER] = {"PMIX_NAMESPACE", "PMI_JOBID", "MPIRUN_ID",
                        "ALPS_APP_ID", "PBS_JOBID"},
};

static void add_variable(struct buf *key, const struct env *env,
                         const char *name)
{
    const char *value = env_get(env, name);

    buf_printf(key, "%s\n", value ? value : "");
}

/* Hydra sets no variable for this, but tells each proxy where mpiexec
 * listens. */
static void add_control_port(struct buf *key, int proxy)
{
    static const char option[] = "--control-port";
    struct buf words = {0};
    char path[64];

    snprintf(path, sizeof(path), "/proc/%d/cmdline", proxy);
    if (file_read(&words, path, LONGEST_COMMAND_LINE) == 0) {
        const char *found =
            memmem(buf_text(&words), words.length, option, sizeof(option));

        buf_puts(key, found ? found + sizeof(option) : "");
    }
    buf_free(&words);
}

static void add_process(struct buf *key, int pid)
{
    struct task_stat stat = {0};

    procfs_stat(pid, pid, &stat);
    buf_printf(key, "%" PRId64 " %d %" PRId64 "\n", host_key(), pid,
               stat.start_ticks);
}

uint64_t jobkey_of(const struct launch *launch, const struct env *env, int pid)
{
    struct buf key = {0};

    buf_printf(&key, "%d %d\n", launch->launcher, launch->size);
    add_variable(&key, env, "BINDCHECK_JOB");
    for (int i = 0; i < MOST_MARKS; i++)
        add_variable(&key, env, marks[launch->launcher][i]);
    if (launch->size == 1)
        add_process(&key, pid);
    else if (launch->launcher == LAUNCHER_HYDRA)
        add_control_port(&key, launch_daemon(launch, env, pid));
    else if (launch->launcher == LAUNCHER_TORCHRUN &&
             launch->local_size == launch->size)
        add_process(
            &key, launch_daemon(launch, env, pid)); /* its default id repeats */
    else if (launch->launcher == LAUNCHER_SLURM &&
             !env_get(env, "SLURM_HET_SIZE"))
        add_variable(&key, env,
                     "SLURM_SRUN_COMM_PORT"); /* job ids start again */

    uint64_t hash = dict_hash(key.data, key.length);

    buf_free(&key);
    return hash;
}
