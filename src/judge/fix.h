/* Fixes in the words of the launcher in use. */
#ifndef BINDCHECK_FIX_H
#define BINDCHECK_FIX_H

#include "judge/replan.h"

/* Add the launch line that `plan` gives for the present node's ranks, with
 * fewer threads if they cannot fit. */
void fix_relaunch(struct buf *out, struct trial *trial);
/* Add that line after other advice, if it gives each rank its GPUs. */
void fix_append_gpu_line(struct buf *out, struct trial *trial);

/* Add the advice to stay off the node's efficiency cores. */
void fix_performance_cores(struct buf *out, const struct trial *trial);

/* Add the option that gives each rank 'cpus' CPUs. */
void fix_cpus_per_rank(struct buf *out, const struct trial *trial, int cpus);
/* Add the option that puts 'ranks' ranks on each node. */
void fix_ranks_per_node(struct buf *out, enum launcher launcher, int ranks);

#endif
