/* What one process was given, and the node that it is on. */
#ifndef BINDCHECK_PROCESS_H
#define BINDCHECK_PROCESS_H

#include "observe/launch.h"

/* Fill a setup with all but its masks and thread counts, which only the caller
 * can know. What cannot be read is named in its 'unknown'. */
void process_observe(struct setup *setup, struct job *job, int pid,
                     const struct env *env, const struct launch *launch);

/* Add 'what' to a list of things unknown. */
void process_note_unknown(const char **list, struct pool *pool,
                          const char *what);

/* This node's name, and the key that all of its processes agree on. */
const char *host_name(struct pool *pool);
int64_t host_key(void);

/* Fill a node, less its foreign load, and its topology. */
void host_observe(struct node *node, struct topo *topo, struct pool *pool);

#endif
