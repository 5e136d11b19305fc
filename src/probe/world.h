/* All of the probe's use of MPI. Messages follow a tree rooted at rank 0, so no
 * rank talks to more than a few dozen others, and a rank that waits sleeps.
 *
 * No call hangs: once the patience is spent, it ends the job with status 2. */
#ifndef BINDCHECK_WORLD_H
#define BINDCHECK_WORLD_H

#include "model/varint.h"
#include "util/ranges.h"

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

/* What rank 0 tells all ranks, and which of them it wants to hear from. */
struct order {
    int kind;
    uint64_t word;
    struct ranges chosen;
};

/* Rank 0 gives the order. Others receive it, with at least themselves in
 * 'chosen' if they were chosen; they free that. */
void world_spread(const struct world *world, struct order *order);

/* Takes the records of some ranks; later ranks come in later calls. */
typedef void world_sink(struct cursor records, void *context);

/* Send 'records' towards rank 0, where 'sink' gets all ranks', its own first.
 */
void world_gather(const struct world *world, struct buf *records,
                  world_sink *sink, void *context);

/* Where the MPI library in use is, if it is Open MPI; otherwise NULL. */
const char *world_openmpi_library(void);

#endif
