#include "config.h"

#include "observe/launch.h"

#include "model/launcher.h"
#include "model/masklist.h"
#include "observe/procfs.h"
#include "util/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The shell of salloc runs in a step whose number does not fit an int. */
static bool is_slurm_shell(const struct launcher_facts *facts,
                           const struct env *env)
{
    return facts->launcher == LAUNCHER_SLURM && env_get(env, "SLURM_STEP_ID") &&
           env_int(env, "SLURM_STEP_ID") < 0;
}

static bool claims(const struct launcher_facts *facts, const struct env *env)
{
    return env_get(env, facts->marker) && env_int(env, facts->rank) >= 0 &&
           !is_slurm_shell(facts, env);
}

static bool same_value(const struct env *a, const struct env *b,
                       const char *name)
{
    const char *first = env_get(a, name), *second = env_get(b, name);

    return first && second ? strcmp(first, second) == 0 : first == second;
}

/* Did 'ancestor' already have the rank that a launcher gave to 'env'? */
static bool inherited(const struct launcher_facts *facts, const struct env *env,
                      const struct env *ancestor)
{
    return same_value(env, ancestor, facts->marker) &&
           same_value(env, ancestor, facts->rank) &&
           same_value(env, ancestor, facts->size);
}

/* Climb to the first ancestor that lacks the variables of one of the launchers
 * in 'rows', and keep only such launchers. Returns that ancestor. */
static int climb(const struct env *env, int pid, unsigned *rows)
{
    for (int i = 0; i < MOST_ANCESTORS && (pid = procfs_parent(pid)) > 0; i++) {
        struct env ancestor;
        unsigned fresh = 0;

        env_of_process(&ancestor, pid);
        for (int row = 0; row < launcher_count; row++)
            if (*rows >> row & 1 && !inherited(&launchers[row], env, &ancestor))
                fresh |= 1U << row;
        env_free(&ancestor);
        if (fresh) {
            *rows = fresh;
            return pid;
        }
    }
    return -1;
}

static unsigned claiming_rows(const struct env *env, enum launcher only)
{
    unsigned rows = 0;

    for (int row = 0; row < launcher_count; row++) {
        /* Known launchers set the generic variables too. */
        if (launchers[row].launcher == LAUNCHER_OTHER && rows)
            break;
        if ((only == LAUNCHER_NONE || launchers[row].launcher == only) &&
            claims(&launchers[row], env))
            rows |= 1U << row;
    }
    return rows;
}

/* The tasks of all components of a heterogeneous Slurm job are numbered as one.
 * Returns their total, and the component of 'rank' in '*component'. */
static int count_components(const struct env *env, int rank, int *component)
{
    int total = 0;

    *component = -1;
    for (int i = 0; i < env_int(env, "SLURM_HET_SIZE"); i++) {
        char name[48];

        snprintf(name, sizeof(name), "SLURM_NTASKS_HET_GROUP_%d", i);

        int tasks = env_int(env, name);

        if (tasks < 0 || tasks > INT_MAX - total)
            return -1;
        total += tasks;
        if (*component < 0 && rank < total)
            *component = i;
    }
    return total;
}

static void complete_for_slurm(struct launch *launch, const struct env *env)
{
    const char *tasks = env_get(env, "SLURM_GTIDS");

    for (launch->local_size = tasks ? 0 : -1; tasks; launch->local_size++)
        tasks = *tasks ? strchr(tasks + 1, ',') : NULL;
    /* In a heterogeneous step, only this one counts all components. */
    if (env_get(env, "SLURM_HET_SIZE") &&
        env_int(env, "SLURM_NTASKS") > launch->size)
        launch->size = env_int(env, "SLURM_NTASKS");
}

struct launch launch_detect(const struct env *env, int pid)
{
    unsigned rows = claiming_rows(env, LAUNCHER_NONE);

    if (!rows)
        return (struct launch){LAUNCHER_NONE, 0, 1, 0, 1};
    if (rows & (rows - 1))
        climb(env, pid, &rows);

    const struct launcher_facts *facts = &launchers[__builtin_ctz(rows)];
    struct launch launch = {
        facts->launcher, env_int(env, facts->rank), env_int(env, facts->size),
        env_int(env, facts->local_rank), env_int(env, facts->local_size)};

    if (launch.launcher == LAUNCHER_SLURM)
        complete_for_slurm(&launch, env);
    if (launch.size <= launch.rank)
        launch.size = -1;
    return launch;
}

struct launch launch_of_self(void)
{
    struct env env = env_of_self();
    struct launch launch = launch_detect(&env, getpid());

    env_free(&env);
    return launch;
}

int launch_daemon(const struct launch *launch, const struct env *env, int pid)
{
    unsigned rows = claiming_rows(env, launch->launcher);

    return rows ? climb(env, pid, &rows) : -1;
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

void launch_describe(struct setup *setup, struct pool *pool,
                     const struct launch *launch, const struct env *env)
{
    setup->launcher = launch->launcher;
    /* Slurm's grant binds whatever launcher runs inside it. */
    setup->granted_cpus = env_int(env, "SLURM_CPUS_ON_NODE");
    switch (launch->launcher) {
    case LAUNCHER_SLURM:
        setup->promised = slurm_promise(pool, launch, env);
        setup->promised_count = env_int(env, "SLURM_CPUS_PER_TASK");
        count_components(env, launch->rank, &setup->program);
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
    const char *step = env_get(env, "SLURM_STEP_ID");

    if (launch->launcher == LAUNCHER_SLURM && step && env_get(env, names[1]))
        return xasprintf("%s.%s", env_get(env, names[1]), step);
    for (int i = 0; i < COUNT_OF(names); i++)
        if (env_get(env, names[i]))
            return xstrdup(env_get(env, names[i]));
    return NULL;
}

void launch_describe_job(struct job *job, const struct launch *launch,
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
