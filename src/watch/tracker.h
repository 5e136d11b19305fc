/* Watches running processes, and sorts them into ranks. */
#ifndef BINDCHECK_TRACKER_H
#define BINDCHECK_TRACKER_H

#include "observe/launch.h"

struct tracker;

/* For `run`: watch the descendants of 'wrapper', which started 'program' as
 * process 'child'. The caller has the wrapper's mask and environment. */
struct tracker *tracker_of_wrapper(int wrapper, int child, const char *program,
                                   const struct launch *launch);
/* For `ps`: watch these processes and their descendants. */
struct tracker *tracker_of_processes(const int *pids, int count);
void tracker_destroy(struct tracker *tracker);

/* Look at every thread. A 'thorough' look also renews names, counts and setups.
 * Unless it is 'evidence', the time since the last look is passed over. */
void tracker_look(struct tracker *tracker, bool thorough, bool evidence);

/* Add a record for each rank. Returns how many ranks their launcher started: in
 * all, or for `ps` on this node; or -1 if it does not say. */
int tracker_add_records(struct buf *records, const struct tracker *tracker);

bool tracker_has(const struct tracker *tracker, int pid);
/* Has any rank been watched for long enough to judge? */
bool tracker_has_evidence(const struct tracker *tracker);
bool tracker_is_empty(const struct tracker *tracker);
void tracker_signal(const struct tracker *tracker, int signal_number);

#endif
