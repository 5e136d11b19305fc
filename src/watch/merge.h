/* Record files, and making one job of them. A file is a run of entries, so
 * joining files makes a file. */
#ifndef BINDCHECK_MERGE_H
#define BINDCHECK_MERGE_H

#include "model/job.h"
#include "model/varint.h"

#define RECORDS_PREFIX "bindcheck-"
#define RECORDS_SUFFIX ".rec"

enum entry_flags {
    ENTRY_FINAL = 1,   /* no newer one will follow */
    ENTRY_CRASHED = 2, /* the application was killed */
    ENTRY_NODE = 4,    /* about a node, not a rank */
};

/* What one process that the launcher started has to say. */
struct entry {
    uint64_t job; /* its key */
    int rank;
    int size; /* -1 if the launcher does not tell */
    int flags;
    int64_t written_ns; /* since 1970, by its node's clock */
    struct cursor policy;
    struct cursor records; /* a wire stream */
};

void entry_encode(struct buf *out, const struct entry *entry);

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

/* Add the files of a directory that were written since 'not_before_ns'. A
 * failure names one bad file, but the good ones are added all the same. */
int merge_add_directory(struct merge *merge, int dir, int64_t not_before_ns,
                        struct errmsg *err);

/* Add what a job left at 'path': its own directory, or the one that holds it.
 */
int merge_add_leftovers(struct merge *merge, const char *path,
                        struct errmsg *err);
/* Do two such paths hold records of one job? */
bool merge_same_job(const char *path, const char *other);

/* Has every rank an entry with all of these flags? Has any rank? */
bool merge_all_have(const struct merge *merge, int flags);
bool merge_any_has(const struct merge *merge, int flags);

/* Fill an empty job, and add the text of the policy to 'policy' unless NULL. */
int merge_build(struct merge *merge, struct job *job, struct buf *policy,
                struct errmsg *err);

void merge_free(struct merge *merge);

#endif
