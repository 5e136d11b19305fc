#include "config.h"

#include "render/page.h"

#include "model/bitmap.h"
#include "util/text.h"

#include <stdlib.h>

enum {
    /* A browser lays out this many CPUs and ranks without a noticeable wait. */
    MOST_ELEMENTS = 32768,
    MOST_FIGURES = 128,
    ALWAYS_DRAWN = 2, /* the commonest layout, and the gravest of the rest */
    CUT_BYTES = 2000,
};

static int count_figures(const struct folding *folding)
{
    int64_t elements = 0;

    for (int i = 0; i < folding->count; i++) {
        const struct node *node = folding->layouts[i].group->nodes[0];

        elements += node->topo->cpus->count + node->nranks;
        if (i == MOST_FIGURES ||
            (i >= ALWAYS_DRAWN && elements > MOST_ELEMENTS))
            return i;
    }
    return folding->count;
}

void page_open(struct page *page, FILE *stream, const struct verdict *verdict,
               const struct style *style)
{
    const struct job *job = verdict->job;

    *page = (struct page){.stream = stream,
                          .verdict = verdict,
                          .all = style->all,
                          .folding = folding_make(verdict),
                          .figure_of_node =
                              xcalloc((size_t)job->nnodes, sizeof(int))};
    if (!style->quiet)
        page->drawn =
            style->all ? page->folding.count : count_figures(&page->folding);
    for (int i = 0; i < page->drawn; i++) {
        const struct node_group *group = page->folding.layouts[i].group;

        for (int n = 0; n < group->count; n++)
            page->figure_of_node[group->nodes[n] - job->nodes] = i + 1;
    }
}

void page_close(struct page *page)
{
    render_finish(&page->out, page->stream);
    buf_free(&page->text);
    free(page->figure_of_node);
    folding_free(&page->folding);
}

void page_put(struct page *page, const char *markup)
{
    buf_puts(&page->out, markup);
    render_spill(&page->out, page->stream);
}

void page_put_text(struct page *page, const char *before, const char *text,
                   const char *after)
{
    buf_puts(&page->out, before);
    text_add_markup(&page->out, text);
    page_put(page, after);
}

void page_move_text(struct page *page, const char *before, const char *after)
{
    page_put_text(page, before, buf_text(&page->text), after);
    page->text.length = 0;
}

void page_put_remark(const char *label, const char *text, void *page)
{
    page_put_text(page, "<p class=\"remark\"><b>", label, ":</b> ");
    page_put_text(page, "", text, "</p>\n");
}

/* report.js reads data-lights="1:0-3,8 2:16". */
void page_put_lights(struct page *page, const struct light *lights, int count)
{
    for (int i = 0; i < count; i++) {
        buf_puts(&page->out, i ? " " : " tabindex=\"0\" data-lights=\"");
        buf_int(&page->out, lights[i].figure);
        buf_putc(&page->out, ':');
        bitmap_format(&page->out, lights[i].cpus, 0);
    }
    page_put(page, count > 0 ? "\"" : "");
}

void page_put_cut_layouts(struct page *page, int shown)
{
    for (int flagged = 1; flagged >= 0; flagged--)
        if (folding_add_cut(&page->text, &page->folding, shown, flagged,
                            CUT_BYTES))
            page_move_text(page, "<p class=\"cut\">", "</p>\n");
}
