/* Shares a set of CPUs out among ranks, along the machine's boundaries. */
#ifndef BINDCHECK_DIVIDE_H
#define BINDCHECK_DIVIDE_H

#include "plan/plan.h"

/* How many threads 'cpus' hold: one a core, or one a CPU if the plan uses
 * SMT. */
int divide_capacity(const struct plan *plan, hwloc_const_bitmap_t cpus);

/* Set plan->cpus for 'ranks', whose threads must be within the capacity. */
void divide_among(struct plan *plan, hwloc_const_bitmap_t cpus,
                  const int *ranks, int count);

#endif
