/* Where a node's ranks should go, and how to tell a launcher so. Both the plan
 * command and the fixes of findings come from here. */
#ifndef BINDCHECK_PLAN_H
#define BINDCHECK_PLAN_H

#include "model/job.h"

struct plan_request {
    const struct topo *topo;
    hwloc_const_bitmap_t allowed;
    hwloc_const_bitmap_t last_resort; /* such as isolated CPUs; may be NULL */
    int nranks;
    const int *threads; /* of each rank, from 1 */
    int gpus_per_rank;
    int least_cores; /* for each rank, however few its threads; they must fit */
};

/* It borrows the request's topology and allowed CPUs. */
struct plan {
    struct plan_request request;
    int *threads; /* of each rank */
    int *sizes;   /* the cores that each is due, or with SMT, the CPUs */
    bool uses_smt;
    hwloc_bitmap_t *cpus; /* of each rank */
    hwloc_bitmap_t *gpus; /* of each rank, by position; NULL if none asked */
};

/* Spread the ranks evenly over domains, each within the fewest caches and
 * domains and beside its GPUs, using SMT siblings last. A request that cannot
 * fit fails, with the numbers. End a successful one with plan_free(). */
int plan_make(struct plan *plan, const struct plan_request *request,
              struct errmsg *err);
void plan_free(struct plan *plan);

struct plan_target {
    enum launcher launcher;
    int nodes;
    int total_ranks;
};

/* Add a shell line that wants only the program at its end. */
void plan_add_launch_line(struct buf *out, const struct plan *plan,
                          const struct plan_target *target);
/* Add the variables with which such a line pins a team's threads. */
void plan_add_pinning(struct buf *out, bool uses_smt);
/* Add the options that make `preview` judge the plan. */
void plan_add_preview_options(struct buf *out, const struct plan *plan);

#endif
