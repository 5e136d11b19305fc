/* How the ranks of a job get their records to rank 0 without MPI.
 *
 * Each rank keeps its latest record in its node's spool, in local memory.
 * Whichever is the last to renew its record publishes the spool, as one file,
 * in the job's directory. No rank leads, so any may finish or die first. */
#ifndef BINDCHECK_EXCHANGE_H
#define BINDCHECK_EXCHANGE_H

#include "judge/policy.h"
#include "observe/launch.h"
#include "watch/merge.h"

struct exchange;

/* 'pid' is the process that the launcher started, and 'dir' (NULL for the
 * working directory) is where the job's directory goes. This fails only if
 * there is no local place for a spool. */
struct exchange *exchange_join(const struct launch *launch,
                               const struct env *env, int pid, const char *dir,
                               struct errmsg *err);
/* For a rank but 0, once its record is final. If a script started it, and so
 * may start another under the same key, wait until rank 0 has taken this
 * one. */
void exchange_linger(const struct exchange *exchange, int64_t patience_ns);
/* The last rank to leave a node removes its spool, if that was published. */
void exchange_leave(struct exchange *exchange);

/* True for one rank of each node, which then posts the node's records. */
bool exchange_speaks_for_node(const struct exchange *exchange);
void exchange_post_node(struct exchange *exchange, struct buf *records);
void exchange_post(struct exchange *exchange, struct buf *records,
                   const struct policy *policy, int flags);

/* Wait until every rank's record is final, or for 'patience_ns', and fill an
 * empty job with the latest. */
int exchange_collect(struct exchange *exchange, struct job *job,
                     int64_t patience_ns, struct errmsg *err);
/* Did that find a rank missing, or one that was killed? */
bool exchange_saw_trouble(const struct exchange *exchange);

/* Where `report` will find the records. */
const char *exchange_path(const struct exchange *exchange);
/* Why the job's directory cannot be used, or NULL. */
const char *exchange_fault(const struct exchange *exchange);

/* Remove the job's directory and this node's spool. */
void exchange_remove(struct exchange *exchange);
/* Has some rank done that? */
bool exchange_is_over(const struct exchange *exchange);

/* Ask all ranks to end the job with status 1 or 2. True for the first to
 * ask. */
bool exchange_call_stop(struct exchange *exchange, int status);
/* The status that some rank has asked for, or 0. */
int exchange_stop_status(const struct exchange *exchange);

#endif
