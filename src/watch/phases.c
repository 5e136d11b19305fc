#include "config.h"

#include "watch/phases.h"

#include "util/clock.h"

#include <math.h>
#include <stdlib.h>

/* Threads that each want a CPU this much of the time must overlap. */
#define STEADY_DEMAND 0.65
/* Below this, waiting comes from being woken, as for a lock, not from work. */
#define REAL_DEMAND 0.5
#define SLEEPLESS 0.9
#define NOTICEABLE_DEMAND 0.1

enum { LASTING_MS = 600, LASTING_PART = 10 };

static double part_of_wall(const struct sighting *thread, int64_t ns)
{
    return thread->stats.wall_ns > 0 && ns > 0
               ? (double)ns / (double)thread->stats.wall_ns
               : 0;
}

/* The part of its time that a thread ran or was ready to. */
static double readiness_of(const struct sighting *thread)
{
    return part_of_wall(thread, thread->stats.run_ns) +
           part_of_wall(thread, thread->stats.wait_ns);
}

/* How much of the CPUs that they could have used the threads got. */
static double share_obtained(const struct sighting *threads, int count)
{
    double run = 0, ready = 0;
    int cpus = 1;

    for (int i = 0; i < count; i++) {
        run += part_of_wall(&threads[i], threads[i].stats.run_ns);
        ready += readiness_of(&threads[i]);
        cpus = threads[i].cpus->count > cpus ? threads[i].cpus->count : cpus;
    }
    return ready > 0 ? fmin(1, run / fmin(ready, cpus)) : 1;
}

/* The part of its time that a thread wanted a CPU for work. One that also
 * sleeps waits behind other programs each time that it is woken, so only the
 * rank's own 'share' of its waiting counts. */
static double demand_of(const struct sighting *thread, double share)
{
    double run = part_of_wall(thread, thread->stats.run_ns);
    double both = run + share * part_of_wall(thread, thread->stats.wait_ns);

    if (readiness_of(thread) >= SLEEPLESS)
        return fmin(1, readiness_of(thread));
    return both < REAL_DEMAND ? run : both;
}

static int by_falling_readiness(const void *a, const void *b)
{
    double x = readiness_of(*(struct sighting *const *)a),
           y = readiness_of(*(struct sighting *const *)b);

    return (x < y) - (x > y);
}

/* Four threads that take turns are one worker: the busiest stands for them. */
int phases_choose_workers(struct sighting *threads, int count)
{
    struct sighting **order = xcalloc((size_t)count, sizeof(struct sighting *));
    double share = share_obtained(threads, count), total = 0, ready = 0;
    int steady = 0;

    for (int i = 0; i < count; i++) {
        order[i] = &threads[i];
        total += demand_of(&threads[i], share);
        ready += readiness_of(&threads[i]);
        steady += demand_of(&threads[i], share) >= STEADY_DEMAND;
    }

    int workers = (int)fmax(fmax(round(total), steady), ready >= REAL_DEMAND);

    qsort(order, (size_t)count, sizeof(struct sighting *),
          by_falling_readiness);
    for (int i = 0; i < count; i++)
        order[i]->role = i < workers ? ROLE_WORKER : ROLE_HELPER;
    free(order);
    return workers;
}

static struct phase *find_or_make(struct phases *phases, uint64_t key)
{
    struct phase *shortest = phases->items;

    for (struct phase *phase = shortest; phase < phases->items + phases->count;
         phase++) {
        if (phase->key == key)
            return phase;
        shortest =
            phase->duration_ns < shortest->duration_ns ? phase : shortest;
    }
    if (phases->count < MOST_PHASES)
        shortest = &phases->items[phases->count++];
    free(shortest->threads);
    *shortest = (struct phase){.key = key};
    return shortest;
}

static void carry_times(struct sighting *threads, int count,
                        const struct phase *phase)
{
    struct dict earlier = {0};

    for (int i = 0; i < phase->nthreads; i++)
        dict_put(&earlier, &phase->threads[i].tid, sizeof(int))->value =
            &phase->threads[i].stats;
    for (int i = 0; i < count; i++) {
        const struct dict_entry *entry =
            dict_get(&earlier, &threads[i].tid, sizeof(int));
        const struct sched_stats *before = entry ? entry->value : NULL;
        struct sched_stats *stats = &threads[i].stats;

        if (!before || stats->run_ns < 0 || before->run_ns < 0)
            continue;
        stats->wall_ns += before->wall_ns;
        stats->run_ns += before->run_ns;
        stats->wait_ns +=
            stats->wait_ns < 0 || before->wait_ns < 0 ? 0 : before->wait_ns;
    }
    dict_free(&earlier);
}

void phases_add(struct phases *phases, struct sighting *threads, int count,
                int64_t interval_ns)
{
    int workers = phases_choose_workers(threads, count);
    bool steady = true;
    uint64_t key = 0;

    for (int i = 0; i < count; i++) {
        if (threads[i].role == ROLE_WORKER)
            key += dict_hash(&threads[i].cpus, sizeof(const void *));
        /* MPI_Init and hwloc visit every CPU, and we may have caught them at
         * it. */
        steady &=
            !threads[i].moved || demand_of(&threads[i], 1) < NOTICEABLE_DEMAND;
    }
    if (!steady) {
        free(threads);
        return;
    }

    struct phase *phase = find_or_make(phases, key);

    carry_times(threads, count, phase);
    free(phase->threads);
    phase->threads = threads;
    phase->nthreads = count;
    phase->nworkers = workers;
    phase->looks++;
    phase->duration_ns += interval_ns;
    phases->watched_ns += interval_ns;
}

static bool has_lasted(const struct phases *phases, const struct phase *phase)
{
    return phase->looks >= 2 &&
           phase->duration_ns >= phases->watched_ns / LASTING_PART &&
           (phase->duration_ns >= LASTING_MS * NS_PER_MS ||
            2 * phase->duration_ns > phases->watched_ns);
}

static bool left_launch_mask(const struct phase *phase,
                             const struct mask *launch)
{
    for (int i = 0; i < phase->nthreads; i++)
        if (phase->threads[i].role == ROLE_WORKER &&
            phase->threads[i].cpus != launch)
            return true;
    return false;
}

static bool tells_more(const struct phases *phases, const struct phase *a,
                       const struct phase *b, const struct mask *launch)
{
    if (has_lasted(phases, a) != has_lasted(phases, b))
        return has_lasted(phases, a);
    if (has_lasted(phases, a) && a->nworkers != b->nworkers)
        return a->nworkers > b->nworkers;
    if (has_lasted(phases, a) &&
        left_launch_mask(a, launch) != left_launch_mask(b, launch))
        return left_launch_mask(a, launch);
    /* If nothing lasted, believe the least. */
    return a->duration_ns != b->duration_ns ? a->duration_ns > b->duration_ns
                                            : a->nworkers < b->nworkers;
}

const struct phase *phases_choose(const struct phases *phases,
                                  const struct mask *launch)
{
    const struct phase *best = NULL;
    int looks = 0;

    for (const struct phase *phase = phases->items;
         phase < phases->items + phases->count; phase++) {
        looks += phase->looks;
        if (!best || tells_more(phases, phase, best, launch))
            best = phase;
    }
    return looks >= 2 ? best : NULL;
}

void phases_free(struct phases *phases)
{
    for (int i = 0; i < phases->count; i++)
        free(phases->items[i].threads);
    *phases = (struct phases){0};
}
