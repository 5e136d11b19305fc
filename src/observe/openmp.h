/* The OpenMP runtimes that a process has loaded. */
#ifndef BINDCHECK_OPENMP_H
#define BINDCHECK_OPENMP_H

#include "model/pool.h"

/* From the text of a maps file: "libgomp.so.1 and libomp.so.5" if it has
 * several runtimes, and otherwise NULL. */
const char *openmp_find_duplicates(struct pool *pool, const char *maps);

#endif
