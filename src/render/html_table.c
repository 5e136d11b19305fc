/* The HTML report's table of ranks. */
#include "config.h"

#include "render/listing.h"
#include "render/page.h"

enum { MOST_LINES = 1000 };

struct table {
    struct page *page;
    struct row row;
    int width; /* in columns, with that of the flags */
};

static void put_titles(struct table *table)
{
    page_put(table->page, "<thead><tr><td></td>");
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        if (table->row.shown[column]) {
            page_put_text(table->page,
                          columns[column].is_number ? "<th class=\"n\">"
                                                    : "<th>",
                          columns[column].title, "</th>");
            table->width++;
        }
    page_put(table->page, "</tr></thead>\n");
}

static void put_row_lights(struct page *page, const struct row *row)
{
    int figure = page->figure_of_node[row->node - page->verdict->job->nodes];

    if (figure > 0 && row->cpus && row->cpus->count > 0)
        page_put_lights(page, &(struct light){figure, row->cpus->bits}, 1);
}

/* HTML lets cells and rows go without end tags, which saves a third. */
static void take_row(void *context)
{
    struct table *table = context;
    struct page *page = table->page;
    struct row *row = &table->row;

    page_put(page, "<tr");
    put_row_lights(page, row);
    if (row->alarm == SEVERITY_NONE)
        page_put(page, "><td>");
    else
        buf_printf(&page->out, " class=\"%s\"><td title=\"%s\">!",
                   severity_name(row->alarm), severity_name(row->alarm));
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        if (row->shown[column])
            page_put_text(
                page, columns[column].is_number ? "<td class=\"n\">" : "<td>",
                buf_text(&row->cells[column]), "");
    page_put(page, "\n");
}

static void put_wide_row(struct table *table, const char *kind,
                         const char *text)
{
    buf_printf(&table->page->out, "<tr class=\"%s\"><td colspan=\"%d\">", kind,
               table->width);
    page_put_text(table->page, "", text, "\n");
}

static void take_heading(const char *text, void *table)
{
    put_wide_row(table, "heading", text);
}

static void take_omission(const char *text, void *table)
{
    put_wide_row(table, "omission", text);
}

void html_table(struct page *page)
{
    struct table table = {.page = page, .width = 1};
    struct listing listing =
        listing_make(&page->folding, page->all, MOST_LINES);

    row_init(&table.row, page->verdict, page->all);
    page_put(page, "<section id=\"ranks\">\n<h2>Ranks</h2>\n"
                   "<div class=\"scroller\"><table>\n");
    put_titles(&table);
    page_put(page, "<tbody>\n");
    listing_read(&listing,
                 &(struct listing_reader){&table.row, take_row, take_heading,
                                          take_omission, &table});
    page_put(page, "</tbody></table></div>\n");
    if (listing.folded) {
        page_put_cut_layouts(page, listing.shown);
        page_put(page, "<p class=\"hint\">Folded: <code>--all</code> shows "
                       "every rank and thread.</p>\n");
    }
    page_put(page, "</section>\n");
    listing_free(&listing);
    row_free(&table.row);
}
