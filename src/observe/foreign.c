#include "config.h"

#include "observe/foreign.h"

#include "observe/procfs.h"
#include "util/clock.h"
#include "util/text.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    QUIET_TRIES = 20,
    QUIET_PAUSE_US = 100,
    GLANCE_TICKS = 2,
    CONFIRM_ROUNDS = 5,
    CONFIRM_PAUSE_MS = 10,
    /* A busy process gets at least 1/BUSY_SHARE of a CPU, even beside ours. */
    BUSY_SHARE = 100,
};

struct suspect {
    int pid, tid;
};

struct suspects {
    int count;
    struct suspect *items;
};

struct census census_take(void)
{
    struct census census = {.taken_ns = clock_now_ns()};

    census.count = procfs_processes(&census.pids);
    census.cpu_ns =
        xcalloc((size_t)(census.count > 0 ? census.count : 0), sizeof(int64_t));
    for (int i = 0; i < census.count; i++)
        census.cpu_ns[i] = procfs_cpu_ns(census.pids[i]);
    return census;
}

void census_free(struct census *census)
{
    free(census->pids);
    free(census->cpu_ns);
    *census = (struct census){0};
}

/* Our ancestors are the launcher's daemons, busy with starting the ranks. */
static bool is_foreign(int pid, is_ours_fn *is_ours, const void *context)
{
    struct task_stat stat;

    return procfs_stat(pid, pid, &stat) == 0 && !stat.is_kernel &&
           !text_starts_with(stat.name, "bindcheck") &&
           !procfs_descends_from(getpid(), pid) &&
           !(is_ours && is_ours(pid, context));
}

static void add_threads(struct suspects *suspects, int pid)
{
    int *tids, count = procfs_threads(pid, &tids);

    for (int i = 0; i < count; i++)
        APPEND(suspects->items, suspects->count,
               ((struct suspect){pid, tids[i]}));
    free(tids);
}

static void keep_running(struct suspects *suspects)
{
    struct task_stat stat;
    int kept = 0;

    for (int i = 0; i < suspects->count; i++) {
        struct suspect suspect = suspects->items[i];

        if (procfs_stat(suspect.pid, suspect.tid, &stat) == 0 &&
            stat.state == 'R')
            suspects->items[kept++] = suspect;
    }
    suspects->count = kept;
}

static void record(struct node *node, struct pool *pool,
                   const struct suspects *suspects)
{
    struct task_stat stat;

    node->nforeign = 0;
    node->foreign = arena_alloc(&pool->arena, (size_t)suspects->count *
                                                  sizeof(*node->foreign));
    for (int i = 0; i < suspects->count; i++) {
        int pid = suspects->items[i].pid;
        const struct mask *cpus = procfs_mask(pool, suspects->items[i].tid);

        if (cpus && procfs_stat(pid, pid, &stat) == 0)
            node->foreign[node->nforeign++] =
                (struct foreign_thread){pid, pool_text(pool, stat.name), cpus};
    }
}

void foreign_observe(struct node *node, struct pool *pool,
                     const struct census *before, is_ours_fn *is_ours,
                     const void *context)
{
    int64_t window = clock_now_ns() - before->taken_ns + 1, outside = 0;
    struct suspects suspects = {0};

    for (int i = 0; i < before->count; i++) {
        int64_t used = procfs_cpu_ns(before->pids[i]) - before->cpu_ns[i];

        if (before->cpu_ns[i] >= 0 && used > window / BUSY_SHARE &&
            is_foreign(before->pids[i], is_ours, context)) {
            outside += used;
            add_threads(&suspects, before->pids[i]);
        }
    }
    keep_running(&suspects);
    for (int i = 0; i < CONFIRM_ROUNDS && suspects.count > 0; i++) {
        clock_sleep_ns(CONFIRM_PAUSE_MS * NS_PER_MS);
        keep_running(&suspects);
    }
    record(node, pool, &suspects);
    if (before->count > 0)
        node->outside_millicpus =
            (int)(1000.0 * (double)outside / (double)window);
    free(suspects.items);
}

/* If at any moment only the caller runs, nothing else keeps running. */
static bool is_quiet(void)
{
    int running, last_pid;

    for (int i = 0; i < QUIET_TRIES; i++) {
        if (procfs_load(&running, &last_pid) < 0)
            return false;
        if (running == 1)
            return true;
        clock_sleep_ns(QUIET_PAUSE_US * NS_PER_US);
    }
    return false;
}

void foreign_glance(struct node *node, struct pool *pool)
{
    if (is_quiet())
        return;

    struct census before = census_take();

    /* Another process's CPU time may move only at a tick. */
    clock_sleep_ns(GLANCE_TICKS * clock_tick_ns());
    foreign_observe(node, pool, &before, NULL, NULL);
    node->outside_millicpus = -1; /* too short a look to quote */
    census_free(&before);
}
