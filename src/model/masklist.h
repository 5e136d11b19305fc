/* The masks of a node's ranks, as users type them for Slurm and PALS:
 * list:1-7:9-15, map_cpu:49,57 or mask_cpu:0xfe,fe00, with *N repeats, and
 * perhaps after "verbose,". */
#ifndef BINDCHECK_MASKLIST_H
#define BINDCHECK_MASKLIST_H

#include "model/pool.h"

struct masklist {
    int count;
    const struct mask **masks; /* in the pool, as is this array */
};

int masklist_parse(struct masklist *list, struct pool *pool, const char *text,
                   struct errmsg *err);

/* Is 'text' the word "none", with or without "verbose,"? */
bool masklist_is_none(const char *text);

#endif
