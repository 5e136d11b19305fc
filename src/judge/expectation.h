/* One stated expectation, and the table of keys that it can have. */
#ifndef BINDCHECK_EXPECTATION_H
#define BINDCHECK_EXPECTATION_H

#include "model/job.h"
#include "model/masklist.h"

/* The level of bind=none and map=compact. */
#define LEVEL_OTHER LEVEL_COUNT

struct expectation {
    const struct key *key;
    const char *text;  /* "warn:bind@0-3=core" */
    const char *scope; /* "@0-3", or "" for all ranks */
    bool warns;
    struct ranges ranks; /* empty for all */
    /* The value, by the key's type. */
    struct range count;
    enum level level;
    enum memory_policy memory;
    struct masklist masks;
};

/* One expectation put to some ranks of one node. */
struct inquiry {
    const struct expectation *expectation;
    const struct job *job;
    const struct node *node;
    int nranks;
    const struct rank **ranks;
    hwloc_bitmap_t held; /* the union of their CPUs */
    /* The answer. */
    hwloc_bitmap_t failed; /* positions in 'ranks' */
    struct buf found;      /* what the first of them has */
    bool could_fail;
    bool could_hold; /* false if it asks about what is missing or unknown */
};

struct trial;

enum value_type { VALUE_COUNT, VALUE_LEVEL, VALUE_MEMORY, VALUE_MASKS };

struct key {
    const char *name;
    enum value_type type;
    const char *other_level; /* its word for LEVEL_OTHER, if it has one */
    bool whole_job;          /* it takes no @RANKS */
    /* For a count: the least and the most that a rank has; -1 if unknown, which
     * fails; or an empty range, which leaves the expectation untested. */
    struct range (*measure)(const struct inquiry *inquiry,
                            const struct rank *rank);
    void (*test)(struct inquiry *inquiry); /* for the other types */
    /* Adds how to meet it on the node that the trial has entered; may be
     * NULL. */
    void (*remedy)(struct buf *out, const struct expectation *wanted,
                   struct trial *trial);
    const char *holds; /* completes "Holds when" */
};

extern const struct key keys[];
extern const int key_count;

/* 'key' is [warn:]NAME[@RANKS]. All that the result holds is in 'pool'. */
int expectation_parse(struct expectation *expectation, struct pool *pool,
                      const char *key, const char *value, struct errmsg *err);

/* Put an expectation to a node. End the result with inquiry_free(). */
struct inquiry inquiry_hold(const struct expectation *expectation,
                            const struct job *job, const struct node *node);
void inquiry_free(struct inquiry *inquiry);

#endif
