/* The likely causes of findings. Each adds nothing if it knows none. */
#ifndef BINDCHECK_CAUSE_H
#define BINDCHECK_CAUSE_H

#include "judge/trial.h"

/* Why the picked ranks' workers are short of CPUs or cores. */
void cause_of_crowding(struct buf *out, const struct trial *trial);
void cause_of_no_binding(struct buf *out, const struct setup *setup);
void cause_of_rebinding(struct buf *out, const struct setup *setup);

/* Add "NAME=VALUE" for the first of the NULL-ended 'names' that is set, and
 * return whether there was one. */
bool cause_quote(struct buf *out, const struct setup *setup,
                 const char *const *names);

/* Does a variable tell the OpenMP runtime to bind? */
bool cause_is_openmp(const struct setup *setup);

#endif
