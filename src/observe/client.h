/* A process as a client of device drivers: which device files it may open, and
 * which it holds. Nothing here opens a device. */
#ifndef BINDCHECK_CLIENT_H
#define BINDCHECK_CLIENT_H

#include "observe/env.h"
#include "util/arena.h"

#include <stdbool.h>

struct held_device {
    const char *file; /* "/dev/nvidia0" */
    int fd;
};

struct client {
    int pid;
    const struct env *env;
    struct arena *arena; /* for whatever is read about it */
    const char *root;    /* put before a path to get the file that it sees */
    bool has_our_rights; /* if not, client_may_open() tells nothing */
    /* Of an application only. */
    const char *maps; /* "" if unknown */
    int nheld;
    struct held_device *held;
};

/* It borrows 'env', and lives in 'arena'. */
struct client client_of_process(struct arena *arena, int pid,
                                const struct env *env, bool application);

bool client_may_open(const struct client *client, const char *file);
/* Does it have a file open that matches this shell pattern? */
bool client_holds(const struct client *client, const char *pattern);

#endif
