#include "config.h"

#include "render/findings.h"

#include "render/remarks.h"
#include "util/hostlist.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* A finding takes up to three lines. */
enum { FINDINGS_SHOWN = 18, HOST_RANGES_NAMED = 8 };

static struct finding_runs find_runs(const struct verdict *verdict)
{
    struct finding_runs runs = {0};

    for (int i = 0; i < verdict->nfindings; i++) {
        const struct finding *finding = &verdict->findings[i];

        if (i == 0 || finding->rule != finding[-1].rule ||
            finding->severity != finding[-1].severity)
            APPEND(runs.items, runs.count,
                   ((struct finding_run){.first = finding}));
        runs.items[runs.count - 1].count++;
    }
    return runs;
}

struct finding_runs findings_select(const struct verdict *verdict, int most)
{
    struct finding_runs runs = find_runs(verdict);
    int left = most < verdict->nfindings ? most : verdict->nfindings;

    while (left > 0 && runs.count > 0)
        for (int i = 0; i < runs.count && left > 0; i++)
            if (runs.items[i].shown < runs.items[i].count) {
                runs.items[i].shown++;
                left--;
            }
    return runs;
}

void findings_add_cut(struct buf *out, const struct job *job,
                      const struct finding_run *run)
{
    const char **hosts = NULL;
    int nhosts = 0;

    for (int i = run->shown; i < run->count; i++) {
        struct named_ranks named = {.job = job, .finding = &run->first[i]};

        for (const struct rank *rank; (rank = named_ranks_next(&named));)
            if (nhosts == 0 || hosts[nhosts - 1] != rank->host)
                APPEND(hosts, nhosts, rank->host);
    }
    buf_printf(out, "%d not shown%s", run->count - run->shown,
               nhosts ? ", on " : "");
    hostlist_format(out, hosts, nhosts, HOST_RANGES_NAMED);
    buf_puts(out, "; --all lists every finding");
    free(hosts);
}

static enum severity tone_of(const struct verdict *verdict)
{
    const char *word = verdict_word(verdict);

    if (strcmp(word, "fail") == 0)
        return SEVERITY_ERROR;
    return strcmp(word, "warn") == 0 ? SEVERITY_WARNING : SEVERITY_NONE;
}

const char *findings_color(enum severity severity, const struct style *style)
{
    static const char *const colors[] = {"1;32", "36", "1;33", "1;31"};

    return style->color ? colors[severity] : NULL;
}

void findings_add_colored(struct buf *out, const char *text,
                          enum severity severity, const struct style *style)
{
    const char *color = findings_color(severity, style);

    if (color)
        buf_printf(out, "\033[%sm", color);
    text_add_terminal(out, text);
    if (color)
        buf_puts(out, "\033[0m");
}

static void add_remark(const char *label, const char *text, void *out)
{
    buf_printf(out, "%s: ", label);
    text_add_terminal(out, text);
    buf_putc(out, '\n');
}

/* Lines are not wrapped: people grep for the rule, and paste the fix. */
static void add_finding(struct buf *out, const struct finding *finding,
                        const char **last_fix, const struct style *style)
{
    findings_add_colored(out, severity_name(finding->severity),
                         finding->severity, style);
    buf_puts(out, ": ");
    text_add_terminal(out, finding->message);
    buf_printf(out, " [%s]\n", finding->rule->id);
    if (finding->cause)
        add_remark("  cause", finding->cause, out);
    if (finding->severity == SEVERITY_NOTE &&
        strcmp(finding->fix, finding->rule->cure) == 0)
        return;
    add_remark("  fix",
               strcmp(finding->fix, *last_fix) ? finding->fix : "as above",
               out);
    *last_fix = finding->fix;
}

static void add_cut(struct buf *out, const struct job *job,
                    const struct finding_run *run, const struct style *style)
{
    enum severity severity = run->first->severity;
    struct buf text = {0};

    findings_add_cut(&text, job, run);
    findings_add_colored(out, severity_name(severity), severity, style);
    buf_puts(out, ": ");
    text_add_terminal(out, buf_text(&text));
    buf_printf(out, " [%s]\n", run->first->rule->id);
    buf_free(&text);
}

static void add_verdict(struct buf *out, const struct verdict *verdict,
                        const struct style *style)
{
    struct buf line = {0};

    verdict_add_summary(&line, verdict);
    findings_add_colored(out, buf_text(&line), tone_of(verdict), style);
    buf_putc(out, '\n');
    buf_free(&line);
}

void findings_add_text(struct buf *out, const struct verdict *verdict,
                       const struct style *style)
{
    struct finding_runs runs = findings_select(
        verdict, style->all ? verdict->nfindings : FINDINGS_SHOWN);
    const char *last_fix = "";

    if (!style->quiet)
        remarks_on_scheduling(verdict->job, style->all, add_remark, out);
    remarks_on_gaps(verdict->job, add_remark, out);
    for (int i = 0; i < runs.count; i++) {
        const struct finding_run *run = &runs.items[i];

        for (int n = 0; n < run->shown; n++)
            add_finding(out, &run->first[n], &last_fix, style);
        if (run->shown < run->count)
            add_cut(out, verdict->job, run, style);
    }
    add_verdict(out, verdict, style);
    free(runs.items);
}
