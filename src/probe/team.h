/* The team of workers that the application would start. */
#ifndef BINDCHECK_TEAM_H
#define BINDCHECK_TEAM_H

#include "model/job.h"

struct member {
    int tid;
    int cpu;
    struct sched_stats stats; /* if it spun */
};

struct team {
    int count;
    struct member *members; /* the caller first; the caller frees them */
    int default_size;   /* what the runtime would have started, if not asked */
    const char *caveat; /* how it differs from the application's, or NULL */
};

/* Start 'size' workers; the runtime's choice if it is 0; or if it is -1, that
 * choice when an OpenMP variable asks for a team and otherwise 1. They spin for
 * 'spin_ns', and then sleep until the process ends. */
struct team team_start(int size, int64_t spin_ns);

#endif
