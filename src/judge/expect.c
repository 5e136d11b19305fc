/* The rules that hold a job to its policy. */
#include "config.h"

#include "judge/trial.h"

#include <string.h>

enum { LONGEST_QUOTE = 72 };

static void add_quoted(struct buf *out, const struct expectation *expectation)
{
    const char *text =
        expectation->text + (expectation->warns ? sizeof("warn") : 0);

    buf_printf(out, "%.*s%s", LONGEST_QUOTE, text,
               strlen(text) > LONGEST_QUOTE ? "..." : "");
}

/* Its text ends where what was found is to follow. */
static struct claim start_claim(const struct expectation *expectation,
                                bool whole_job)
{
    struct claim claim = {.severity = expectation->warns ? SEVERITY_WARNING
                                                         : SEVERITY_ERROR,
                          .subject = whole_job ? SUBJECT_NONE : SUBJECT_RANKS,
                          .verb = "breaks|break",
                          .expectation = expectation};

    buf_puts(&claim.text, whole_job ? "the job breaks the policy: wanted "
                                    : "the policy: wanted ");
    add_quoted(&claim.text, expectation);
    buf_puts(&claim.text, ", found ");
    return claim;
}

/* The inquiry's node stands for the whole group. */
static void accuse(struct trial *trial, struct inquiry *inquiry,
                   const struct node_group *group)
{
    const struct expectation *expectation = inquiry->expectation;
    struct claim claim = start_claim(expectation, expectation->key->whole_job);

    buf_puts(&claim.text, buf_text(&inquiry->found));
    if (expectation->key->remedy && inquiry->could_hold) {
        trial_enter(trial, group);
        expectation->key->remedy(&claim.fix, expectation, trial);
        trial_enter(trial, NULL);
    }

    struct ranges *ranks = docket_file(&trial->docket, trial->rule, &claim);

    for (int i = 0; i < group->count; i++)
        FOR_EACH_BIT (position, inquiry->failed) {
            int id = i == 0 ? inquiry->ranks[position]->id
                            : group->nodes[i]->ranks[position]->id;

            ranges_add(ranks, id, id);
        }
}

/* Returns whether the expectation could have failed. */
static bool hold_group_to(struct trial *trial,
                          const struct expectation *expectation,
                          const struct node_group *group)
{
    struct inquiry inquiry =
        inquiry_hold(expectation, trial->job, group->nodes[0]);
    bool failed = !hwloc_bitmap_iszero(inquiry.failed);
    bool tested = failed || inquiry.could_fail;

    if (failed)
        accuse(trial, &inquiry, group);
    inquiry_free(&inquiry);
    return tested;
}

/* `ps` sees one node of a job, and ranks can be missing from a `run`. */
static bool names_no_rank(const struct trial *trial,
                          const struct expectation *expectation)
{
    const struct job *job = trial->job;

    return expectation->ranks.count > 0 && job->info.source != SOURCE_PS &&
           trial_sees_all_ranks(trial) &&
           expectation->ranks.items[0].first > job->ranks[job->nranks - 1].id;
}

static void accuse_of_absence(struct trial *trial,
                              const struct expectation *expectation)
{
    struct claim claim = start_claim(expectation, true);

    buf_printf(&claim.text, "no such rank among its %d", trial->job->nranks);
    docket_file(&trial->docket, trial->rule, &claim);
}

static bool hold_job_to(struct trial *trial,
                        const struct expectation *expectation)
{
    bool tested = false;

    if (names_no_rank(trial, expectation)) {
        accuse_of_absence(trial, expectation);
        return true;
    }
    for (int i = 0; i < trial->layouts.count; i++) {
        const struct node_group *group = &trial->layouts.items[i];

        if (expectation->ranks.count == 0) {
            tested |= hold_group_to(trial, expectation, group);
            continue;
        }
        /* Nodes with one layout have different ranks. */
        for (int n = 0; n < group->count; n++)
            tested |= hold_group_to(trial, expectation,
                                    &(struct node_group){1, &group->nodes[n]});
    }
    return tested;
}

void check_expectations(struct trial *trial)
{
    for (int i = 0; i < trial->policy->nexpectations; i++)
        if (!hold_job_to(trial, &trial->policy->expectations[i]))
            ranges_add(&trial->untested, i, i);
}

void check_untested(struct trial *trial)
{
    for (int i = 0; i < trial->policy->nexpectations; i++) {
        struct claim claim = {.subject = SUBJECT_NONE,
                              .expectation = &trial->policy->expectations[i]};

        if (!ranges_contain(&trial->untested, i))
            continue;
        add_quoted(&claim.text, claim.expectation);
        buf_puts(&claim.text, " could not have failed here");
        docket_file(&trial->docket, trial->rule, &claim);
    }
}
