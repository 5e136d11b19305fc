/* Reads a saved JSON report, a record at a time. */
#ifndef BINDCHECK_REPORT_READ_H
#define BINDCHECK_REPORT_READ_H

#include "model/job.h"

/* Add the report's contents to an empty job, which is left to be finished, and
 * the policy that it was judged by, as the text of a policy file, to 'policy'.
 * Saved findings are passed over: they are to be judged afresh. Errors name the
 * file as 'name', and the line. */
int report_read(struct job *job, struct buf *policy, FILE *file,
                const char *name, struct errmsg *err);

#endif
