/* The part of planning that pairs ranks with GPUs. */
#ifndef BINDCHECK_PLAN_GPUS_H
#define BINDCHECK_PLAN_GPUS_H

#include "plan/plan.h"

int gpus_count_usable(const struct plan_request *request);

/* Share the GPUs out evenly, and place each rank on those of 'cpus' that are
 * local to its own. Returns false if they have no room for that. */
bool gpus_place_ranks_beside(struct plan *plan, hwloc_const_bitmap_t cpus);

/* Give placed ranks that have none yet the least used of their nearest GPUs,
 * then move ranks to nearer or less used ones. */
void gpus_give_nearest(struct plan *plan);

/* Does 'plan' have its GPUs as near, and as little shared, as 'other'? */
bool gpus_are_as_good(const struct plan *plan, const struct plan *other);

#endif
