/* The CPU limits that cgroups, v1 or v2, put on a process. */
#ifndef BINDCHECK_CGROUP_H
#define BINDCHECK_CGROUP_H

#include "model/job.h"

/* Set the setup's cpuset and quotas, given the texts of /proc/PID/cgroup and
 * /proc/self/mountinfo. Returns -1 if a cpuset may apply but cannot be read. */
int cgroup_read(struct setup *setup, struct pool *pool, const char *membership,
                const char *mounts);

#endif
