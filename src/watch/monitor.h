/* Watches the application beside its wrapper, keeps this rank's record up to
 * date, and on rank 0 gives the report. */
#ifndef BINDCHECK_MONITOR_H
#define BINDCHECK_MONITOR_H

#include "judge/policy.h"
#include "watch/wrapper.h"

struct monitor_plan {
    const char *program;
    const struct launch *launch;
    const struct policy *policy;
    const char *dir;     /* or NULL */
    int64_t after_ns;    /* when to give the verdict; 0 for at the end */
    int64_t patience_ns; /* for other ranks */
    /* Returns 0 or 1, as the job passes or fails, or -1. */
    int (*report)(struct job *job, const void *context, struct errmsg *err);
    const void *context;
};

/* Its context is a struct monitor_plan. */
monitor_fn monitor_run;

/* The status for a job that could not be checked: 0 unless the policy has the
 * verdict decide. */
int monitor_status_unchecked(const struct policy *policy);

#endif
