/* Nodes that are alike in some respect, so that the work is done, or shown,
 * once for all of them. */
#ifndef BINDCHECK_GROUPS_H
#define BINDCHECK_GROUPS_H

#include "model/job.h"

struct node_group {
    int count;
    const struct node **nodes; /* in job order; the first stands for all */
};

struct node_groups {
    int count;
    struct node_group *items; /* in the order of their first nodes */
};

/* Add to 'key' whatever must be equal in a group. */
typedef void node_key_fn(struct buf *key, const struct node *node,
                         const void *context);

/* Add a number, or a pointer into the job's pool, to a key. */
#define KEY_ADD(key, value) node_key_add((key), (uintptr_t)(value))
void node_key_add(struct buf *key, uintptr_t value);

/* The caller ends the result with node_groups_free(). */
struct node_groups node_groups_make(const struct job *job, node_key_fn *add_key,
                                    const void *context);
void node_groups_free(struct node_groups *groups);

/* Add the group's host list, unescaped; 'most' is as for hostlist_format(). */
void node_group_hosts(struct buf *out, const struct node_group *group,
                      int most);

#endif
