/* Gives GPUs to ranks that have their CPUs. */
#ifndef BINDCHECK_PLAN_GPUS_H
#define BINDCHECK_PLAN_GPUS_H

#include "plan/plan.h"

bool gpus_is_usable(const struct plan_request *request, int gpu);
int gpus_count_usable(const struct plan_request *request);

/* Give placed ranks that have none yet the least used of their nearest GPUs,
 * then move ranks to nearer or less used ones. */
void gpus_give_nearest(struct plan *plan);

/* Does 'plan' have its GPUs as near, and as little shared, as 'other'? */
bool gpus_are_as_good(const struct plan *plan, const struct plan *other);

#endif
