/* Messages to and from all ranks. They follow a tree rooted at rank 0, so no
 * rank talks to more than a few dozen others. */
#ifndef BINDCHECK_TREE_H
#define BINDCHECK_TREE_H

#include "probe/world.h"
#include "util/ranges.h"

/* What rank 0 tells all ranks, and which of them it wants to hear from. */
struct order {
    int kind;
    uint64_t word;
    struct ranges chosen;
};

/* Rank 0 gives the order. Others receive it, with at least themselves in
 * 'chosen' if they were chosen; they free that. */
void tree_spread(const struct world *world, struct order *order);

/* Takes the records of some ranks; later ranks come in later calls. */
typedef void tree_sink(struct cursor records, void *context);

/* Send 'records' towards rank 0, where 'sink' gets all ranks', its own
 * first. */
void tree_gather(const struct world *world, struct buf *records,
                 tree_sink *sink, void *context);

#endif
