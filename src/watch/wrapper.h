/* The application's parent. It does as little as it can, so that nothing can go
 * wrong in it: all watching and reporting happens in a second child, the
 * monitor, which may crash or hang without harm. */
#ifndef BINDCHECK_WRAPPER_H
#define BINDCHECK_WRAPPER_H

#include "observe/launch.h"

#include <stdint.h>

#define MONITOR_NAME "binding-monitor"

/* The monitor's end of its link to the wrapper. */
struct ward {
    int wrapper, child; /* PIDs */
    int link;
};

/* Runs in the monitor. Returns the status that replaces an application's 0. */
typedef int monitor_fn(const struct ward *ward, void *context);

struct wrapper_plan {
    char *const *argv;
    const struct launch *launch;
    int64_t patience_ns; /* for the monitor, once the application has ended */
    /* Replaces an application's 0 if the monitor fails. */
    int status_unreported;
    monitor_fn *monitor;
    void *context;
};

/* Run the program, and return the status to exit with; or die of the signal
 * that killed it. Returns -1, with errno set, if it could not be started. */
int wrapper_run(const struct wrapper_plan *plan);

enum ward_news { WARD_RUNS, WARD_SUCCEEDED, WARD_FAILED, WARD_KILLED };

/* In the monitor: wait for the application to end, at most for 'timeout_ns'. */
enum ward_news ward_wait(const struct ward *ward, int64_t timeout_ns);
/* In the monitor: have the wrapper exit with 'status', however the application
 * now ends. */
void ward_overrule(const struct ward *ward, int status);

#endif
