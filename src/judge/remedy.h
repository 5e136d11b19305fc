#ifndef BINDCHECK_JUDGE_REMEDY_H
#define BINDCHECK_JUDGE_REMEDY_H

#include "judge/expectation.h"
#include "judge/trial.h"

/* How to meet an expectation, in the words of the launcher in use. These are
 * the 'remedy' column of the table of keys. Each adds nothing where it knows no
 * such words. */

typedef void remedy_fn(struct buf *out, const struct expectation *wanted,
                       struct trial *trial);

remedy_fn remedy_ranks_per_node, remedy_threads, remedy_thread_cpus,
    remedy_binding, remedy_confinement, remedy_sharing, remedy_thread_sharing,
    remedy_thread_binding, remedy_mapping, remedy_masks, remedy_memory;

#endif
