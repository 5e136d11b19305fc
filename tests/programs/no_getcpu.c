/* Preloaded, it makes sched_getcpu() fail, as on a kernel without the call. */
#define _GNU_SOURCE
#include <errno.h>
#include <sched.h>

int sched_getcpu(void)
{
    errno = ENOSYS;
    return -1;
}
