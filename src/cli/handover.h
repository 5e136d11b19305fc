/* What the front end tells the probe, through the environment. */
#ifndef BINDCHECK_HANDOVER_H
#define BINDCHECK_HANDOVER_H

#include "observe/launch.h"

#define HANDOVER_LAUNCH_MASK "BINDCHECK_LAUNCH_MASK"

/* If every rank is on this node and it has no fabric, keep MPI from searching
 * for one. This covers the libraries that act before main(). */
void handover_trim_startup(const struct launch *launch);

/* Did that function find the conditions met? */
bool handover_may_trim(void);
/* Set a variable to that end, and note it for the report. */
void handover_set(const char *name, const char *value);
/* Put all that were set in the job's settings. */
void handover_list_settings(struct job *job);

#endif
