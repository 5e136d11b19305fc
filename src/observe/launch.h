/* Which launcher started a process, and as which rank. */
#ifndef BINDCHECK_LAUNCH_H
#define BINDCHECK_LAUNCH_H

#include "model/job.h"
#include "observe/env.h"

/* Numbers are -1 where the launcher does not tell. With no launcher, a process
 * is rank 0 of 1. */
struct launch {
    enum launcher launcher;
    int rank;
    int size;
    int local_rank;
    int local_size;
};

/* The innermost launcher of process 'pid', whose environment is 'env'. */
struct launch launch_detect(const struct env *env, int pid);
/* The same for the calling process. */
struct launch launch_of_self(void);

/* The nearest ancestor of 'pid' that is not part of its rank, but started it:
 * the launcher's daemon on this node. Returns -1 if there is none to see. */
int launch_daemon(const struct launch *launch, const struct env *env, int pid);

#endif
