/* The HTML report as it is being written, and what its parts share. */
#ifndef BINDCHECK_PAGE_H
#define BINDCHECK_PAGE_H

#include "render/folding.h"
#include "render/remarks.h"
#include "render/render.h"

struct page {
    FILE *stream;
    const struct verdict *verdict;
    bool all;
    struct folding folding;
    int drawn;           /* how many of its layouts have a figure */
    int *figure_of_node; /* figures count from 1; 0 if the node has none */
    struct buf out;      /* markup that is not written yet */
    struct buf text;     /* outside text, on its way to page_move_text() */
};

void page_open(struct page *page, FILE *stream, const struct verdict *verdict,
               const struct style *style);
void page_close(struct page *page);

/* Add markup. It must hold no outside text. */
void page_put(struct page *page, const char *markup);
/* Add outside text, escaped, between two pieces of markup. */
void page_put_text(struct page *page, const char *before, const char *text,
                   const char *after);
/* The same with page->text, which it empties. */
void page_move_text(struct page *page, const char *before, const char *after);

/* A remark_fn, whose context is the page. */
remark_fn page_put_remark;

/* Some CPUs of one figure. */
struct light {
    int figure;
    hwloc_bitmap_t cpus;
};

/* Within a start tag, add the attributes that make the element light up CPUs
 * when it is pointed at or focused. With no lights, add nothing. */
void page_put_lights(struct page *page, const struct light *lights, int count);

/* Account for the layouts after the first 'shown'. */
void page_put_cut_layouts(struct page *page, int shown);

/* The sections, each in a file of its name. */
void html_findings(struct page *page);
void html_figures(struct page *page);
void html_table(struct page *page);

#endif
