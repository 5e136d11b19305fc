#include "config.h"

#include "watch/phases.h"

#include "util/clock.h"

#include <stdlib.h>

/* Threads that each want a CPU this much of the time must overlap. */
#define STEADY_DEMAND 0.65
/* Below this, waiting comes from being woken, as for a lock, not from work. */
#define REAL_DEMAND 0.5
#define NOTICEABLE_DEMAND 0.1

enum { LASTING_MS = 600, LASTING_PART = 10 };

/* The part of its time that a thread wanted a CPU. */
static double demand_of(const struct sighting *thread)
{
    const struct sched_stats *stats = &thread->stats;

    if (stats->wall_ns <= 0 || stats->run_ns < 0)
        return 0;

    double run = (double)stats->run_ns / (double)stats->wall_ns;
    double both = run + (stats->wait_ns > 0
                             ? (double)stats->wait_ns / (double)stats->wall_ns
                             : 0);

    return both < REAL_DEMAND ? run : both < 1 ? both : 1;
}

static int by_falling_demand(const void *a, const void *b)
{
    double x = demand_of(*(struct sighting *const *)a),
           y = demand_of(*(struct sighting *const *)b);

    return (x < y) - (x > y);
}

/* Four threads that take turns are one worker: the busiest stands for them. */
int phases_choose_workers(struct sighting *threads, int count)
{
    struct sighting **order = xcalloc((size_t)count, sizeof(struct sighting *));
    double total = 0;
    int steady = 0;

    for (int i = 0; i < count; i++) {
        order[i] = &threads[i];
        total += demand_of(&threads[i]);
        steady += demand_of(&threads[i]) >= STEADY_DEMAND;
    }

    int workers = (int)(total + 0.5) > steady ? (int)(total + 0.5) : steady;

    qsort(order, (size_t)count, sizeof(struct sighting *), by_falling_demand);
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
            !threads[i].moved || demand_of(&threads[i]) < NOTICEABLE_DEMAND;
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
