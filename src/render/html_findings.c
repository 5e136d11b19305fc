/* The HTML report's findings, and the remarks that go with them. */
#include "config.h"

#include "render/findings.h"
#include "render/page.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_FINDINGS = 200,
    MOST_OPEN = 3, /* of one rule; the others take a click */
    MOST_LINKS = 6,
};

/* The CPUs of a finding's ranks, in each figure that stands for any of them. */
struct lighting {
    int count;
    struct light *lights; /* with their bitmaps */
};

static struct lighting find_lighting(const struct page *page,
                                     const struct finding *finding)
{
    struct named_ranks named = {.job = page->verdict->job, .finding = finding};
    struct lighting lighting = {0};
    struct dict figures = {0};

    for (const struct rank *rank; (rank = named_ranks_next(&named));) {
        int figure = page->figure_of_node[rank->node];

        if (figure == 0)
            continue;

        int at = dict_put(&figures, &figure, sizeof(figure))->number;

        APPEND_IF_NEW(lighting.lights, lighting.count, at,
                      ((struct light){figure, xbitmap(NULL)}));
        hwloc_bitmap_or(lighting.lights[at].cpus, lighting.lights[at].cpus,
                        rank->cpus->bits);
    }
    dict_free(&figures);
    return lighting;
}

static void lighting_free(struct lighting *lighting)
{
    for (int i = 0; i < lighting->count; i++)
        hwloc_bitmap_free(lighting->lights[i].cpus);
    free(lighting->lights);
}

static void put_links(struct page *page, const struct lighting *lighting)
{
    if (lighting->count == 0 || page->folding.count == 1)
        return;
    buf_printf(&page->out, " <small class=\"links\">layout%s ",
               text_plural(lighting->count));
    for (int i = 0; i < lighting->count && i < MOST_LINKS; i++)
        buf_printf(&page->out, "%s<a href=\"#layout-%d\">%d</a>", i ? ", " : "",
                   lighting->lights[i].figure, lighting->lights[i].figure);
    if (lighting->count > MOST_LINKS)
        buf_printf(&page->out, " and %d more", lighting->count - MOST_LINKS);
    page_put(page, "</small>");
}

static void put_advice(struct page *page, const struct finding *finding,
                       const struct finding *above)
{
    bool is_general = strcmp(finding->fix, finding->rule->cure) == 0;

    if (finding->cause)
        page_put_text(page, "<dt>cause</dt><dd>", finding->cause, "</dd>");
    if (is_general && finding->severity == SEVERITY_NOTE)
        return;
    if (above && strcmp(finding->fix, above->fix) == 0)
        page_put(page, "<dt>fix</dt><dd>as above</dd>");
    else if (is_general)
        page_put_text(page, "<dt>fix</dt><dd>", finding->fix, "</dd>");
    else
        page_put_text(page, "<dt>fix</dt><dd><code>", finding->fix,
                      "</code></dd>");
}

/* 'above' is the previous finding of its run, or NULL. */
static void put_finding(struct page *page, const struct finding *finding,
                        const struct finding *above)
{
    const char *severity = severity_name(finding->severity);
    struct lighting lighting = find_lighting(page, finding);

    buf_printf(&page->out, "<article class=\"finding %s\"", severity);
    page_put_lights(page, lighting.lights, lighting.count);
    buf_printf(&page->out, "><b class=\"badge\">%s</b> ", severity);
    page_put_text(page, "<p><span>", finding->message, "</span> ");
    page_put_text(page, "<code class=\"rule\" title=\"", finding->rule->harm,
                  "\">");
    page_put_text(page, "", finding->rule->id, "</code>");
    put_links(page, &lighting);
    page_put(page, "</p><dl>");
    put_advice(page, finding, above);
    page_put(page, "</dl></article>\n");
    lighting_free(&lighting);
}

static void put_run(struct page *page, const struct finding_run *run)
{
    const char *rule = run->first->rule->id;

    for (int i = 0; i < run->shown; i++) {
        if (i == MOST_OPEN)
            buf_printf(&page->out,
                       "<details><summary>%d more %s finding%s</summary>\n",
                       run->shown - i, rule, text_plural(run->shown - i));
        put_finding(page, &run->first[i], i > 0 ? &run->first[i - 1] : NULL);
    }
    page_put(page, run->shown > MOST_OPEN ? "</details>\n" : "");
    if (run->shown < run->count) {
        buf_printf(&page->text, "%s: ", rule);
        findings_add_cut(&page->text, page->verdict->job, run);
        page_move_text(page, "<p class=\"cut\">", "</p>\n");
    }
}

void html_findings(struct page *page)
{
    const struct verdict *verdict = page->verdict;
    struct finding_runs runs = findings_select(
        verdict, page->all ? verdict->nfindings : MOST_FINDINGS);

    page_put(page, "<section id=\"findings\">\n<h2>Findings</h2>\n");
    for (int i = 0; i < runs.count; i++)
        put_run(page, &runs.items[i]);
    page_put(page, runs.count == 0 ? "<p class=\"remark\">None.</p>\n" : "");
    remarks_on_gaps(verdict->job, page_put_remark, page);
    remarks_on_scheduling(verdict->job, page->all, page_put_remark, page);
    page_put(page, "</section>\n");
    free(runs.items);
}
