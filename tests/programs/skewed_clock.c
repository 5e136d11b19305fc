/* Preloaded, it sets a process's time of day $SKEW seconds from the kernel's,
 * and so from that of the files it writes, as beside a file server that is off.
 */
#define _GNU_SOURCE
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    const char *skew = clock == CLOCK_REALTIME ? getenv("SKEW") : NULL;

    if (result == 0 && skew)
        time->tv_sec += strtol(skew, NULL, 10);
    return result;
}
