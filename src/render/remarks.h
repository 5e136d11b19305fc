/* What a reader should know beside the findings: what was measured, and what
 * could not be seen. */
#ifndef BINDCHECK_REMARKS_H
#define BINDCHECK_REMARKS_H

#include "model/job.h"

/* Receives a word such as "unknown", and a sentence, unescaped. */
typedef void remark_fn(const char *label, const char *text, void *context);

void remarks_on_gaps(const struct job *job, remark_fn *take, void *context);
/* The sums for the job, and for each node if there are few or 'all' is set. */
void remarks_on_scheduling(const struct job *job, bool all, remark_fn *take,
                           void *context);

#endif
