#include "config.h"

#include "observe/driver_file.h"

#include "observe/sysfs.h"
#include "util/clock.h"
#include "util/text.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_NS NS_PER_SECOND
#define DYING_NS (50 * NS_PER_MS)
#define POLL_NS (50 * NS_PER_US)

/* Without close_range(), only this many descriptors are closed. */
enum { LOW_DESCRIPTORS = 1024 };

/* Static, since a reader that was given up on may wake and use it any time. */
static struct {
    char path[256];
    char text[8192];
    long length;
    alignas(16) char stack[64 << 10];
} shared;
static bool gave_up;

/* A launcher waits for whoever holds its pipes. */
static void close_inherited(void)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, 0, ~0U, 0) == 0)
        return;
#endif
    for (int fd = 0; fd < LOW_DESCRIPTORS; fd++)
        syscall(SYS_close, fd);
}

/* It runs on its parent's thread-local data, so it makes system calls only. */
static int reader_main(void *unused)
{
    (void)unused;
    close_inherited();

    long fd = syscall(SYS_openat, AT_FDCWD, shared.path, O_RDONLY);

    shared.length = syscall(SYS_read, fd, shared.text, sizeof(shared.text));
    return 0;
}

/* A thread stuck in a driver would keep this process from ending, and fork()
 * can corrupt memory that MPI has registered with a NIC. Hence a process that
 * shares our memory, runs none of our signal handlers and sends no SIGCHLD. */
static pid_t start_reader(const char *path)
{
    sigset_t all, before;

    snprintf(shared.path, sizeof(shared.path), "%s", path);
    shared.length = 0;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);

    pid_t reader =
        clone(reader_main, shared.stack + sizeof(shared.stack), CLONE_VM, NULL);

    sigprocmask(SIG_SETMASK, &before, NULL);
    return reader;
}

static bool ends_within(pid_t reader, int64_t duration)
{
    int64_t deadline = clock_now_ns() + duration;

    while (waitpid(reader, NULL, WNOHANG | __WALL) == 0) {
        if (clock_now_ns() > deadline)
            return false;
        clock_sleep_ns(POLL_NS);
    }
    return true;
}

static bool is_powered_down(struct arena *arena, const char *address)
{
    return text_starts_with(
        sysfs_text(arena, PCI_DEVICES "/%s/power/runtime_status", address),
        "suspend");
}

const char *driver_file_read(struct arena *arena, const char *address,
                             const char *path)
{
    if (gave_up || is_powered_down(arena, address))
        return "";

    pid_t reader = start_reader(path);

    if (reader > 0 && !ends_within(reader, PATIENCE_NS)) {
        gave_up = true;
        kill(reader, SIGKILL);
        ends_within(reader, DYING_NS);
    }
    if (gave_up || shared.length <= 0)
        return "";
    return arena_copy(arena, shared.text, (size_t)shared.length);
}
