/* The rule table. Checking, `explain`, --ignore, JUnit output and the manual
 * all read it. */
#ifndef BINDCHECK_RULES_H
#define BINDCHECK_RULES_H

#include "util/errmsg.h"

#include <stdbool.h>

enum severity {
    SEVERITY_NONE,
    SEVERITY_NOTE,
    SEVERITY_WARNING,
    SEVERITY_ERROR
};

const char *severity_name(enum severity severity);

/* What a rule must have to say anything true. */
enum rule_needs {
    /* Masks that the workers will keep: not so with --app-binds. */
    NEEDS_FINAL_MASKS = 1,
    /* All of a node's ranks: not so with singletons, or if some are missing. */
    NEEDS_ALL_RANKS = 2,
};

struct trial;

struct rule {
    const char *id;
    enum severity severity; /* its usual one */
    int needs;
    /* One of the two is set. The first runs once for each kind of node. */
    void (*check_node)(struct trial *trial);
    void (*check_job)(struct trial *trial);
    const char *fires; /* completes "Fires when" */
    const char *harm;
    const char *cure;
};

extern const struct rule rules[];
extern const int rule_count;

/* By id, as people type it. */
const struct rule *rule_find(const char *id, struct errmsg *err);

#endif
