/* Which of a large job's layouts get rows in a table of limited length. */
#ifndef BINDCHECK_FOLDING_H
#define BINDCHECK_FOLDING_H

#include "render/fold.h"

/* Nodes that look alike, and how much of them is shown. */
struct layout {
    const struct node_group *group;
    bool flagged;
    struct rank_sets sets;
    int rows;
};

struct folding {
    struct node_groups groups;
    struct layout *layouts; /* the commonest, the flagged, the rest */
    int shown;              /* only these first ones have sets and rows */
};

/* Fit the job in 'lines'. A layout takes a heading, its rows, and a line for
 * any that are left out. */
struct folding folding_make(const struct verdict *verdict, int lines);
void folding_free(struct folding *folding);

#endif
