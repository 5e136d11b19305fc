#include "config.h"

#include "watch/sampler.h"

#include "util/clock.h"

#include <stdlib.h>
#include <unistd.h>

/* Start times count in ticks, so a younger thread's age is mostly error. */
enum { SHORTEST_AGE_MS = 30 };

static int by_tid(const void *a, const void *b)
{
    return ((const struct sampled_thread *)a)->seen.tid -
           ((const struct sampled_thread *)b)->seen.tid;
}

static const struct sampled_thread *find(const struct sampler *sampler, int tid)
{
    struct sampled_thread key = {.seen.tid = tid};

    return sampler->count ? bsearch(&key, sampler->threads,
                                    (size_t)sampler->count, sizeof(key), by_tid)
                          : NULL;
}

static int64_t age_of(const struct task_stat *stat)
{
    int64_t age = clock_boot_ns() -
                  stat->start_ticks * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));

    return age > SHORTEST_AGE_MS * NS_PER_MS ? age
                                             : SHORTEST_AGE_MS * NS_PER_MS;
}

static int read_details(struct sampled_thread *thread, struct task_stat *stat)
{
    struct sighting *seen = &thread->seen;

    if (procfs_stat(seen->pid, seen->tid, stat) < 0 || stat->state == 'Z')
        return -1;
    snprintf(seen->name, sizeof(seen->name), "%.15s", stat->name);
    seen->cpu = stat->cpu;
    return 0;
}

static int read_totals(struct sampled_thread *thread, bool with_counts)
{
    if (!with_counts)
        return procfs_sched_times(thread->seen.pid, thread->seen.tid,
                                  &thread->totals);
    thread->totals = procfs_sched_stats(thread->seen.pid, thread->seen.tid);
    return thread->totals.run_ns < 0 ? -1 : 0;
}

static void set_stats(struct sampled_thread *thread,
                      const struct sched_stats *before)
{
    struct sched_stats recent = sched_stats_since(&thread->totals, before);

    thread->seen.stats = sched_stats_since(&thread->totals, &thread->baseline);
    thread->seen.stats.wall_ns = recent.wall_ns;
    thread->seen.stats.run_ns = recent.run_ns;
    thread->seen.stats.wait_ns = recent.wait_ns;
}

/* A new thread is measured over its own life, so that a stream of short ones
 * counts as the load that it is. */
static int meet(struct sampled_thread *thread, bool from_now, bool thorough)
{
    struct task_stat stat;

    thread->totals.migrations = thread->totals.voluntary_switches =
        thread->totals.forced_switches = -1;
    if (read_details(thread, &stat) < 0 || read_totals(thread, thorough) < 0)
        return -1;
    if (from_now)
        thread->baseline = thread->totals;
    else
        thread->baseline.wall_ns = thread->totals.wall_ns - age_of(&stat);
    if (thread->baseline.wall_ns < 0)
        thread->baseline.wall_ns = 0;
    set_stats(thread, &thread->baseline);
    return 0;
}

/* The kernel counts a wait only when it ends, which among hundreds of threads
 * on one CPU is less often than we look. */
static void count_unfinished_wait(struct sampled_thread *thread,
                                  const struct sched_stats *before)
{
    struct sched_stats *totals = &thread->totals;
    struct task_stat stat;

    if (before->wait_ns < 0 || totals->wait_ns < 0)
        return;
    if (totals->wait_ns < before->wait_ns)
        totals->wait_ns = before->wait_ns;
    if (totals->run_ns == before->run_ns &&
        procfs_stat(thread->seen.pid, thread->seen.tid, &stat) == 0 &&
        stat.state == 'R')
        totals->wait_ns = before->wait_ns + totals->wall_ns - before->wall_ns;
}

static int revisit(struct sampled_thread *thread, bool thorough)
{
    struct sched_stats before = thread->totals;
    struct task_stat stat;

    if ((thorough && read_details(thread, &stat) < 0) ||
        read_totals(thread, thorough) < 0)
        return -1;
    count_unfinished_wait(thread, &before);
    set_stats(thread, &before);
    return 0;
}

int sampler_look(struct sampler *sampler, struct pool *pool, bool thorough)
{
    int *tids, count = procfs_threads(sampler->pid, &tids), kept = 0;
    struct sampled_thread *threads =
        xcalloc((size_t)(count > 0 ? count : 0), sizeof(*threads));

    for (int i = 0; i < count; i++) {
        const struct sampled_thread *known = find(sampler, tids[i]);
        struct sampled_thread *thread = &threads[kept];

        *thread = known ? *known
                        : (struct sampled_thread){
                              .seen = {.pid = sampler->pid, .tid = tids[i]}};
        thread->seen.cpus = procfs_mask(pool, tids[i]);
        thread->seen.moved = known && known->seen.cpus != thread->seen.cpus;
        kept += thread->seen.cpus &&
                (known ? revisit(thread, thorough)
                       : meet(thread, sampler->from_now, thorough)) == 0;
    }
    qsort(threads, (size_t)kept, sizeof(*threads), by_tid);
    free(tids);
    free(sampler->threads);
    sampler->threads = threads;
    sampler->count = kept;
    sampler->from_now = false;
    return kept > 0 ? 0 : -1;
}

void sampler_free(struct sampler *sampler)
{
    free(sampler->threads);
}
