#include "config.h"

#include "watch/wrapper.h"

#include "util/clock.h"
#include "util/file.h"
#include "watch/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A byte on the link is, towards the wrapper, a signal that the monitor got, or
 * this plus a status; and towards the monitor, an enum ward_news. */
enum { OVERRULE = 128, FIRST_PRIVATE_FD = 3 };

struct wrapper {
    const struct wrapper_plan *plan;
    struct relay relay;
    int monitor, link, signals;
    int child_status, monitor_status; /* as from wait() */
    int overruled;                    /* 0 unless it was */
};

/* What the application must find as we found it. */
struct inheritance {
    sigset_t blocked;
    struct sigaction on_child;
};

static _Noreturn void become_application(char *const *argv,
                                         const struct inheritance *inheritance,
                                         int wrapper, int errors)
{
    /* SIGKILL cannot be passed on, but it must not leave an orphan
     * computing. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != wrapper)
        raise(SIGKILL);
    sigaction(SIGCHLD, &inheritance->on_child, NULL);
    sigprocmask(SIG_SETMASK, &inheritance->blocked, NULL);
    execvp(argv[0], argv);

    int error = errno;

    _exit(write(errors, &error, sizeof(error)) < 0 ? EXIT_FAILURE
                                                   : EXIT_SUCCESS);
}

static int start_application(char *const *argv,
                             const struct inheritance *inheritance)
{
    int errors[2], error = 0, wrapper = getpid();

    if (pipe2(errors, O_CLOEXEC) < 0)
        return -1;

    int child = fork();

    if (child == 0)
        become_application(argv, inheritance, wrapper, errors[1]);
    error = child < 0 ? errno : 0;
    close(errors[1]);
    if (child > 0 && read(errors[0], &error, sizeof(error)) > 0)
        waitpid(child, NULL, 0);
    close(errors[0]);
    errno = error;
    return error ? -1 : child;
}

/* A pipe's other end must see it close when the application closes it. A closed
 * stderr is filled, so that nothing of ours takes its number. */
static void let_go_of_streams(void)
{
    int null = open("/dev/null", O_RDWR);

    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO && null >= 0; fd++)
        if (fd != STDERR_FILENO || fcntl(fd, F_GETFD) < 0)
            dup2(null, fd);
    if (null >= FIRST_PRIVATE_FD)
        close(null);
}

static int witness_link = -1;

static void witness(int signal_number)
{
    int saved = errno;

    send(witness_link, &(unsigned char){(unsigned char)signal_number}, 1,
         MSG_NOSIGNAL | MSG_DONTWAIT);
    errno = saved;
}

/* A signal that the monitor also gets is taken to have reached everyone, so
 * `pkill bindcheck` must not find the monitor. */
static void change_identity(void)
{
    struct buf line = {0};

    prctl(PR_SET_NAME, MONITOR_NAME);
    if (file_read(&line, "/proc/self/cmdline", SIZE_MAX / 2) == 0 &&
        memcmp(buf_text(&line), program_invocation_name,
               strlen(program_invocation_name) + 1) == 0) {
        memset(program_invocation_name, 0, line.length);
        snprintf(program_invocation_name, line.length, "%s", MONITOR_NAME);
    }
    buf_free(&line);
}

static _Noreturn void become_monitor(const struct wrapper *wrapper, int link,
                                     int parent)
{
    static const int faults[] = {SIGSEGV, SIGBUS,  SIGFPE, SIGILL,
                                 SIGABRT, SIGTRAP, SIGSYS};
    struct sigaction action = {.sa_handler = witness, .sa_flags = SA_RESTART};
    struct ward ward = {parent, wrapper->relay.child, link};
    sigset_t witnessed = relay_signals();

    witness_link = link;
    for (int i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&witnessed, faults[i]);
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&witnessed, number) == 1)
            sigaction(number, &action, NULL);
    sigprocmask(SIG_UNBLOCK, &witnessed, NULL);
    change_identity();
    _exit(wrapper->plan->monitor(&ward, wrapper->plan->context));
}

static void start_monitor(struct wrapper *wrapper)
{
    int ends[2], parent = getpid();

    wrapper->monitor = wrapper->link = -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return;
    wrapper->monitor = fork();
    if (wrapper->monitor == 0) {
        close(ends[0]);
        become_monitor(wrapper, ends[1], parent);
    }
    close(ends[1]);
    wrapper->link = ends[0];
}

/* Orphans of the application come to us too. */
static void reap(struct wrapper *wrapper)
{
    for (int status, pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        if (pid == wrapper->relay.child) {
            wrapper->relay.child = -1;
            wrapper->child_status = status;
        } else if (pid == wrapper->monitor) {
            wrapper->monitor = -1;
            wrapper->monitor_status = status;
        }
}

static void hear_monitor(struct wrapper *wrapper)
{
    unsigned char byte;
    ssize_t got;

    while ((got = recv(wrapper->link, &byte, 1, MSG_DONTWAIT)) == 1)
        if (byte >= OVERRULE)
            wrapper->overruled = byte - OVERRULE;
        else
            relay_witnessed(&wrapper->relay, byte);
    if (wrapper->link >= 0 && (got == 0 || errno != EAGAIN)) {
        close(wrapper->link);
        wrapper->link = -1;
    }
}

static void attend(struct wrapper *wrapper, int timeout_ms)
{
    struct pollfd sources[] = {{wrapper->signals, POLLIN, 0},
                               {wrapper->link, POLLIN, 0}};
    struct signalfd_siginfo info;

    /* Without a signalfd, nothing would wake us when a child ends. */
    poll(sources, COUNT_OF(sources), wrapper->signals < 0 ? 100 : timeout_ms);
    while (read(wrapper->signals, &info, sizeof(info)) == sizeof(info))
        relay_received(&wrapper->relay, (int)info.ssi_signo, (int)info.ssi_pid);
    hear_monitor(wrapper);
    reap(wrapper);
}

/* A shell reports a child that a signal killed as 128 and up. */
static unsigned char news_of(int status)
{
    if (WIFSIGNALED(status) || WEXITSTATUS(status) > 128)
        return WARD_KILLED;
    return WEXITSTATUS(status) == 0 ? WARD_SUCCEEDED : WARD_FAILED;
}

static void wait_for_monitor(struct wrapper *wrapper)
{
    unsigned char news = news_of(wrapper->child_status);
    int64_t deadline = clock_now_ns() + wrapper->plan->patience_ns;

    send(wrapper->link, &news, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    while (wrapper->monitor > 0 && clock_now_ns() < deadline)
        attend(wrapper, (int)((deadline - clock_now_ns()) / NS_PER_MS) + 1);
    if (wrapper->monitor > 0)
        kill(wrapper->monitor, SIGKILL);
    hear_monitor(wrapper);
}

static _Noreturn void die_like_application(int signal_number)
{
    sigset_t only;

    /* Our core would replace the application's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(signal_number, SIG_DFL);
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    raise(signal_number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    _exit(128 + signal_number);
}

static int conclude(const struct wrapper *wrapper)
{
    bool reported = wrapper->monitor < 0 && WIFEXITED(wrapper->monitor_status);

    if (wrapper->overruled)
        return wrapper->overruled;
    if (WIFSIGNALED(wrapper->child_status))
        die_like_application(WTERMSIG(wrapper->child_status));
    if (!reported && wrapper->plan->launch->rank == 0)
        fputs("bindcheck: the monitor failed or hung, so there is no report\n",
              stderr);
    if (WEXITSTATUS(wrapper->child_status) != 0)
        return WEXITSTATUS(wrapper->child_status);
    return reported ? WEXITSTATUS(wrapper->monitor_status)
                    : wrapper->plan->status_unreported;
}

int wrapper_run(const struct wrapper_plan *plan)
{
    struct wrapper wrapper = {.plan = plan,
                              .monitor_status = W_EXITCODE(0, SIGKILL)};
    struct inheritance inheritance;
    sigset_t handled = relay_signals();

    sigaddset(&handled, SIGCHLD);
    sigprocmask(SIG_BLOCK, &handled, &inheritance.blocked);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL},
              &inheritance.on_child);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    int child = start_application(plan->argv, &inheritance), error = errno;

    if (child < 0) {
        sigprocmask(SIG_SETMASK, &inheritance.blocked, NULL);
        errno = error;
        return -1;
    }
    let_go_of_streams();
    wrapper.relay.child = child;
    start_monitor(&wrapper);
    relay_init(&wrapper.relay, plan->launch);
    wrapper.signals = signalfd(-1, &handled, SFD_NONBLOCK | SFD_CLOEXEC);
    while (wrapper.relay.child > 0)
        attend(&wrapper, relay_pass_on(&wrapper.relay));
    wait_for_monitor(&wrapper);
    return conclude(&wrapper);
}

enum ward_news ward_wait(const struct ward *ward, int64_t timeout_ns)
{
    struct pollfd link = {ward->link, POLLIN, 0};
    int64_t deadline = clock_now_ns() + timeout_ns, left = timeout_ns;
    unsigned char news;

    /* The news stays in the socket, for whoever asks next. */
    do {
        if (poll(&link, 1, left > 0 ? (int)(left / NS_PER_MS) + 1 : 0) > 0)
            return recv(ward->link, &news, 1, MSG_PEEK) == 1 ? news
                                                             : WARD_KILLED;
        left = deadline - clock_now_ns();
    } while (left > 0);
    return WARD_RUNS;
}

void ward_overrule(const struct ward *ward, int status)
{
    send(ward->link, &(unsigned char){(unsigned char)(OVERRULE + status)}, 1,
         MSG_NOSIGNAL);
}
