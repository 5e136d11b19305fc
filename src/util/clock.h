/* Time, in nanoseconds. */
#ifndef BINDCHECK_CLOCK_H
#define BINDCHECK_CLOCK_H

#include <stdint.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

/* Monotonic. */
int64_t clock_now_ns(void);
/* Since 1970, to compare with files and other nodes. */
int64_t clock_wall_ns(void);
/* Since boot, as /proc counts start times. */
int64_t clock_boot_ns(void);

/* The period of the kernel's timer. */
int64_t clock_tick_ns(void);
/* Sleep for that long, through any signals. */
void clock_sleep_ns(int64_t duration);

#endif
