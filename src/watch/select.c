#include "config.h"

#include "watch/select.h"

#include "observe/launch.h"
#include "observe/procfs.h"
#include "util/file.h"
#include "util/text.h"
#include "watch/wrapper.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KERNEL_NAME_LENGTH = 15 };

typedef bool match_fn(int pid, const struct task_stat *stat, const char *name);

static int add_matches(struct selection *selection, match_fn *matches,
                       const char *name)
{
    int *pids, count = procfs_processes(&pids), before = selection->count;
    struct task_stat stat;

    for (int i = 0; i < count; i++)
        if (procfs_stat(pids[i], pids[i], &stat) == 0 && !stat.is_kernel &&
            matches(pids[i], &stat, name) &&
            !procfs_descends_from(getpid(), pids[i]))
            APPEND(selection->pids, selection->count, pids[i]);
    free(pids);
    return selection->count - before;
}

int select_pid(struct selection *selection, const char *pid, struct errmsg *err)
{
    int number = text_to_int(pid);
    char *status = number > 0 ? file_text("/proc/%d/status", number) : NULL;
    const char *process =
        procfs_field(status, "Tgid"); /* in case it is a TID */
    int found = process ? (int)strtol(process, NULL, 10) : -1;

    free(status);
    if (number <= 0)
        return errmsg_set(
            err, "'%s' is not a PID; for a program's name, use --name", pid);
    if (found <= 0)
        return errmsg_set(
            err, "there is no process %d, or it is hidden from you", number);
    APPEND(selection->pids, selection->count, found);
    return 0;
}

static const char *last_part(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* The kernel cuts names short, and programs rename their main thread. */
static bool has_name(int pid, const struct task_stat *stat, const char *name)
{
    char *command = file_text("/proc/%d/cmdline", pid);
    bool matches = strncmp(stat->name, name, KERNEL_NAME_LENGTH) == 0 ||
                   (command && strcmp(last_part(command), name) == 0);

    free(command);
    return matches;
}

int select_named(struct selection *selection, const char *name,
                 struct errmsg *err)
{
    if (add_matches(selection, has_name, last_part(name)) == 0)
        return errmsg_set(err, "no process is named '%s'", name);
    return 0;
}

/* Where we were launched ourselves, the rest of our pipeline has a rank too. */
static bool is_our_launch(const struct launch *launch, const struct env *env,
                          int pid)
{
    int daemon = launch_daemon(launch, env, pid);

    return daemon > 1 && procfs_descends_from(getpid(), daemon) &&
           launch_of_self().launcher == launch->launcher &&
           launch_of_self().rank == launch->rank;
}

static bool has_rank(int pid, const struct task_stat *stat, const char *unused)
{
    char path[32];
    struct stat info;
    struct env env;

    (void)unused;
    snprintf(path, sizeof(path), "/proc/%d", pid);
    if (lstat(path, &info) < 0 || info.st_uid != getuid() ||
        text_starts_with(stat->name, "bindcheck") ||
        strcmp(stat->name, MONITOR_NAME) == 0 || env_of_process(&env, pid) < 0)
        return false;

    struct launch launch = launch_detect(&env, pid);
    bool ranked =
        launch.launcher != LAUNCHER_NONE && !is_our_launch(&launch, &env, pid);

    env_free(&env);
    return ranked;
}

int select_ranks(struct selection *selection, struct errmsg *err)
{
    if (add_matches(selection, has_rank, NULL) == 0)
        return errmsg_set(err, "none of your processes here has a launcher's "
                               "rank; give PIDs or --name");
    return 0;
}
