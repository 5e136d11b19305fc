/* What `plan` would do with the ranks of the node that a trial has entered. */
#ifndef BINDCHECK_REPLAN_H
#define BINDCHECK_REPLAN_H

#include "judge/trial.h"

/* The cores that each rank was given and should keep, whatever its threads; 0
 * if the launch shows no such wish, or the node cannot grant it. */
int replan_width(const struct trial *trial);
/* Each rank's threads at that width, which the caller frees. Teams that cannot
 * fit 'cpus' are cut down to a core for each thread. */
int *replan_threads(const struct trial *trial, hwloc_const_bitmap_t cpus,
                    int width);
/* 0 if the plan leaves GPUs alone. */
int replan_gpus_per_rank(const struct node *node);

/* The plan, which the trial keeps, or NULL if the ranks cannot fit. */
const struct plan *replan_get(struct trial *trial);

/* Cores that the ranks leave alone may be reserved. Make a plan without them,
 * for the caller to free, if that splits no rank and is as good for the GPUs.
 */
bool replan_on_held_cores(struct plan *plan, struct trial *trial);

/* Is the node laid out as planned? A fault that is left then is one that the
 * allocation forces. */
bool replan_changes_nothing(struct trial *trial);

#endif
