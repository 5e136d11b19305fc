/* A job's distinct node layouts, in the order in which they deserve room. */
#ifndef BINDCHECK_FOLDING_H
#define BINDCHECK_FOLDING_H

#include "render/fold.h"

/* Nodes that look alike. The first one stands for all. */
struct layout {
    const struct node_group *group;
    enum severity alarm; /* see node_alarm() */
};

struct folding {
    const struct verdict *verdict;
    struct strains strains;
    struct node_groups groups;
    int count;
    struct layout *layouts; /* the commonest, then the gravest first */
};

/* It borrows the verdict. */
struct folding folding_make(const struct verdict *verdict);
void folding_free(struct folding *folding);

/* These add unescaped text. */
/* "node[001-511]", cut if it is long, unless 'all' is set */
void layout_add_hosts(struct buf *out, const struct layout *layout, bool all);
/* "511 nodes alike, each with 8 ranks", or "8 ranks" */
void layout_add_census(struct buf *out, const struct layout *layout);
/* The same, and whose ranks a picture of it shows. */
void layout_add_caption(struct buf *out, const struct layout *layout);
/* "3 more nodes in 2 other layouts, flagged: HOSTS", in about 'most_bytes', for
 * the flagged layouts after the first 'shown', or for the others. Returns false
 * and adds nothing if there are none. */
bool folding_add_cut(struct buf *out, const struct folding *folding, int shown,
                     bool flagged, size_t most_bytes);

#endif
