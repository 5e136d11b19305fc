/* What a launcher's and a scheduler's variables say was granted and
 * promised. */
#ifndef BINDCHECK_TERMS_H
#define BINDCHECK_TERMS_H

#include "observe/launch.h"

/* Set the setup's launcher and program, and what was granted and promised. */
void terms_of_rank(struct setup *setup, struct pool *pool,
                   const struct launch *launch, const struct env *env);

/* Set the job's id and the number of nodes that it was granted. */
void terms_of_job(struct job *job, const struct launch *launch,
                  const struct env *env);

#endif
