/* How a node's cores nest in packages, NUMA domains, L3 caches and kinds of
 * core, and where its GPUs hang. */
#ifndef BINDCHECK_ZONES_H
#define BINDCHECK_ZONES_H

#include "model/job.h"

/* The larger of two levels is the outer one, as an L3 cache may span domains.
 * Levels that have the same cores are one zone. */
struct zone {
    char *title; /* "package 0, NUMA 0"; the outermost's may be empty */
    hwloc_bitmap_t cpus;
    int ncores;
    const struct mask **cores; /* in logical order */
    int nzones;
    struct zone *zones; /* they divide its cores, if there are any */
    int ngpus;
    int *gpus; /* positions in topo->gpus; each is in one zone */
};

/* The whole node. If its topology is unknown, each CPU that its ranks may use
 * stands for a core, made in 'pool'. */
struct zone zones_make(const struct node *node, struct pool *pool);
void zones_free(struct zone *zone);

#endif
