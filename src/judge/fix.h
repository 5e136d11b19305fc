/* Fixes in the words of the launcher in use. */
#ifndef BINDCHECK_FIX_H
#define BINDCHECK_FIX_H

#include "judge/trial.h"

/* Add the launch line that `plan` gives for the present node's ranks, with
 * fewer threads if they cannot fit. */
void fix_relaunch(struct buf *out, struct trial *trial);

/* Is the node laid out as that line would have it? A fault that is left then is
 * one that the allocation forces. */
bool fix_would_change_nothing(const struct trial *trial);
/* Does that line give each rank its GPUs? */
bool fix_deals_gpus(const struct node *node);
/* If so, add it after other advice. */
void fix_append_gpu_line(struct buf *out, struct trial *trial);

/* Add the option that gives each rank 'cpus' CPUs. */
void fix_cpus_per_rank(struct buf *out, const struct trial *trial, int cpus);
/* Add the option that puts 'ranks' ranks on each node. */
void fix_ranks_per_node(struct buf *out, enum launcher launcher, int ranks);

/* The GPUs that any of the node's ranks may open; the caller frees it. */
hwloc_bitmap_t fix_usable_gpus(const struct node *node);

#endif
