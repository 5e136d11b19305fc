/* Places ranks by where their GPUs hang. */
#ifndef BINDCHECK_BESIDE_H
#define BINDCHECK_BESIDE_H

#include "plan/plan.h"

/* Share the GPUs out evenly, and place each rank on those of 'cpus' that are
 * local to its own. Returns false if they have no room for that, or it would
 * gain nothing. */
bool beside_place_ranks(struct plan *plan, hwloc_const_bitmap_t cpus);

#endif
