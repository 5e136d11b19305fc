/* A name that all ranks of one launch agree on without talking, and that no
 * other launch has. */
#ifndef BINDCHECK_JOBKEY_H
#define BINDCHECK_JOBKEY_H

#include "observe/launch.h"

/* 'pid' is the process that the launcher started, or a descendant. The key is a
 * hash, as some of what goes into it is secret. */
uint64_t jobkey_of(const struct launch *launch, const struct env *env, int pid);

#endif
