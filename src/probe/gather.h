/* The probe's conversation. Rank 0 asks every rank for its record, then one
 * rank of each node for the node's, then one rank for each topology that it has
 * not seen, and finally lets all go. */
#ifndef BINDCHECK_GATHER_H
#define BINDCHECK_GATHER_H

#include "probe/self.h"
#include "probe/world.h"

/* Play this rank's part to the end of MPI, and return its exit status. */
int gather_run(const struct world *world, struct self *self);

#endif
