/* The remedy for a rank that is made of the scraps of many domains. */
#ifndef BINDCHECK_RUNS_H
#define BINDCHECK_RUNS_H

#include "plan/plan.h"

/* Keeping most ranks whole can scatter the last, and the slowest rank sets a
 * job's pace. If one of 'ranks' touches two domains or packages more than it
 * needs, and laying them end to end over 'cpus' does better, do that. Not for a
 * plan with SMT. */
void runs_replace_scattered(struct plan *plan, hwloc_const_bitmap_t cpus,
                            const int *ranks, int count);

#endif
