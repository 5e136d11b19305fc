#include "config.h"

#include "judge/docket.h"

#include "util/hostlist.h"

#include <stdlib.h>
#include <string.h>

/* A message names this many ranges of ranks or hosts, and counts the rest. */
enum { RANGES_NAMED = 6 };

struct docket_entry {
    const struct rule *rule;
    struct claim claim;
    struct ranges ranks;
};

static void claim_free(struct claim *claim)
{
    buf_free(&claim->text);
    buf_free(&claim->cause);
    buf_free(&claim->fix);
}

struct ranges *docket_file(struct docket *docket, const struct rule *rule,
                           struct claim *claim)
{
    if (claim->severity == SEVERITY_NONE)
        claim->severity = rule->severity;

    char *key =
        xasprintf("%s %d %p %s\n%s\n%s", rule->id, claim->severity,
                  (const void *)claim->expectation, buf_text(&claim->text),
                  buf_text(&claim->cause), buf_text(&claim->fix));
    struct dict_entry *known = dict_put(&docket->known, key, strlen(key));
    struct docket_entry *entry = known->value;

    free(key);
    if (entry) {
        claim_free(claim);
        return &entry->ranks;
    }
    entry = known->value = xcalloc(1, sizeof(*entry));
    *entry = (struct docket_entry){.rule = rule, .claim = *claim};
    APPEND(docket->entries, docket->count, entry);
    return &entry->ranks;
}

/* Where a finding's ranks are. */
struct whereabouts {
    const char **hosts;
    int nhosts; /* with repeats */
    bool several_hosts;
    bool several_nodes;
};

static struct whereabouts mark_ranks(struct verdict *verdict,
                                     const struct finding *finding)
{
    struct named_ranks named = {.job = verdict->job, .finding = finding};
    struct whereabouts where = {0};
    const struct rank *first = NULL;

    for (const struct rank *rank; (rank = named_ranks_next(&named));) {
        unsigned char *worst = &verdict->worst[rank - verdict->job->ranks];

        if (*worst < finding->severity)
            *worst = (unsigned char)finding->severity;
        if (!first || where.hosts[where.nhosts - 1] != rank->host)
            APPEND(where.hosts, where.nhosts, rank->host);
        first = first ? first : rank;
        where.several_hosts |= rank->host != first->host;
        where.several_nodes |= rank->node != first->node;
    }
    return where;
}

static void add_ranks(struct buf *out, const struct ranges *ranks)
{
    int count = ranges_size(ranks);

    if (ranks->count > RANGES_NAMED)
        buf_printf(out, "%d ranks (", count);
    else
        buf_puts(out, count == 1 ? "rank " : "ranks ");
    ranges_format(out, ranks, RANGES_NAMED);
    buf_puts(out, ranks->count > RANGES_NAMED ? ")" : "");
}

static void add_verb(struct buf *out, const char *verb, bool several)
{
    const char *bar = strchr(verb, '|');

    if (bar && several)
        buf_printf(out, " %s ", bar + 1);
    else
        buf_printf(out, " %.*s ", (int)strcspn(verb, "|"), verb);
}

static char *word_message(struct claim *claim, const struct ranges *ranks,
                          const struct whereabouts *where)
{
    struct buf out = {0};

    if (claim->subject == SUBJECT_RANKS) {
        add_ranks(&out, ranks);
        buf_puts(&out, where->nhosts ? " on " : "");
    }
    if (claim->subject != SUBJECT_NONE) {
        hostlist_format(&out, where->hosts, where->nhosts, RANGES_NAMED);
        add_verb(&out, claim->verb,
                 claim->subject == SUBJECT_RANKS ? ranges_size(ranks) > 1
                                                 : where->several_hosts);
    }
    buf_puts(&out, buf_text(&claim->text));
    if (claim->per_node && where->several_nodes)
        buf_puts(&out, ", on each node");
    return buf_take(&out);
}

static void add_finding(struct verdict *verdict, struct docket_entry *entry)
{
    struct claim *claim = &entry->claim;
    struct buf hosts = {0};

    ranges_sort(&entry->ranks);

    struct finding finding = {
        .rule = entry->rule,
        .severity = claim->severity,
        .expectation = claim->expectation,
        .ranks = entry->ranks,
        .cause = claim->cause.length ? buf_take(&claim->cause) : NULL,
        .fix = claim->fix.length ? buf_take(&claim->fix)
                                 : xstrdup(entry->rule->cure),
    };
    struct whereabouts where = mark_ranks(verdict, &finding);

    hostlist_format(&hosts, where.hosts, where.nhosts, 0);
    finding.hosts = buf_take(&hosts);
    finding.message = word_message(claim, &finding.ranks, &where);
    APPEND(verdict->findings, verdict->nfindings, finding);
    verdict->counts[finding.severity]++;
    free(where.hosts);
}

void docket_close(struct docket *docket, struct verdict *verdict)
{
    for (int i = 0; i < docket->count; i++) {
        struct docket_entry *entry = docket->entries[i];

        if (policy_ignores(verdict->policy, entry->rule))
            ranges_free(&entry->ranks);
        else
            add_finding(verdict, entry);
        claim_free(&entry->claim);
        free(entry);
    }
    free(docket->entries);
    dict_free(&docket->known);
    *docket = (struct docket){0};
}
