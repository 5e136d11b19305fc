/* A plan's masks and counts, spelled for command lines. */
#ifndef BINDCHECK_SPELL_H
#define BINDCHECK_SPELL_H

#include "plan/plan.h"

/* Adds one rank's share. */
typedef void spell_fn(struct buf *out, const struct plan *plan, int rank);

spell_fn spell_cpu_list; /* 0-3,8 */
spell_fn spell_cpu_sum;  /* 0+1+8, as Hydra has it */
spell_fn spell_cpu_hex;  /* 0x10f */
spell_fn spell_threads;
spell_fn spell_gpus; /* runtime indexes: 4,5 */

void spell_each(struct buf *out, const struct plan *plan, spell_fn *spell,
                const char *separator);

/* The threads of each rank, or its size; 0 if ranks differ. */
int plan_common_threads(const struct plan *plan);
int plan_common_size(const struct plan *plan);
/* The whole cores that a launcher may give each rank for the same effect, or
 * 0. */
int plan_common_cores(const struct plan *plan);

/* Has each hardware thread of an SMT node a rank? They are in logical order. */
bool plan_has_rank_on_each_cpu(const struct plan *plan);

/* Is the plan what a launcher does when it puts equally many ranks in each
 * object of a level (LEVEL_COUNT for the node), on its first cores in order? */
bool plan_is_regular(const struct plan *plan, enum level level);

#endif
