/* A probe process: its command line, and its description of itself. */
#ifndef BINDCHECK_SELF_H
#define BINDCHECK_SELF_H

#include "cli/options.h"
#include "observe/foreign.h"
#include "observe/launch.h"

struct self {
    struct options options;
    struct policy policy;
    bool misused; /* 'err' says how */
    struct errmsg err;
    struct env env; /* as it was at the start */
    struct launch launch;
    struct job *job;      /* lends its pool; on rank 0, becomes the report */
    struct census census; /* from before the workers spun, if they did */
};

void self_init(struct self *self, int argc, char **argv);
void self_free(struct self *self);

/* Does it only want --help or --version? */
bool self_only_asks(const struct self *self);

/* Start the team, and add the record of rank 'id', or the error that prevents
 * it. 'program' is its MPMD block, or -1. An OpenMP runtime that cannot start a
 * team exits; 'rescue' is then called, with the error record, and must not
 * return. */
void self_add_rank(struct buf *records, struct self *self, int id, int program,
                   bool after_init, void (*rescue)(struct buf *records));

/* Add this node's record to one stream, and its topology's to another. */
void self_add_node(struct buf *records, struct buf *topology,
                   struct self *self);

#endif
