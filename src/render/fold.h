/* Folding a large job into what a person can take in: nodes that look alike
 * become one, and so do a node's ranks. */
#ifndef BINDCHECK_FOLD_H
#define BINDCHECK_FOLD_H

#include "model/groups.h"
#include "render/strain.h"

/* Nodes with the same machine, masks, threads, devices and flagged ranks. */
struct node_groups fold_nodes(const struct strains *strains);
/* Nodes with the same machine and allocation. */
struct node_groups fold_machines(const struct job *job);

/* Add "2 packages, ..., 16 CPUs", and the allocation if it is less. */
void fold_add_machine(struct buf *out, const struct node *node);

/* The gravest error or warning that names a rank, or any of a node's ranks;
 * else SEVERITY_NONE. */
enum severity rank_alarm(const struct verdict *verdict,
                         const struct rank *rank);
enum severity node_alarm(const struct verdict *verdict,
                         const struct node *node);

/* Some ranks of one node. Zero-initialise it. */
struct rank_set {
    const struct rank *first;
    int count;
    struct ranges ids;
    hwloc_bitmap_t cpus; /* their union */
};

/* Add ranks in their order. */
void rank_set_add(struct rank_set *set, const struct rank *rank);
void rank_set_free(struct rank_set *set);

struct rank_sets {
    int count;
    struct rank_set *items;
};

/* The ranks that differ only in which CPUs of one place they have. With 'merge'
 * false, each rank is a set of its own. */
struct rank_sets fold_ranks(const struct verdict *verdict,
                            const struct node *node, bool merge);
void rank_sets_free(struct rank_sets *sets);

#endif
