/* One process's threads, from one look to the next. */
#ifndef BINDCHECK_SAMPLER_H
#define BINDCHECK_SAMPLER_H

#include "observe/procfs.h"

/* A name is kept in place, not in a pool: a program may make up names without
 * end. */
struct sighting {
    int pid, tid;
    char name[16];
    int cpu;
    const struct mask *cpus;
    bool moved; /* its mask changed since the last look */
    enum role role;
    /* Times since the last look, or since it started; counts since it started
     * or was first seen. */
    struct sched_stats stats;
};

struct sampled_thread {
    struct sighting seen;
    struct sched_stats totals, baseline;
};

/* Set 'pid' and 'from_now', and zero the rest. */
struct sampler {
    int pid;
    bool from_now; /* its past does not count: it ran before we came */
    int count;
    struct sampled_thread *threads;
};

/* Look again, keeping masks in 'pool'. Only a 'thorough' one renews the names,
 * CPUs and counts of threads that are known. Fails if the process is gone. */
int sampler_look(struct sampler *sampler, struct pool *pool, bool thorough);
void sampler_free(struct sampler *sampler);

#endif
