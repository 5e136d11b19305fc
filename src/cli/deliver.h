/* The end of every command: judge, print, and write the files. */
#ifndef BINDCHECK_DELIVER_H
#define BINDCHECK_DELIVER_H

#include "cli/options.h"

/* Finish a job, judge it, and give the report to stdout (for `run`, stderr) and
 * to each --output. Returns STATUS_PASSED or STATUS_FAILED; or -1, having
 * written whatever could be. */
int deliver_report(struct job *job, const struct policy *policy,
                   const struct options *options, struct errmsg *err);
/* The same for a job that is finished already. */
int deliver_verdict(const struct job *job, const struct policy *policy,
                    const struct options *options, struct errmsg *err);

/* Print 'text' on stdout, and free it. */
int deliver_text(struct buf *text, struct errmsg *err);

/* The exit status for a command's result; prints 'err' if that is -1. */
int deliver_status(int result, const struct errmsg *err);

#endif
