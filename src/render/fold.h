/* Folding a large job into what a person can take in: nodes that look alike
 * become one, and so do a node's ranks. */
#ifndef BINDCHECK_FOLD_H
#define BINDCHECK_FOLD_H

#include "judge/verdict.h"
#include "model/groups.h"

/* Nodes with the same machine, masks, threads, devices and flagged ranks. */
struct node_groups fold_nodes(const struct verdict *verdict);
/* Nodes with the same machine and allocation. */
struct node_groups fold_machines(const struct job *job);

/* Add "2 packages, ..., 16 CPUs", and the allocation if it is less. */
void fold_add_machine(struct buf *out, const struct node *node);

/* Does an error or a warning name any of the node's ranks? */
bool node_is_flagged(const struct verdict *verdict, const struct node *node);

/* Ranks of one node that differ only in which CPUs of one place they have. */
struct rank_set {
    const struct rank *first;
    int count;
    struct ranges ids;
    hwloc_bitmap_t cpus; /* their union */
};

struct rank_sets {
    int count;
    struct rank_set *items;
};

/* With 'merge' false, each rank is a set of its own. */
struct rank_sets fold_ranks(const struct verdict *verdict,
                            const struct node *node, bool merge);
void rank_sets_free(struct rank_sets *sets);

#endif
