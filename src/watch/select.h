/* Finding the processes that `ps` is asked about. */
#ifndef BINDCHECK_SELECT_H
#define BINDCHECK_SELECT_H

#include "util/errmsg.h"

/* The caller frees 'pids'. */
struct selection {
    int count;
    int *pids;
};

/* Each adds to a selection, and fails if it finds nothing. */
int select_pid(struct selection *selection, const char *pid,
               struct errmsg *err);
int select_named(struct selection *selection, const char *name,
                 struct errmsg *err);
/* The caller's own processes that carry a launcher's rank. */
int select_ranks(struct selection *selection, struct errmsg *err);

#endif
