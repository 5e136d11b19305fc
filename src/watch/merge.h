/* Making one job of record files. */
#ifndef BINDCHECK_MERGE_H
#define BINDCHECK_MERGE_H

#include "model/job.h"
#include "watch/entry.h"

/* The newest entry of each rank, and those of nodes. Zero-initialise it. */
struct merge {
    int nfiles;
    char **files;      /* the contents that entries point into */
    struct dict ranks; /* to positions in 'entries' */
    int nentries, nnodes;
    struct entry *entries, *nodes;
};

/* Add a file's entries, taking over 'contents'. A failure keeps those before
 * the damage. */
int merge_add_file(struct merge *merge, struct buf *contents,
                   struct errmsg *err);

/* Files that were last written before these times are an earlier launch's. */
struct cutoff {
    int64_t any_ns;
    int64_t running_ns; /* for a file with a rank that had not ended */
};

/* Add the other files of a directory. A failure names one bad file, but the
 * good ones are added all the same. */
int merge_add_directory(struct merge *merge, int dir, struct cutoff cutoff,
                        struct errmsg *err);

/* Has every rank an entry with all of these flags? Has any rank? */
bool merge_all_have(const struct merge *merge, int flags);
bool merge_any_has(const struct merge *merge, int flags);

/* Fill an empty job, and add the text of the policy to 'policy' unless NULL. */
int merge_build(struct merge *merge, struct job *job, struct buf *policy,
                struct errmsg *err);

void merge_free(struct merge *merge);

#endif
