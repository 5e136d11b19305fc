/* Can every thread have a place of its own, a CPU or a core, within its mask?
 * A maximum matching answers that exactly, and tells who is short. */
#ifndef BINDCHECK_CROWD_H
#define BINDCHECK_CROWD_H

#include "model/topo.h"

/* Zero-initialise it, add threads, match once, ask, and free it. */
struct crowd {
    struct dict masks;
    int count;
    struct demand *demands;
    /* Set by crowd_match(): the threads that some maximum matching leaves out,
     * and the union of their masks. */
    int64_t short_threads;
    hwloc_bitmap_t short_cpus;
};

void crowd_add(struct crowd *crowd, const struct mask *cpus, int threads);

/* Match threads to CPUs (LEVEL_HWTHREAD) or to a larger level's objects. If
 * 'only' is not NULL, other CPUs do not count. Returns whether all fit. */
bool crowd_match(struct crowd *crowd, const struct topo *topo, enum level level,
                 hwloc_const_bitmap_t only);

/* Does some maximum matching leave out a thread with this mask? */
bool crowd_is_short(const struct crowd *crowd, const struct mask *cpus);

void crowd_free(struct crowd *crowd);

#endif
