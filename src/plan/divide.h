/* Shares a set of CPUs out among ranks, along the machine's boundaries. */
#ifndef BINDCHECK_DIVIDE_H
#define BINDCHECK_DIVIDE_H

#include "plan/plan.h"

/* How many threads 'cpus' hold: one a core, or one a CPU if the plan uses
 * SMT. */
int divide_capacity(const struct plan *plan, hwloc_const_bitmap_t cpus);

/* How many ranks of one size 'cpus' hold, with none in two domains. */
int divide_count_whole(const struct plan *plan, hwloc_const_bitmap_t cpus,
                       int size);

/* Give a rank as many of the cores that it lacks as are both 'near' and free,
 * and take them out of 'free_cpus'. Returns how many. Not for a plan with
 * SMT. */
int divide_top_up(struct plan *plan, int rank, hwloc_const_bitmap_t near,
                  hwloc_bitmap_t free_cpus);

/* Set plan->cpus for 'ranks', whose threads must be within the capacity. */
void divide_among(struct plan *plan, hwloc_const_bitmap_t cpus,
                  const int *ranks, int count);

#endif
