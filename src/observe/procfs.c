#include "config.h"

#include "observe/procfs.h"

#include "model/limits.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/text.h"

#include <dirent.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Field numbers, as in proc(5). */
enum {
    STAT_PARENT = 4,
    STAT_FLAGS = 9,
    STAT_USER_TIME = 14,
    STAT_SYSTEM_TIME = 15,
    STAT_THREADS = 20,
    STAT_START = 22,
    STAT_CPU = 39,
};

enum { KERNEL_THREAD_FLAG = 0x00200000 };

static int narrow(int64_t value, int max)
{
    return value >= 0 && value <= max ? (int)value : -1;
}

int procfs_parse_stat(const char *text, struct task_stat *stat)
{
    /* The name is raw, and can hold anything: only the last ')' ends it. */
    const char *open = strchr(text, '('), *close = strrchr(text, ')');
    int64_t fields[STAT_CPU + 1];

    if (!open || !close || close < open || close[1] != ' ' || !close[2])
        return -1;
    text = close + 3;
    for (int i = STAT_PARENT; i <= STAT_CPU; i++) {
        char *end;

        fields[i] = strtoll(text, &end, 10);
        if (end == text)
            return -1;
        text = end;
    }
    *stat = (struct task_stat){
        .state = close[2],
        .parent = narrow(fields[STAT_PARENT], INT_MAX),
        .is_kernel = (fields[STAT_FLAGS] & KERNEL_THREAD_FLAG) != 0,
        .nthreads = narrow(fields[STAT_THREADS], INT_MAX),
        .start_ticks = fields[STAT_START],
        .cpu = narrow(fields[STAT_CPU], MAX_CPU),
    };
    if (__builtin_add_overflow(fields[STAT_USER_TIME], fields[STAT_SYSTEM_TIME],
                               &stat->cpu_ticks))
        return -1;
    snprintf(stat->name, sizeof(stat->name), "%.*s", (int)(close - open - 1),
             open + 1);
    return 0;
}

int procfs_stat(int pid, int tid, struct task_stat *stat)
{
    char *text = file_text("/proc/%d/task/%d/stat", pid, tid);
    int result = text ? procfs_parse_stat(text, stat) : -1;

    free(text);
    return result;
}

int procfs_parent(int pid)
{
    struct task_stat stat;

    return procfs_stat(pid, pid, &stat) == 0 && stat.parent > 0 ? stat.parent
                                                                : -1;
}

bool procfs_descends_from(int pid, int ancestor)
{
    for (int depth = 0; depth < MOST_ANCESTORS && pid > 0 && pid != ancestor;
         depth++)
        pid = procfs_parent(pid);
    return pid > 0 && pid == ancestor;
}

static int list_ids(const char *path, int **ids)
{
    DIR *directory = opendir(path);
    int count = 0;

    *ids = NULL;
    if (!directory)
        return -1;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        int id = text_to_int(entry->d_name);

        if (id > 0)
            APPEND(*ids, count, id);
    }
    closedir(directory);
    return count > 0 ? count : -1;
}

int procfs_processes(int **pids)
{
    return list_ids("/proc", pids);
}

int procfs_threads(int pid, int **tids)
{
    char path[64];

    snprintf(path, sizeof(path), "/proc/%d/task", pid);
    return list_ids(path, tids);
}

int procfs_affinity(int tid, hwloc_bitmap_t cpus)
{
    unsigned long words[(MAX_CPU + 1) / (CHAR_BIT * sizeof(unsigned long))];
    /* Unlike its wrapper, the system call tells how much it wrote. */
    long size = syscall(SYS_sched_getaffinity, tid, sizeof(words), words);

    if (size <= 0)
        return -1;
    hwloc_bitmap_zero(cpus);
    for (unsigned i = 0; i < (size_t)size / sizeof(words[0]); i++)
        if (words[i])
            hwloc_bitmap_set_ith_ulong(cpus, i, words[i]);
    return 0;
}

const struct mask *procfs_mask(struct pool *pool, int tid)
{
    hwloc_bitmap_t cpus = xbitmap(NULL);
    const struct mask *mask =
        procfs_affinity(tid, cpus) == 0 ? pool_mask(pool, cpus) : NULL;

    hwloc_bitmap_free(cpus);
    return mask;
}

void procfs_unbind_self(void)
{
    unsigned char all[(MAX_CPU + 1) / CHAR_BIT];

    memset(all, UCHAR_MAX, sizeof(all));
    syscall(SYS_sched_setaffinity, 0, sizeof(all), all);
}

int procfs_own_tid(void)
{
    return (int)syscall(SYS_gettid);
}

int procfs_own_cpu(void)
{
    struct task_stat stat;

#ifdef HAVE_SCHED_GETCPU
    int cpu = sched_getcpu();

    if (cpu >= 0)
        return cpu;
#endif
    return procfs_stat(getpid(), procfs_own_tid(), &stat) == 0 ? stat.cpu : -1;
}

const char *procfs_field(const char *text, const char *key)
{
    /* The first line holds the task's name, which could imitate any key. */
    while (text && (text = strchr(text, '\n')))
        if (text_starts_with(++text, key)) {
            const char *colon = text + strlen(key);

            colon += strspn(colon, " \t");
            if (*colon == ':')
                return colon + 1 + strspn(colon + 1, " \t");
        }
    return NULL;
}

static int64_t counter(const char *text, const char *key)
{
    const char *value = procfs_field(text, key);

    return value ? strtoll(value, NULL, 10) : -1;
}

int procfs_sched_times(int pid, int tid, struct sched_stats *stats)
{
    char *text = file_text("/proc/%d/task/%d/schedstat", pid, tid), *rest;
    struct task_stat stat;

    stats->wall_ns = clock_now_ns();
    stats->run_ns = stats->wait_ns = -1;
    if (text) {
        stats->run_ns = strtoll(text, &rest, 10);
        stats->wait_ns = strtoll(rest, NULL, 10);
        free(text);
    } else if (procfs_stat(pid, tid, &stat) == 0)
        stats->run_ns = stat.cpu_ticks * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
    return stats->run_ns < 0 ? -1 : 0;
}

struct sched_stats procfs_sched_stats(int pid, int tid)
{
    char *text = file_text("/proc/%d/task/%d/sched", pid, tid);
    struct sched_stats stats = {
        .migrations = counter(text, "se.nr_migrations"),
        .voluntary_switches = counter(text, "nr_voluntary_switches"),
        .forced_switches = counter(text, "nr_involuntary_switches"),
    };

    if (!text) {
        text = file_text("/proc/%d/task/%d/status", pid, tid);
        stats.voluntary_switches = counter(text, "voluntary_ctxt_switches");
        stats.forced_switches = counter(text, "nonvoluntary_ctxt_switches");
    }
    free(text);
    procfs_sched_times(pid, tid, &stats);
    return stats;
}

static int64_t growth(int64_t now, int64_t before)
{
    return before < 0 || now < before ? -1 : now - before;
}

struct sched_stats sched_stats_since(const struct sched_stats *now,
                                     const struct sched_stats *before)
{
    return (struct sched_stats){
        growth(now->wall_ns, before->wall_ns),
        growth(now->run_ns, before->run_ns),
        growth(now->wait_ns, before->wait_ns),
        growth(now->migrations, before->migrations),
        growth(now->voluntary_switches, before->voluntary_switches),
        growth(now->forced_switches, before->forced_switches),
    };
}

int64_t procfs_cpu_ns(int pid)
{
    struct timespec used;
    clockid_t clock;

    if (clock_getcpuclockid(pid, &clock) != 0 ||
        clock_gettime(clock, &used) < 0)
        return -1;
    return used.tv_sec * NS_PER_SECOND + used.tv_nsec;
}

int procfs_load(int *running, int *last_pid)
{
    char *text = file_text("/proc/loadavg");
    char *slash = text ? strchr(text, '/') : NULL;

    *running = *last_pid = -1;
    if (slash && strchr(slash, ' ')) {
        *last_pid = text_to_int(text_trim(strchr(slash, ' ')));
        *slash = '\0';
        if (strrchr(text, ' '))
            *running = text_to_int(strrchr(text, ' ') + 1);
    }
    free(text);
    return *running < 0 || *last_pid < 0 ? -1 : 0;
}
