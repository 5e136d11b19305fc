#include "config.h"

#include "probe/world.h"

#include "util/clock.h"
#include "util/pmi.h"
#include "util/status.h"

#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
    /* A long message moves only while both ends poll. So it is announced, and
     * goes in pieces, each of which makes the naps short again. */
    LONG_MESSAGE_BYTES = 8 << 10,
    PIECE_BYTES = 1 << 20,
    SHORTEST_NAP_US = 50,
    LONGEST_NAP_US = 20000,
    /* Other ranks outwait rank 0, so that only it explains. */
    GRACE_SECONDS = 5,
    FINALIZE_SECONDS = 5,
    RANKS_PER_EXTRA_SECOND = 20,
    LONGEST_FINALIZE_SECONDS = 300,
    LEAVE_TAKING_MS = 1000,
};

enum { TAG_LAST, TAG_MORE };

static char alarm_message[256];
static volatile sig_atomic_t alarm_status;

static volatile sig_atomic_t hydra_socket = -1;

/* Hydra takes a rank that ends without this for a crash, and returns 255. So it
 * does if a peer wakes and enters the last barrier once we are gone, so stay
 * until every rank has given up too. */
_Noreturn void world_exit(int status)
{
    pmi_tell(hydra_socket, "cmd=finalize\n", LEAVE_TAKING_MS);
    _exit(status);
}

static void give_up(int signal_number)
{
    (void)signal_number;
    if (write(STDERR_FILENO, alarm_message, strlen(alarm_message)) < 0)
        _exit(STATUS_TROUBLE);
    world_exit(alarm_status);
}

/* For the two calls that can block where we cannot poll. */
static void set_alarm(int64_t seconds, int status)
{
    struct sigaction action = {.sa_handler = give_up};

    alarm_status = status;
    sigaction(SIGALRM, &action, NULL);
    alarm((unsigned)seconds);
}

static void abort_job(void)
{
    alarm_message[0] = '\0';
    set_alarm(GRACE_SECONDS, STATUS_TROUBLE);
    clock_sleep_ns(PMI_FORWARDING_MS * NS_PER_MS);
    MPI_Abort(MPI_COMM_WORLD, STATUS_TROUBLE);
}

static int read_program(void)
{
    int *program, found = 0;

    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, (void *)&program, &found);
    return found && *program >= 0 ? *program : -1;
}

void world_start(struct world *world, int64_t patience_ns, bool speaks)
{
    int64_t seconds = (patience_ns + NS_PER_SECOND - 1) / NS_PER_SECOND;
    int provided;

    if (speaks)
        snprintf(alarm_message, sizeof(alarm_message),
                 "bindcheck: MPI_Init did not return in %d s: a rank has died, "
                 "or does not run bindcheck (--timeout waits longer)\n",
                 (int)seconds);
    set_alarm(seconds + (speaks ? 0 : GRACE_SECONDS), STATUS_TROUBLE);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    alarm(0);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_rank(MPI_COMM_WORLD, &world->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world->size);
    world->program = read_program();
    world->patience_ns = patience_ns;
    xalloc_set_failure_hook(abort_job);
}

void world_finish(const struct world *world, int status)
{
    int seconds = FINALIZE_SECONDS + world->size / RANKS_PER_EXTRA_SECOND;

    /* The report is out. MPICH 4.0 can hang here for good over TCP. */
    alarm_message[0] = '\0';
    hydra_socket = pmi_socket();
    set_alarm(seconds < LONGEST_FINALIZE_SECONDS ? seconds
                                                 : LONGEST_FINALIZE_SECONDS,
              status);
    MPI_Finalize();
    alarm(0);
}

static _Noreturn void lose(int peer, const char *how)
{
    fprintf(stderr,
            "bindcheck: rank %d, or one that reports through it, %s; ending "
            "the job\n",
            peer, how);
    abort_job();
    _exit(STATUS_TROUBLE);
}

/* Those nearer to a lost rank must give up first, so that one of them
 * speaks. */
struct wait {
    int peer;
    int64_t start_ns, limit_ns;
};

static void nap(const struct wait *wait, int error)
{
    int64_t waited = clock_now_ns() - wait->start_ns, length = waited / 16;

    if (error != MPI_SUCCESS)
        lose(wait->peer, "cannot be reached");
    if (waited > wait->limit_ns)
        lose(wait->peer, "has not answered in time (--timeout waits longer)");
    if (length < SHORTEST_NAP_US * NS_PER_US)
        length = SHORTEST_NAP_US * NS_PER_US;
    clock_sleep_ns(length < LONGEST_NAP_US * NS_PER_US
                       ? length
                       : LONGEST_NAP_US * NS_PER_US);
}

/* Rank 0 may take a while to judge and write, and only its first child need
 * notice if it dies. */
static struct wait wait_for(const struct world *world, int peer)
{
    int64_t limit = world->patience_ns;

    if (peer < world->rank)
        limit =
            2 * limit + (world->rank == 1 ? 0 : GRACE_SECONDS * NS_PER_SECOND);
    else if (world->rank == 0 && world->size > FANOUT + 1)
        limit += GRACE_SECONDS * NS_PER_SECOND;
    return (struct wait){peer, clock_now_ns(), limit};
}

static void complete(MPI_Request *request, const struct wait *wait, int error)
{
    for (int done = 0;
         error != MPI_SUCCESS ||
         (error = MPI_Test(request, &done, MPI_STATUS_IGNORE)) != MPI_SUCCESS ||
         !done;)
        nap(wait, error);
}

/* Returns once the peer has turned to us. */
static void announce(const struct world *world, int peer)
{
    struct wait wait = wait_for(world, peer);
    MPI_Request request;

    complete(
        &request, &wait,
        MPI_Issend("", 0, MPI_BYTE, peer, TAG_MORE, MPI_COMM_WORLD, &request));
}

void world_send(const struct world *world, int peer, struct buf *message)
{
    struct cursor rest = cursor_over(message);
    MPI_Request request;

    if (message->length > LONG_MESSAGE_BYTES)
        announce(world, peer);
    for (int tag = TAG_MORE; tag == TAG_MORE;) {
        struct wait wait = wait_for(world, peer);
        size_t length = cursor_length(rest);

        tag = length > PIECE_BYTES ? TAG_MORE : TAG_LAST;
        length = tag == TAG_MORE ? PIECE_BYTES : length;
        complete(&request, &wait,
                 MPI_Isend(rest.at, (int)length, MPI_BYTE, peer, tag,
                           MPI_COMM_WORLD, &request));
        rest.at += length;
    }
}

static MPI_Status await_piece(const struct world *world, int peer)
{
    struct wait wait = wait_for(world, peer);
    MPI_Status status;
    int found, error;

    while ((error = MPI_Iprobe(peer, MPI_ANY_TAG, MPI_COMM_WORLD, &found,
                               &status)) != MPI_SUCCESS ||
           !found)
        nap(&wait, error);
    return status;
}

void world_receive(const struct world *world, int peer, struct buf *message)
{
    for (int tag = TAG_MORE; tag == TAG_MORE;) {
        MPI_Status status = await_piece(world, peer);
        struct wait wait = wait_for(world, peer);
        MPI_Request request;
        int length;

        tag = status.MPI_TAG;
        MPI_Get_count(&status, MPI_BYTE, &length);
        complete(&request, &wait,
                 MPI_Irecv(buf_extend(message, (size_t)length), length,
                           MPI_BYTE, peer, tag, MPI_COMM_WORLD, &request));
    }
}

/* The first message to a peer opens a connection, which takes Open MPI 10 ms
 * over TCP. So all are begun before any is awaited. */
void world_send_all(const struct world *world, struct letter *letters,
                    int count)
{
    MPI_Request requests[FANOUT];
    int errors[FANOUT];

    for (int i = 0; i < count; i++)
        errors[i] = MPI_Isend(
            letters[i].message.data, (int)letters[i].message.length, MPI_BYTE,
            letters[i].peer, TAG_LAST, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < count; i++) {
        struct wait wait = wait_for(world, letters[i].peer);

        complete(&requests[i], &wait, errors[i]);
    }
}

const char *world_openmpi_library(void)
{
#ifdef OPEN_MPI
    Dl_info library;

    if (dladdr(dlsym(RTLD_NEXT, "PMPI_Init"), &library))
        return library.dli_fname;
#endif
    return NULL;
}
