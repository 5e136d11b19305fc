#include "config.h"

#include "observe/launch.h"

#include "model/launcher.h"
#include "observe/procfs.h"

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
