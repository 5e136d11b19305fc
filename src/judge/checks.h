/* The function behind each row of the rule table, by the file that holds it. */
#ifndef BINDCHECK_CHECKS_H
#define BINDCHECK_CHECKS_H

struct trial;
typedef void check_fn(struct trial *trial);

/* capacity.c: is there room for the workers? */
check_fn check_oversubscribed, check_smt_sharing, check_foreign_load,
    check_default_team;

/* quota.c */
check_fn check_quota;

/* locality.c: do ranks stay near their memory? */
check_fn check_unbound, check_remote_memory;

/* split.c: do ranks straddle the machine's boundaries? */
check_fn check_split_numa, check_split_cache;

/* balance.c */
check_fn check_imbalance;

/* cores.c: how many cores did ranks get, and of what kind? */
check_fn check_uneven_cpus, check_idle_cores, check_mixed_cores,
    check_isolated_cpus;

/* devices.c */
check_fn check_remote_gpu, check_gpu_sharing, check_remote_nic;

/* runtime.c: what happened to the ranks after the request was made? */
check_fn check_request_mismatch, check_rebound, check_contention,
    check_duplicate_runtime;

/* spread.c: the job across its nodes. */
check_fn check_singleton, check_incomplete, check_uneven_ranks,
    check_nodes_differ, check_idle_nodes, check_hostnames;

/* expect.c */
check_fn check_expectations, check_untested;

#endif
