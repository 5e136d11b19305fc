/* The default format: a table that reads well in a batch log. */
#include "config.h"

#include "render/block.h"
#include "render/findings.h"
#include "render/listing.h"
#include "util/text.h"

enum {
    MOST_MACHINES = 6,
    HOST_RANGES_NAMED = 4,
    LINE_WIDTH = 100,
    CUT_LINES = 8, /* for each list of nodes that are not shown */
    CUT_BYTES = (CUT_LINES - 3) * LINE_WIDTH,
};

/* The rows are gone through twice: to measure the columns, then to print. */
struct table {
    FILE *stream; /* NULL while measuring */
    const struct style *style;
    struct row row;
    int widths[COLUMN_COUNT];
    struct buf out, cell;
};

static void escape_cell(struct table *table, enum column column)
{
    table->cell.length = 0;
    text_add_terminal(&table->cell, buf_text(&table->row.cells[column]));
}

static void measure_row(struct table *table)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        if (table->row.shown[column]) {
            escape_cell(table, column);
            if ((int)table->cell.length > table->widths[column])
                table->widths[column] = (int)table->cell.length;
        }
}

static void print_cell(struct table *table, enum column column)
{
    escape_cell(table, column);

    int padding = table->widths[column] - (int)table->cell.length;

    if (columns[column].is_number)
        buf_repeat(&table->out, ' ', padding);
    buf_add(&table->out, table->cell.data, table->cell.length);
    if (column != COLUMN_THREADS)
        buf_repeat(&table->out, ' ',
                   columns[column].is_number ? 2 : padding + 2);
}

static void print_row(struct table *table)
{
    struct buf *out = &table->out;

    if (table->row.alarm != SEVERITY_NONE)
        findings_add_colored(out, "!", table->row.alarm, table->style);
    buf_puts(out, table->row.alarm != SEVERITY_NONE ? " " : "  ");
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        if (table->row.shown[column])
            print_cell(table, column);
    /* A rank without threads leaves the last cell empty. */
    while (out->length > 0 && out->data[out->length - 1] == ' ')
        out->length--;
    buf_putc(out, '\n');
    render_spill(out, table->stream);
}

static void take_row(void *context)
{
    struct table *table = context;

    if (table->stream)
        print_row(table);
    else
        measure_row(table);
}

static void print_line(struct table *table, const char *lead, const char *text)
{
    if (table->stream) {
        buf_puts(&table->out, lead);
        text_add_terminal(&table->out, text);
        buf_putc(&table->out, '\n');
    }
}

static void take_heading(const char *text, void *table)
{
    print_line(table, "-- ", text);
}

static void take_omission(const char *text, void *table)
{
    print_line(table, "  ", text);
}

static void read_rows(struct table *table, const struct listing *listing)
{
    row_of_titles(&table->row);
    take_row(table);
    listing_read(listing,
                 &(struct listing_reader){&table->row, take_row, take_heading,
                                          take_omission, table});
}

static void add_cut_layouts(struct buf *out, const struct listing *listing,
                            bool flagged)
{
    struct block block = {0};
    struct buf text = {0};

    if (folding_add_cut(&text, listing->folding, listing->shown, flagged,
                        CUT_BYTES)) {
        block_put(&block, "-- ", NULL);
        block_put_wrapped(&block, buf_text(&text), 3, LINE_WIDTH);
        block_drain(&block, out);
    }
    buf_free(&text);
}

static void add_machines(struct buf *out, const struct job *job, bool all)
{
    struct node_groups machines = fold_machines(job);
    int shown =
        all || machines.count < MOST_MACHINES ? machines.count : MOST_MACHINES;
    struct block block = {0};
    struct buf line = {0};

    for (int i = 0; i < shown; i++) {
        line.length = 0;
        node_group_hosts(&line, &machines.items[i],
                         all ? 0 : HOST_RANGES_NAMED);
        buf_puts(&line, ": ");
        fold_add_machine(&line, machines.items[i].nodes[0]);
        block_put_wrapped(&block, buf_text(&line), 2, LINE_WIDTH);
        block_drain(&block, out);
    }
    if (shown < machines.count)
        buf_printf(out, "... and %d more kind%s of node\n",
                   machines.count - shown, text_plural(machines.count - shown));
    buf_putc(out, '\n');
    buf_free(&line);
    node_groups_free(&machines);
}

static void write_ranks(FILE *stream, const struct verdict *verdict,
                        const struct style *style, int lines)
{
    struct table table = {.style = style};

    add_machines(&table.out, verdict->job, style->all);
    /* The titles, the two lists of cut nodes, and two lines at the end. */
    lines = render_lines_left(lines, &table.out) - 1 - 2 * CUT_LINES - 2;

    struct folding folding = folding_make(verdict);
    struct listing listing = listing_make(&folding, style->all, lines);

    row_init(&table.row, verdict, style->all);
    read_rows(&table, &listing);
    table.stream = stream;
    read_rows(&table, &listing);
    if (listing.folded) {
        add_cut_layouts(&table.out, &listing, true);
        add_cut_layouts(&table.out, &listing, false);
        buf_puts(&table.out, "-- folded: --all shows every rank and thread\n");
    }
    buf_putc(&table.out, '\n');
    render_finish(&table.out, stream);
    listing_free(&listing);
    folding_free(&folding);
    row_free(&table.row);
    buf_free(&table.cell);
}

void render_table(FILE *stream, const struct verdict *verdict,
                  const struct style *style)
{
    struct buf findings = {0};

    findings_add_text(&findings, verdict, style);
    if (!style->quiet)
        write_ranks(stream, verdict, style,
                    render_lines_left(MOST_TERMINAL_LINES, &findings));
    render_finish(&findings, stream);
}
