#include "config.h"

#include "probe/world.h"

#include "util/clock.h"
#include "util/status.h"
#include "util/text.h"

#include <dlfcn.h>
#include <mpi.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    FANOUT = 32,
    /* MPI counts in ints, so a long message goes in pieces. */
    PIECE_BYTES = 64 << 20,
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
static void take_leave_of_hydra(void)
{
    static const char command[] = "cmd=finalize\n";

    if (hydra_socket >= 0 &&
        send(hydra_socket, command, sizeof(command) - 1, MSG_NOSIGNAL) > 0)
        poll(NULL, 0, LEAVE_TAKING_MS);
}

_Noreturn void world_exit(int status)
{
    take_leave_of_hydra();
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
                 "or does not "
                 "run bindcheck (--timeout waits longer)\n",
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
    hydra_socket = text_to_int(getenv("PMI_FD"));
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

/* Those nearer to a lost rank must give up first, so that one of them speaks.
 */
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

static void send_to(const struct world *world, int peer, struct buf *message)
{
    struct wait wait = wait_for(world, peer);
    struct cursor rest = cursor_over(message);
    MPI_Request request;

    for (int tag = TAG_MORE; tag == TAG_MORE;) {
        size_t length = cursor_length(rest);

        tag = length > PIECE_BYTES ? TAG_MORE : TAG_LAST;
        length = tag == TAG_MORE ? PIECE_BYTES : length;
        complete(&request, &wait,
                 MPI_Isend(rest.at, (int)length, MPI_BYTE, peer, tag,
                           MPI_COMM_WORLD, &request));
        rest.at += length;
    }
}

static void receive_from(const struct world *world, int peer,
                         struct buf *message)
{
    struct wait wait = wait_for(world, peer);
    MPI_Request request;
    MPI_Status status;
    int found, length, error;

    do {
        while ((error = MPI_Iprobe(peer, MPI_ANY_TAG, MPI_COMM_WORLD, &found,
                                   &status)) != MPI_SUCCESS ||
               !found)
            nap(&wait, error);
        MPI_Get_count(&status, MPI_BYTE, &length);
        complete(&request, &wait,
                 MPI_Irecv(buf_extend(message, (size_t)length), length,
                           MPI_BYTE, peer, status.MPI_TAG, MPI_COMM_WORLD,
                           &request));
    } while (status.MPI_TAG == TAG_MORE);
}

/* A rank heads the ranks from itself up to 'end', which its children divide
 * among them, 'step' each. */
struct branch {
    int parent, end, step;
};

static struct branch branch_of(const struct world *world)
{
    struct branch branch = {.parent = -1, .end = world->size};

    for (int head = 0;;) {
        branch.step = (branch.end - head - 1 + FANOUT - 1) / FANOUT;
        if (head == world->rank)
            return branch;
        branch.parent = head;
        head += 1 + (world->rank - head - 1) / branch.step * branch.step;
        branch.end =
            head + branch.step < branch.end ? head + branch.step : branch.end;
    }
}

static void pack_order(struct buf *out, const struct order *order, int first,
                       int end)
{
    varint_put(out, (uint64_t)order->kind);
    varint_put(out, order->word);
    for (int i = 0; i < order->chosen.count; i++) {
        const struct range *range = &order->chosen.items[i];

        if (range->last >= first && range->first < end) {
            varint_put(out, (uint64_t)range->first);
            varint_put(out, (uint64_t)range->last);
        }
    }
}

static void unpack_order(struct order *order, struct cursor in)
{
    uint64_t kind, first, last;

    *order = (struct order){0};
    varint_get(&in, &kind);
    varint_get(&in, &order->word);
    order->kind = (int)kind;
    while (varint_get(&in, &first) && varint_get(&in, &last))
        ranges_add(&order->chosen, (int)first, (int)last);
}

/* The first message to a peer opens a connection, which takes Open MPI 10 ms
 * over TCP. So all are begun before any is awaited. */
static void pass_down(const struct world *world, const struct branch *branch,
                      const struct order *order)
{
    struct buf messages[FANOUT] = {0};
    MPI_Request requests[FANOUT];
    int errors[FANOUT], count = 0;

    for (int child = world->rank + 1; child < branch->end;
         child += branch->step, count++) {
        struct buf *message = &messages[count];

        pack_order(message, order, child, child + branch->step);
        errors[count] =
            MPI_Isend(message->data, (int)message->length, MPI_BYTE, child,
                      TAG_LAST, MPI_COMM_WORLD, &requests[count]);
    }
    for (int i = 0; i < count; i++) {
        struct wait wait = wait_for(world, world->rank + 1 + i * branch->step);

        complete(&requests[i], &wait, errors[i]);
        buf_free(&messages[i]);
    }
}

void world_spread(const struct world *world, struct order *order)
{
    struct branch branch = branch_of(world);
    struct buf message = {0};

    if (branch.parent >= 0) {
        receive_from(world, branch.parent, &message);
        unpack_order(order, cursor_over(&message));
    }
    pass_down(world, &branch, order);
    buf_free(&message);
}

void world_gather(const struct world *world, struct buf *records,
                  world_sink *sink, void *context)
{
    struct branch branch = branch_of(world);

    for (int child = world->rank + 1; child < branch.end;
         child += branch.step) {
        if (branch.parent < 0) {
            sink(cursor_over(records), context);
            records->length = 0;
        }
        receive_from(world, child, records);
    }
    if (branch.parent < 0)
        sink(cursor_over(records), context);
    else
        send_to(world, branch.parent, records);
    buf_free(records);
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
