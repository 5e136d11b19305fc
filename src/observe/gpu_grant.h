/* What one process gets of one vendor's GPUs. */
#ifndef BINDCHECK_GPU_GRANT_H
#define BINDCHECK_GPU_GRANT_H

#include "observe/client.h"

#include <hwloc.h>

/* A GPU of this host, or a partition or tile of one. NULL means unknown. */
struct gpu {
    const char *address; /* PCI */
    const char *file;    /* "/dev/nvidia0"; an Intel card's tiles share one */
    const char *uuid;    /* as visibility variables spell it */
    const char *kfd_id;  /* what AMD's driver calls it */
};

/* One vendor's, in the order of its runtime. */
struct gpus {
    int count;
    struct gpu *items;
    const char *doubt; /* why not all ranks may agree on their addresses */
};

/* The numbers here are positions in 'gpus'. */
struct gpu_grant {
    const struct gpus *gpus;
    const struct client *client;
    hwloc_bitmap_t usable; /* those that it is known to be allowed to open */
    hwloc_bitmap_t used;   /* those that it computes on */
    int nvisible;
    int *visible;      /* as its runtime numbers them; candidates if in doubt */
    bool limited;      /* by a variable, or by what it may open */
    const char *doubt; /* why 'visible' may be wrong */
};

/* Start with every GPU visible, and none known to be usable or used. */
struct gpu_grant gpu_grant_create(const struct gpus *gpus,
                                  const struct client *client);
void gpu_grant_free(struct gpu_grant *grant);

/* Keep the GPUs whose files the client may open. Runtimes number only those. */
void gpu_grant_check_access(struct gpu_grant *grant);

/* Keep those of the visible GPUs that are in 'kept'. */
void gpu_grant_keep(struct gpu_grant *grant, hwloc_const_bitmap_t kept);

enum repeats { REPEAT_IS_SKIPPED, REPEAT_ENDS_LIST };

/* Apply a list of indexes and UUID prefixes, which an invalid entry ends.
 * A list that needs no index settles an earlier doubt. */
void gpu_grant_select(struct gpu_grant *grant, const char *list,
                      enum repeats repeats);

#endif
