/* What a rank's threads did over time, reduced to the phase worth judging.
 *
 * Between two looks, the workers are as many threads as kept running or waiting
 * for a CPU at once. Intervals with the same workers' masks make up a phase.
 * The one that is judged is the busiest that lasted, so that neither start-up
 * nor a long serial stretch decides the verdict. */
#ifndef BINDCHECK_PHASES_H
#define BINDCHECK_PHASES_H

#include "watch/sampler.h"

struct phase {
    uint64_t key;
    int nworkers;
    int looks;
    int64_t duration_ns;
    int nthreads;
    struct sighting *threads; /* as last seen, with their times in this phase */
};

/* Memory stays flat however long the program runs. */
enum { MOST_PHASES = 16 };

/* Zero-initialise it. */
struct phases {
    int count;
    struct phase items[MOST_PHASES];
    int64_t watched_ns;
};

/* Give each thread its role. Returns how many are workers. */
int phases_choose_workers(struct sighting *threads, int count);

/* Add an interval, taking over 'threads', an array from the heap. */
void phases_add(struct phases *phases, struct sighting *threads, int count,
                int64_t interval_ns);

/* The phase to judge, or NULL if there was none. */
const struct phase *phases_choose(const struct phases *phases,
                                  const struct mask *launch);

void phases_free(struct phases *phases);

#endif
