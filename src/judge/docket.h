/* Collects what the rules claim, folds equal claims about different ranks into
 * one, and words them as findings. Zero-initialise it. */
#ifndef BINDCHECK_DOCKET_H
#define BINDCHECK_DOCKET_H

#include "judge/verdict.h"

enum subject {
    SUBJECT_RANKS, /* "ranks 0-1 on node01 run ..." */
    SUBJECT_HOSTS, /* "node01 leaves ..." */
    SUBJECT_NONE,
};

/* A statement that names no rank or host, so that it can be made of many. */
struct claim {
    enum severity severity; /* SEVERITY_NONE for the rule's own */
    enum subject subject;
    const char *verb; /* "runs|run": for one, and for several */
    struct buf text;  /* the rest of the sentence */
    bool per_node;    /* its numbers are those of each node, not of all */
    struct buf cause;
    struct buf fix; /* if empty, the rule's cure */
    const struct expectation *expectation;
};

struct docket {
    struct dict known;
    int count;
    struct docket_entry **entries;
};

/* File a claim, taking over its buffers. Returns the set to which the caller
 * adds the ranks that it is about. */
struct ranges *docket_file(struct docket *docket, const struct rule *rule,
                           struct claim *claim);

/* Add a finding to the verdict for each claim that its policy does not ignore,
 * and free the docket. */
void docket_close(struct docket *docket, struct verdict *verdict);

#endif
