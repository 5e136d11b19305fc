/* The environment of this process or another. */
#ifndef BINDCHECK_ENV_H
#define BINDCHECK_ENV_H

#include "util/buf.h"

struct env {
    struct buf block; /* NAME=VALUE strings, each with its NUL byte */
};

/* Both results end with env_free(). */
struct env env_of_self(void);
/* What the process was started with. On failure, 'env' is empty. */
int env_of_process(struct env *env, int pid);
void env_free(struct env *env);

/* NULL if 'name' is unset, or is itself NULL. */
const char *env_get(const struct env *env, const char *name);
/* -1 unless the variable is a whole number from 0. */
int env_int(const struct env *env, const char *name);

#endif
