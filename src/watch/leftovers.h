/* Finding the records that a job left, for `report`. */
#ifndef BINDCHECK_LEFTOVERS_H
#define BINDCHECK_LEFTOVERS_H

#include "watch/merge.h"

/* Add those at 'path': the job's own directory, or the one that holds it. */
int leftovers_add(struct merge *merge, const char *path, struct errmsg *err);

/* Do two such paths hold records of one job? */
bool leftovers_of_one_job(const char *path, const char *other);

#endif
