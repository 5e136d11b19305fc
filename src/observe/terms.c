#include "config.h"

#include "observe/terms.h"

#include "model/masklist.h"
#include "util/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The tasks of all components of a heterogeneous job are numbered as one. */
static int slurm_component(const struct env *env, int rank)
{
    for (int i = 0; i < env_int(env, "SLURM_HET_SIZE"); i++) {
        char name[48];

        snprintf(name, sizeof(name), "SLURM_NTASKS_HET_GROUP_%d", i);
        int tasks = env_int(env, name);
        if (tasks < 0)
            break;
        if (rank < tasks)
            return i;
        rank -= tasks;
    }
    return -1;
}

/* SLURM_CPU_BIND_LIST holds the masks of the whole node, and wraps around. */
static const struct mask *slurm_promise(struct pool *pool,
                                        const struct launch *launch,
                                        const struct env *env)
{
    const char *type = env_get(env, "SLURM_CPU_BIND_TYPE");
    const char *list = env_get(env, "SLURM_CPU_BIND_LIST");
    struct masklist masks;
    struct errmsg err;

    if (!type || !list || launch->local_rank < 0)
        return NULL;

    /* The type can have other words before it: "cores,mask_cpu:". */
    const char *last = strrchr(type, ',');
    char *text = xasprintf("%s%s", last ? last + 1 : type, list);
    int result = masklist_parse(&masks, pool, text, &err);

    free(text);
    return result < 0 ? NULL : masks.masks[launch->local_rank % masks.count];
}

static const struct mask *intel_promise(struct pool *pool,
                                        const struct env *env)
{
    const char *info = env_get(env, "I_MPI_PIN_INFO");
    struct errmsg err;

    /* An x leads the list when ranks are pinned to domains. */
    return info ? pool_parse_mask(pool, info + (*info == 'x'), &err) : NULL;
}

/* From a mapping policy such as "ppr:2:socket:PE=4". */
static int openmpi_promise(const struct env *env)
{
    const char *policy = env_get(env, "OMPI_MCA_rmaps_base_mapping_policy");
    const char *count = policy ? strcasestr(policy, ":PE=") : NULL;
    int cpus;

    if (!count)
        return -1;
    count += strlen(":PE=");
    return text_scan_int(&count, INT_MAX, &cpus) ? cpus : -1;
}

void terms_of_rank(struct setup *setup, struct pool *pool,
                   const struct launch *launch, const struct env *env)
{
    setup->launcher = launch->launcher;
    /* Slurm's grant binds whatever launcher runs inside it. */
    setup->granted_cpus = env_int(env, "SLURM_CPUS_ON_NODE");
    switch (launch->launcher) {
    case LAUNCHER_SLURM:
        setup->promised = slurm_promise(pool, launch, env);
        setup->promised_count = env_int(env, "SLURM_CPUS_PER_TASK");
        setup->program = slurm_component(env, launch->rank);
        break;
    case LAUNCHER_INTEL:
        setup->promised = intel_promise(pool, env);
        break;
    case LAUNCHER_OPENMPI4:
        setup->promised_count = openmpi_promise(env);
        setup->program = env_int(env, "OMPI_MCA_orte_app_num");
        break;
    case LAUNCHER_PALS:
        setup->promised_count = env_int(env, "PALS_DEPTH");
        break;
    case LAUNCHER_FLUX:
        /* It shares nodes out by masks alone, and gives no count. */
        setup->granted_cpus = 0;
        break;
    default:
        break;
    }
}

static char *job_id(const struct launch *launch, const struct env *env)
{
    static const char *const names[] = {"FLUX_JOB_ID", "SLURM_JOB_ID",
                                        "PBS_JOBID", "LSB_JOBID", "PALS_APID"};
    const char *slurm_job = env_get(env, "SLURM_JOB_ID");
    const char *step = env_get(env, "SLURM_STEP_ID");

    if (launch->launcher == LAUNCHER_SLURM && step && slurm_job)
        return xasprintf("%s.%s", slurm_job, step);
    for (int i = 0; i < COUNT_OF(names); i++)
        if (env_get(env, names[i]))
            return xstrdup(env_get(env, names[i]));
    return NULL;
}

void terms_of_job(struct job *job, const struct launch *launch,
                  const struct env *env)
{
    static const char *const node_counts[] = {
        "FLUX_JOB_NNODES", "SLURM_JOB_NUM_NODES", "PBS_NUM_NODES"};
    char *id = job_id(launch, env);

    job->info.id = id ? pool_text(&job->pool, id) : NULL;
    free(id);
    for (int i = 0; i < COUNT_OF(node_counts) && job->info.granted_nodes < 0;
         i++)
        job->info.granted_nodes = env_int(env, node_counts[i]);
}
