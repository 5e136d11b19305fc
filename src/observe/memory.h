/* Where a process may put its memory. */
#ifndef BINDCHECK_MEMORY_H
#define BINDCHECK_MEMORY_H

#include "model/job.h"

/* Set the setup's memory policy from the start of a numa_maps file. */
int memory_parse_policy(struct setup *setup, struct pool *pool,
                        const char *numa_maps);

/* Set the setup's three memory fields; -1 if the policy stays unknown. */
int memory_observe(struct setup *setup, struct pool *pool, int pid);

#endif
