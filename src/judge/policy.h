/* What the user wants of a job: expectations, and how to weigh findings. */
#ifndef BINDCHECK_POLICY_H
#define BINDCHECK_POLICY_H

#include "judge/expectation.h"
#include "judge/rules.h"

/* Only rank 0 judges, so another rank's own expectations would go untested. */
#define POLICY_DIFFERS                                                         \
    "its policy differs from rank 0's; give all ranks the same one, with "     \
    "KEY@RANKS=VALUE for what applies to some"

enum fail_on {
    FAIL_ON_UNSTATED,
    FAIL_ON_ERROR,
    FAIL_ON_WARNING,
    FAIL_ON_NEVER
};

/* The words for FAIL_ON_ERROR onwards; NULL-ended. */
extern const char *const fail_on_names[];

/* Zero-initialise it; policy_free() ends it. */
struct policy {
    struct pool pool;
    int nexpectations;
    struct expectation *expectations;
    uint64_t ignored; /* a bit for each row of the rule table */
    enum fail_on fail_on;
    const char *allowed; /* a CPU list, or NULL */
    bool app_binds;
};

/* Set one key: an expectation's, fail-on, ignore, allowed or app-binds. */
int policy_set(struct policy *policy, const char *key, const char *value,
               struct errmsg *err);
/* The same, from "KEY=VALUE". */
int policy_add_line(struct policy *policy, const char *line,
                    struct errmsg *err);
/* Add the lines of a policy file. Errors give 'name' and the line. */
int policy_parse(struct policy *policy, const char *text, size_t length,
                 const char *name, struct errmsg *err);
/* Add the policy as the text of a file. */
void policy_format(struct buf *out, const struct policy *policy);

/* Drop the expectations for which 'newer' has one with the same key and ranks;
 * or all, if it is NULL. */
void policy_drop_expectations(struct policy *policy,
                              const struct policy *newer);

bool policy_ignores(const struct policy *policy, const struct rule *rule);
void policy_free(struct policy *policy);

#endif
