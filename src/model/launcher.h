/* The launchers that bindcheck knows, and the variables that they set. */
#ifndef BINDCHECK_LAUNCHER_H
#define BINDCHECK_LAUNCHER_H

#include "model/job.h"

/* A variable's name is NULL where the launcher sets none. */
struct launcher_facts {
    enum launcher launcher;
    const char *marker; /* set by this launcher, and by none in a later row */
    const char *rank;
    const char *size;
    const char *local_rank;
    const char *local_size;
};

/* Where launchers nest and nothing else tells, earlier rows are the inner. */
extern const struct launcher_facts launchers[];
extern const int launcher_count;

/* A launcher's first row, or NULL for LAUNCHER_NONE. */
const struct launcher_facts *launcher_find(enum launcher launcher);
bool launcher_is_openmpi(enum launcher launcher);

#endif
