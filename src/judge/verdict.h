/* Judging a job: the findings, and whether it passed. */
#ifndef BINDCHECK_VERDICT_H
#define BINDCHECK_VERDICT_H

#include "judge/policy.h"
#include "judge/rules.h"
#include "model/job.h"

/* Texts may quote outside text, unescaped. */
struct finding {
    const struct rule *rule;
    enum severity severity;
    const struct expectation *expectation; /* the one it is about, or NULL */
    struct ranges ranks;
    char *hosts;   /* a whole host list */
    char *message; /* who, where and the numbers */
    char *cause;   /* or NULL */
    char *fix;
};

struct verdict {
    const struct job *job;
    const struct policy *policy;
    int nfindings;
    struct finding *findings; /* the gravest first */
    int counts[SEVERITY_ERROR + 1];
    unsigned char *worst; /* for each of job->ranks, its gravest severity */
};

/* Judge a finished job. The verdict borrows both arguments. */
struct verdict *verdict_reach(const struct job *job,
                              const struct policy *policy);
void verdict_destroy(struct verdict *verdict);

/* "pass", "warn" or "fail". An error is a failure, whatever the exit status. */
const char *verdict_word(const struct verdict *verdict);
/* Does the policy's fail-on ask for a failing exit status? */
bool verdict_fails(const struct verdict *verdict);
bool verdict_fails_on(const struct verdict *verdict, enum severity severity);

/* Is an error or a warning about this rank? */
bool verdict_flags(const struct verdict *verdict, const struct rank *rank);

/* Add "FAIL: 3 ranks on 1 node, 1 error". */
void verdict_add_summary(struct buf *out, const struct verdict *verdict);
/* Goes through the ranks that a finding names. Set the first two members. */
struct named_ranks {
    const struct job *job;
    const struct finding *finding;
    int range, at, end;
};

/* In rank order; NULL after the last. */
const struct rank *named_ranks_next(struct named_ranks *named);

/* Add the message and the cause, as one sentence. */
void finding_add_text(struct buf *out, const struct finding *finding);

#endif
