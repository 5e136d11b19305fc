/* Processes and threads, as the kernel shows them. Any of them can vanish
 * between two calls, so every failure here is ordinary. */
#ifndef BINDCHECK_PROCFS_H
#define BINDCHECK_PROCFS_H

#include "model/job.h"

/* A climb through parents stops here, as reused PIDs could make a circle. */
enum { MOST_ANCESTORS = 256 };

struct task_stat {
    char name[65]; /* raw bytes; the kernel keeps 15, or 64 of its own tasks */
    char state;    /* 'R' when running or waiting for a CPU */
    int parent;
    bool is_kernel;
    int nthreads;
    int64_t cpu_ticks;   /* user and system time */
    int64_t start_ticks; /* since boot; with the PID, it names one process */
    int cpu;             /* last run on */
};

/* Parse the text of a stat file. */
int procfs_parse_stat(const char *text, struct task_stat *stat);
int procfs_stat(int pid, int tid, struct task_stat *stat);

/* -1 if it has none that can be seen. */
int procfs_parent(int pid);
/* Is 'ancestor' the process itself, its parent, or one further up? */
bool procfs_descends_from(int pid, int ancestor);

/* The ids of all processes, or of one's threads, in an array that the caller
 * frees. They return how many, or -1 if they cannot be listed. */
int procfs_processes(int **pids);
int procfs_threads(int pid, int **tids);

/* A thread's mask (0 for the caller's), however many CPUs the machine has. */
int procfs_affinity(int tid, hwloc_bitmap_t cpus);
const struct mask *procfs_mask(struct pool *pool, int tid);

/* Let the calling thread run on any CPU that its cpuset allows. */
void procfs_unbind_self(void);
int procfs_own_tid(void);
/* The CPU that the calling thread runs on, or -1. */
int procfs_own_cpu(void);

/* A thread's totals since it started, with -1 for what the kernel does not
 * count; 'wall_ns' is the monotonic clock. */
struct sched_stats procfs_sched_stats(int pid, int tid);
/* Only the run and wait times, which are much cheaper. */
int procfs_sched_times(int pid, int tid, struct sched_stats *stats);
struct sched_stats sched_stats_since(const struct sched_stats *now,
                                     const struct sched_stats *before);

/* The CPU time of all threads of a process (0 for the caller), or -1. It takes
 * one system call, and no permission. */
int64_t procfs_cpu_ns(int pid);

/* From /proc/loadavg: the threads that run or wait for a CPU now, and the last
 * PID given out. */
int procfs_load(int *running, int *last_pid);

/* The value after "KEY:" in the text of a status or sched file, or NULL. */
const char *procfs_field(const char *text, const char *key);

#endif
