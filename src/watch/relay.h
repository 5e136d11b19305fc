/* Makes each signal reach the application exactly once.
 *
 * A launcher, a terminal or `kill -PGID` signals the application directly as
 * well as its wrapper, and passing that on would double it. The monitor sits in
 * the same process group and cgroup, so what it gets too was such a
 * broadcast. */
#ifndef BINDCHECK_RELAY_H
#define BINDCHECK_RELAY_H

#include "observe/launch.h"

#include <signal.h>

/* Zero it and set 'child', which becomes -1 when that has ended. */
struct relay {
    int child;
    int broadcaster; /* the launcher's daemon, if it signals every process */
    bool by_group;   /* broadcasts miss a child that leaves the group */
    int64_t received_ns[NSIG]; /* 0 unless it is waiting to be passed on */
    int64_t witnessed_ns[NSIG];
};

/* All signals but those of job control, which must stop the wrapper too. */
sigset_t relay_signals(void);

void relay_init(struct relay *relay, const struct launch *launch);
void relay_received(struct relay *relay, int signal_number, int sender);
void relay_witnessed(struct relay *relay, int signal_number);

/* Pass on those that the monitor has had time to witness, and did not. Returns
 * in how many milliseconds to call again, or -1. */
int relay_pass_on(struct relay *relay);

#endif
