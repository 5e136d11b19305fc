#include "config.h"

#include "probe/team.h"

#include "model/limits.h"
#include "observe/procfs.h"
#include "util/clock.h"
#include "util/text.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#else
#include <pthread.h>
#endif

static bool is_set(const char *name)
{
    const char *value = getenv(name);

    return value && *value;
}

static bool wants_binding(void)
{
    return is_set("OMP_PROC_BIND") || is_set("OMP_PLACES") ||
           is_set("GOMP_CPU_AFFINITY") || is_set("KMP_AFFINITY") ||
           is_set("KMP_HW_SUBSET");
}

static void work(struct member *member, bool first, int64_t spin_ns)
{
    if (!first)
        prctl(PR_SET_NAME, "openmp_worker");
    member->tid = procfs_own_tid();
    if (spin_ns > 0) {
        struct sched_stats before = procfs_sched_stats(getpid(), member->tid);

        while (clock_now_ns() - before.wall_ns < spin_ns)
            continue;

        struct sched_stats after = procfs_sched_stats(getpid(), member->tid);

        member->stats = sched_stats_since(&after, &before);
    }
    member->cpu = procfs_own_cpu();
}

#ifdef _OPENMP

static int runtime_choice(void)
{
    return omp_get_max_threads();
}

/* The runtime may start fewer than asked: OMP_THREAD_LIMIT, OMP_DYNAMIC. */
static void run_team(struct team *team, int64_t spin_ns)
{
#pragma omp parallel num_threads(team->count)
    {
        int id = omp_get_thread_num();

#pragma omp single
        team->count = omp_get_num_threads();
        work(&team->members[id], id == 0, spin_ns);
    }
}

#else /* Plain threads stand in, and float in the rank's mask. */

static int runtime_choice(void)
{
    const char *counts = getenv("OMP_NUM_THREADS");
    hwloc_bitmap_t cpus = xbitmap(NULL);
    int size = 0;

    if ((!counts || !text_scan_int(&counts, MAX_THREADS, &size)) &&
        procfs_affinity(0, cpus) == 0)
        size = hwloc_bitmap_weight(cpus);
    hwloc_bitmap_free(cpus);
    return size > 0 ? size : 1;
}

static pthread_barrier_t all_done;
static int64_t shared_spin_ns;

static void *stand_in(void *member)
{
    work(member, false, shared_spin_ns);
    pthread_barrier_wait(&all_done);
    for (;;)
        pause();
    return NULL;
}

static void run_team(struct team *team, int64_t spin_ns)
{
    pthread_t thread;

    shared_spin_ns = spin_ns;
    pthread_barrier_init(&all_done, NULL, (unsigned)team->count);
    for (int i = 1; i < team->count; i++)
        if (pthread_create(&thread, NULL, stand_in, &team->members[i]) != 0)
            exit(EXIT_FAILURE); /* as a runtime does; the caller catches it */
    work(&team->members[0], true, spin_ns);
    pthread_barrier_wait(&all_done);
    if (wants_binding())
        team->caveat =
            "this bindcheck was built without OpenMP, so its threads "
            "ignore the variables that bind them";
}

#endif

struct team team_start(int size, int64_t spin_ns)
{
    struct team team = {.count = size, .default_size = -1};

    if (size <= 0)
        team.count = runtime_choice();
    if (size < 0 && !is_set("OMP_NUM_THREADS") && !wants_binding()) {
        team.default_size = team.count;
        team.count = 1;
    }
    if (team.count > MAX_TEAM)
        exit(EXIT_FAILURE); /* as a runtime does; the caller catches it */
    team.members = xcalloc((size_t)team.count, sizeof(*team.members));
    run_team(&team, spin_ns);
    return team;
}
