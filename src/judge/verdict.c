#include "config.h"

#include "judge/verdict.h"

#include "judge/trial.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool applies(const struct trial *trial, const struct rule *rule)
{
    return !(rule->needs & NEEDS_FINAL_MASKS &&
             !trial_masks_are_final(trial)) &&
           !(rule->needs & NEEDS_ALL_RANKS && !trial_sees_all_ranks(trial));
}

static void try_rules(struct trial *trial)
{
    for (int i = 0; i < trial->layouts.count; i++) {
        trial_enter(trial, &trial->layouts.items[i]);
        for (trial->rule = rules; trial->rule < rules + rule_count;
             trial->rule++)
            if (trial->rule->check_node && applies(trial, trial->rule))
                trial->rule->check_node(trial);
    }
    trial_enter(trial, NULL);
    for (trial->rule = rules; trial->rule < rules + rule_count; trial->rule++)
        if (trial->rule->check_job && applies(trial, trial->rule))
            trial->rule->check_job(trial);
}

static int first_rank(const struct finding *finding)
{
    return finding->ranks.count ? finding->ranks.items[0].first : -1;
}

static int by_gravity(const void *a, const void *b)
{
    const struct finding *x = a, *y = b;

    if (x->severity != y->severity)
        return (int)y->severity - (int)x->severity;
    if (x->rule != y->rule)
        return x->rule < y->rule ? -1 : 1;
    if (x->expectation != y->expectation)
        return x->expectation < y->expectation ? -1 : 1;
    if (first_rank(x) != first_rank(y))
        return first_rank(x) - first_rank(y);
    return strcmp(x->message, y->message);
}

/* Nodes with one layout run the same programs. */
static bool has_several_programs(const struct trial *trial)
{
    for (int i = 0; i < trial->layouts.count; i++) {
        const struct node *node = trial->layouts.items[i].nodes[0];

        for (int local = 0; local < node->nranks; local++)
            if (node->ranks[local]->setup->program !=
                trial->job->ranks[0].setup->program)
                return true;
    }
    return false;
}

struct verdict *verdict_reach(const struct job *job,
                              const struct policy *policy)
{
    struct verdict *verdict = xcalloc(1, sizeof(*verdict));
    struct trial trial = {
        .job = job, .policy = policy, .layouts = trial_layouts(job)};

    trial.several_programs = has_several_programs(&trial);
    *verdict = (struct verdict){
        .job = job, .policy = policy, .worst = xcalloc((size_t)job->nranks, 1)};
    try_rules(&trial);
    docket_close(&trial.docket, verdict);
    if (verdict->nfindings > 0)
        qsort(verdict->findings, (size_t)verdict->nfindings,
              sizeof(*verdict->findings), by_gravity);
    node_groups_free(&trial.layouts);
    ranges_free(&trial.untested);
    return verdict;
}

void verdict_destroy(struct verdict *verdict)
{
    if (!verdict)
        return;
    for (int i = 0; i < verdict->nfindings; i++) {
        struct finding *finding = &verdict->findings[i];

        ranges_free(&finding->ranks);
        free(finding->hosts);
        free(finding->message);
        free(finding->cause);
        free(finding->fix);
    }
    free(verdict->findings);
    free(verdict->worst);
    free(verdict);
}

bool verdict_fails_on(const struct verdict *verdict, enum severity severity)
{
    enum fail_on fail_on = verdict->policy->fail_on;

    return (severity == SEVERITY_ERROR && fail_on != FAIL_ON_NEVER) ||
           (severity == SEVERITY_WARNING && fail_on == FAIL_ON_WARNING);
}

bool verdict_fails(const struct verdict *verdict)
{
    for (int severity = SEVERITY_WARNING; severity <= SEVERITY_ERROR;
         severity++)
        if (verdict->counts[severity] > 0 &&
            verdict_fails_on(verdict, (enum severity)severity))
            return true;
    return false;
}

const char *verdict_word(const struct verdict *verdict)
{
    if (verdict->counts[SEVERITY_ERROR] > 0 || verdict_fails(verdict))
        return "fail";
    return verdict->counts[SEVERITY_WARNING] > 0 ? "warn" : "pass";
}

bool verdict_flags(const struct verdict *verdict, const struct rank *rank)
{
    return verdict->worst[rank - verdict->job->ranks] >= SEVERITY_WARNING;
}

void verdict_add_summary(struct buf *out, const struct verdict *verdict)
{
    for (const char *letter = verdict_word(verdict); *letter; letter++)
        buf_putc(out, toupper((unsigned char)*letter));
    buf_puts(out, ": ");
    text_add_count(out, verdict->job->nranks, "rank");
    buf_puts(out, " on ");
    text_add_count(out, verdict->job->nnodes, "node");
    for (int severity = SEVERITY_ERROR; severity > SEVERITY_NONE; severity--)
        if (verdict->counts[severity] > 0) {
            buf_puts(out, ", ");
            text_add_count(out, verdict->counts[severity],
                           severity_name((enum severity)severity));
        }
}

const struct rank *named_ranks_next(struct named_ranks *named)
{
    while (named->at == named->end) {
        if (named->range == named->finding->ranks.count)
            return NULL;

        struct range range = named->finding->ranks.items[named->range++];

        named->at = job_find_rank(named->job, range.first);
        named->end = job_find_rank(named->job, range.last + 1);
    }
    return &named->job->ranks[named->at++];
}

void finding_add_text(struct buf *out, const struct finding *finding)
{
    buf_puts(out, finding->message);
    if (finding->cause)
        buf_printf(out, "; likely cause: %s", finding->cause);
}
