/* All of the probe's use of MPI. A rank that waits sleeps.
 *
 * No call hangs: once the patience is spent, it ends the job with status 2. */
#ifndef BINDCHECK_WORLD_H
#define BINDCHECK_WORLD_H

#include "model/varint.h"

/* The most peers that a rank passes messages on to. */
enum { FANOUT = 32 };

struct world {
    int rank, size;
    int program; /* the MPMD block, or -1 */
    int64_t patience_ns;
};

/* 'speaks' says whether to explain a time-out: MPI's rank is not known yet. */
void world_start(struct world *world, int64_t patience_ns, bool speaks);
/* 'status' is what the process exits with if MPI will not let go. */
void world_finish(const struct world *world, int status);

/* End the process after that, where exit() may not be called. MPICH 5 takes
 * leave of its launcher only in an exit handler. */
_Noreturn void world_exit(int status);

/* A message may have any length. One that is received is added to 'message'. */
void world_send(const struct world *world, int peer, struct buf *message);
void world_receive(const struct world *world, int peer, struct buf *message);

struct letter {
    int peer;
    struct buf message; /* short enough for one MPI message */
};

/* Send up to FANOUT of them at once. */
void world_send_all(const struct world *world, struct letter *letters,
                    int count);

/* Where the MPI library in use is, if it is Open MPI; otherwise NULL. */
const char *world_openmpi_library(void);

#endif
