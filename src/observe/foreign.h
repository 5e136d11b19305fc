/* The load that other programs put on this node. */
#ifndef BINDCHECK_FOREIGN_H
#define BINDCHECK_FOREIGN_H

#include "model/job.h"

/* Tells the job's own processes from the rest. It is asked only about those
 * that use CPU time, and never about bindcheck or the caller's ancestors. */
typedef bool is_ours_fn(int pid, const void *context);

/* The CPU time of every process at one moment. */
struct census {
    int64_t taken_ns;
    int count;
    int *pids;
    int64_t *cpu_ns;
};

struct census census_take(void);
void census_free(struct census *census);

/* Set the node's foreign threads, and the outside load since 'before'. Where
 * other programs were busy, this watches them for a twentieth of a second.
 * 'is_ours' may be NULL. */
void foreign_observe(struct node *node, struct pool *pool,
                     const struct census *before, is_ours_fn *is_ours,
                     const void *context);

/* Set the node's foreign threads as quickly as can be. On a quiet node, that
 * takes no time. */
void foreign_glance(struct node *node, struct pool *pool);

#endif
