#include "config.h"

#include "util/clock.h"

#include <errno.h>
#include <time.h>

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int64_t clock_now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t clock_wall_ns(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t clock_boot_ns(void)
{
    return read_clock(CLOCK_BOOTTIME);
}

int64_t clock_tick_ns(void)
{
    struct timespec tick = {0};

    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return tick.tv_nsec;
}

void clock_sleep_ns(int64_t duration)
{
    struct timespec left = {.tv_sec = duration / NS_PER_SECOND,
                            .tv_nsec = duration % NS_PER_SECOND};

    while (nanosleep(&left, &left) < 0 && errno == EINTR)
        continue;
}
