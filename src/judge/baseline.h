/* The strictest policy, key by key, that a job's layout meets. */
#ifndef BINDCHECK_BASELINE_H
#define BINDCHECK_BASELINE_H

#include "judge/policy.h"

/* Add it as the text of a policy file. It keeps the settings of 'judged_by',
 * but not its expectations. */
void baseline_format(struct buf *out, const struct job *job,
                     const struct policy *judged_by);

#endif
