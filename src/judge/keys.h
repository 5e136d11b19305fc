/* The functions behind the table of keys. */
#ifndef BINDCHECK_KEYS_H
#define BINDCHECK_KEYS_H

#include "judge/expectation.h"

typedef struct range measure_fn(const struct inquiry *inquiry,
                                const struct rank *rank);
typedef void test_fn(struct inquiry *inquiry);

/* key_counts.c */
measure_fn count_ranks, count_nodes, count_hosts, count_local_ranks,
    count_workers, count_cpus, count_cores, count_worker_cpus, count_core_cpus,
    count_gpus;
test_fn test_count;

/* key_places.c */
test_fn test_within, test_bind, test_thread_bind, test_exclusive,
    test_thread_exclusive, test_cover, test_map, test_cpus, test_memory;

/* Mark one rank, or all, as failing. They return where to say what was found,
 * or NULL if an earlier rank has said it. */
struct buf *inquiry_fail(struct inquiry *inquiry, int position);
struct buf *inquiry_fail_all(struct inquiry *inquiry);

#endif
