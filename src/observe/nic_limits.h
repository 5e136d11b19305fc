/* The NICs that communication libraries are told to keep to. */
#ifndef BINDCHECK_NIC_LIMITS_H
#define BINDCHECK_NIC_LIMITS_H

#include "model/pool.h"
#include "observe/env.h"
#include "observe/nics.h"

/* Is any such variable set? If not, the NICs need not be looked for. */
bool nic_limits_are_set(const struct env *env);

/* The positions of the working NICs that some variable allows: which library
 * the program uses is unknown. NULL if that is all of them, or none. */
const struct mask *nic_limits_resolve(struct pool *pool,
                                      const struct nics *nics,
                                      const struct env *env);

#endif
