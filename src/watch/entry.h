/* The form of record files. A file is a run of entries, so joining files makes
 * a file. */
#ifndef BINDCHECK_ENTRY_H
#define BINDCHECK_ENTRY_H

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
/* Read one and advance 'in', which it points into. False if it is damaged. */
bool entry_decode(struct entry *entry, struct cursor *in);

/* Was some rank of this file still running when it was written? */
bool entries_await_more(struct cursor file);

#endif
