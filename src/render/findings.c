#include "config.h"

#include "render/findings.h"

#include "render/remarks.h"
#include "util/hostlist.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* A finding takes up to three lines. */
enum { FINDINGS_SHOWN = 18, HOST_RANGES_NAMED = 8 };

void findings_add_colored(struct buf *out, const char *text,
                          enum severity severity, const struct style *style)
{
    static const char *const colors[] = {"1;32", "36", "1;33", "1;31"};

    if (style->color)
        buf_printf(out, "\033[%sm", colors[severity]);
    text_add_terminal(out, text);
    if (style->color)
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

static void add_cut(struct buf *out, const struct verdict *verdict,
                    const struct finding *first, int count,
                    const struct style *style)
{
    const struct job *job = verdict->job;
    const char **names = NULL;
    struct buf hosts = {0};
    int nnames = 0;

    for (const struct finding *finding = first; finding < first + count;
         finding++)
        for (int i = 0; i < finding->ranks.count; i++)
            for (int at = job_find_rank(job, finding->ranks.items[i].first);
                 at < job->nranks &&
                 job->ranks[at].id <= finding->ranks.items[i].last;
                 at++)
                if (nnames == 0 || names[nnames - 1] != job->ranks[at].host)
                    APPEND(names, nnames, job->ranks[at].host);
    hostlist_format(&hosts, names, nnames, HOST_RANGES_NAMED);
    findings_add_colored(out, severity_name(first->severity), first->severity,
                         style);
    buf_printf(out, ": %d not shown%s", count, nnames ? ", on " : "");
    text_add_terminal(out, buf_text(&hosts));
    buf_printf(out, "; --all lists every finding [%s]\n", first->rule->id);
    buf_free(&hosts);
    free(names);
}

/* How many findings from 'start' on have its rule and severity. */
static int run_length(const struct verdict *verdict, int start)
{
    const struct finding *first = &verdict->findings[start];
    int length = 1;

    while (start + length < verdict->nfindings &&
           first[length].rule == first->rule &&
           first[length].severity == first->severity)
        length++;
    return length;
}

/* The most that each run can show, so that no rule hides another. */
static int allowance(const struct verdict *verdict)
{
    for (int each = FINDINGS_SHOWN; each > 1; each--) {
        int shown = 0;

        for (int i = 0, length; i < verdict->nfindings; i += length) {
            length = run_length(verdict, i);
            shown += length < each ? length : each;
        }
        if (shown <= FINDINGS_SHOWN)
            return each;
    }
    return 1;
}

static void add_verdict(struct buf *out, const struct verdict *verdict,
                        const struct style *style)
{
    const char *word = verdict_word(verdict);
    struct buf line = {0};

    verdict_add_summary(&line, verdict);
    findings_add_colored(out, buf_text(&line),
                         *word == 'f'   ? SEVERITY_ERROR
                         : *word == 'w' ? SEVERITY_WARNING
                                        : SEVERITY_NONE,
                         style);
    buf_putc(out, '\n');
    buf_free(&line);
}

void findings_add_text(struct buf *out, const struct verdict *verdict,
                       const struct style *style)
{
    int each = style->all ? verdict->nfindings : allowance(verdict);
    int left = style->all ? verdict->nfindings : FINDINGS_SHOWN;
    const char *last_fix = "";

    if (!style->quiet)
        remarks_on_scheduling(verdict->job, style->all, add_remark, out);
    remarks_on_gaps(verdict->job, add_remark, out);
    for (int i = 0, length; i < verdict->nfindings; i += length) {
        int shown = 0;

        length = run_length(verdict, i);
        for (; shown < length && shown < each && left > 0; left--)
            add_finding(out, &verdict->findings[i + shown++], &last_fix, style);
        if (shown < length)
            add_cut(out, verdict, &verdict->findings[i + shown], length - shown,
                    style);
    }
    add_verdict(out, verdict, style);
}
