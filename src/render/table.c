/* The default format: a table that reads well in a batch log. */
#include "config.h"

#include "render/findings.h"
#include "render/folding.h"
#include "render/rows.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_UNFOLDED_RANKS = 64,
    MOST_LINES = 200,
    MOST_MACHINES = 6,
    MOST_CUT_LINES = 8,
    HOST_RANGES_NAMED = 4,
    HOST_RANGES_CUT = 100,
    LINE_WIDTH = 100,
};

/* The rows are gone through twice: to measure the columns, then to print. */
struct table {
    FILE *stream; /* NULL while measuring */
    const struct verdict *verdict;
    const struct style *style;
    struct row row;
    int widths[COLUMN_COUNT];
    struct buf out, cell;
};

static void add_cell(struct table *table, enum column column)
{
    int padding = table->widths[column] - (int)table->cell.length;

    if (columns[column].is_number)
        buf_repeat(&table->out, ' ', padding);
    buf_add(&table->out, table->cell.data, table->cell.length);
    if (column != COLUMN_THREADS)
        buf_repeat(&table->out, ' ',
                   columns[column].is_number ? 2 : padding + 2);
}

static void emit_row(struct table *table)
{
    if (table->stream && table->row.flagged)
        findings_add_colored(&table->out, "! ", SEVERITY_ERROR, table->style);
    else if (table->stream)
        buf_puts(&table->out, "  ");
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        if (!table->row.shown[column])
            continue;
        table->cell.length = 0;
        text_add_terminal(&table->cell, buf_text(&table->row.cells[column]));
        if (table->stream)
            add_cell(table, column);
        else if ((int)table->cell.length > table->widths[column])
            table->widths[column] = (int)table->cell.length;
    }
    if (table->stream) {
        buf_putc(&table->out, '\n');
        render_spill(&table->out, table->stream);
    }
}

/* Also empties 'line'. */
static void emit_line(struct table *table, struct buf *line)
{
    if (table->stream) {
        text_add_terminal(&table->out, buf_text(line));
        buf_putc(&table->out, '\n');
    }
    buf_free(line);
}

static void emit_every_rank(struct table *table)
{
    const struct job *job = table->verdict->job;

    for (const struct rank *rank = job->ranks; rank < job->ranks + job->nranks;
         rank++) {
        bool pinned = rank_has_pinned_workers(rank);

        row_of_rank(&table->row, rank);
        emit_row(table);
        for (int i = 0; i < rank->nthreads; i++)
            if (table->style->all ||
                (pinned && rank->threads[i].role == ROLE_WORKER)) {
                row_of_thread(&table->row, rank, &rank->threads[i]);
                emit_row(table);
            }
    }
}

static void emit_heading(struct table *table, const struct node_group *group)
{
    struct buf line = {0};

    buf_puts(&line, "-- ");
    node_group_hosts(&line, group, HOST_RANGES_NAMED);
    buf_puts(&line, ": ");
    if (group->count > 1)
        buf_printf(&line, "%d nodes alike, each with ", group->count);
    text_add_count(&line, group->nodes[0]->nranks, "rank");
    emit_line(table, &line);
}

/* Where rows must be left out, flagged ones stay. */
static void emit_layout(struct table *table, const struct layout *layout)
{
    int flagged = 0, shown = 0, hidden = 0;
    struct buf line = {0};

    emit_heading(table, layout->group);
    for (int i = 0; i < layout->sets.count; i++)
        flagged += verdict_flags(table->verdict, layout->sets.items[i].first);
    for (int i = 0; i < layout->sets.count; i++) {
        const struct rank_set *set = &layout->sets.items[i];
        bool is_flagged = verdict_flags(table->verdict, set->first);

        flagged -= is_flagged;
        if (shown + (is_flagged ? 0 : flagged) >= layout->rows) {
            hidden += set->count;
            continue;
        }
        row_of_set(&table->row, set);
        emit_row(table);
        shown++;
    }
    if (hidden > 0) {
        buf_printf(&line, "  ... and %d more rank%s", hidden,
                   text_plural(hidden));
        emit_line(table, &line);
    }
}

/* A host list has no spaces to wrap at. */
static void emit_long_list(struct table *table, const char *list)
{
    for (int lines = 1; *list; lines++) {
        size_t length = strlen(list);
        const char *comma = length > LINE_WIDTH && lines < MOST_CUT_LINES
                                ? strchr(list + LINE_WIDTH - 20, ',')
                                : NULL;
        struct buf line = {0};

        length = comma ? (size_t)(comma + 1 - list) : length;
        buf_printf(&line, "   %.*s", (int)length, list);
        emit_line(table, &line);
        list += length;
    }
}

static void emit_cut_layouts(struct table *table, const struct folding *folding,
                             bool flagged)
{
    struct node_group cut = {0};
    struct buf line = {0};

    for (int i = folding->shown; i < folding->groups.count; i++) {
        const struct layout *layout = &folding->layouts[i];

        for (int n = 0; layout->flagged == flagged && n < layout->group->count;
             n++)
            APPEND(cut.nodes, cut.count, layout->group->nodes[n]);
    }
    if (cut.count == 0)
        return;
    buf_printf(&line, "-- %d more node%s with other layouts, %s:", cut.count,
               text_plural(cut.count), flagged ? "flagged" : "not flagged");
    emit_line(table, &line);
    node_group_hosts(&line, &cut, HOST_RANGES_CUT);
    emit_long_list(table, buf_text(&line));
    buf_free(&line);
    free(cut.nodes);
}

static void emit_rows(struct table *table, const struct folding *folding)
{
    struct buf line = {0};

    row_of_titles(&table->row);
    emit_row(table);
    if (!folding) {
        emit_every_rank(table);
        return;
    }
    for (int i = 0; i < folding->shown; i++)
        emit_layout(table, &folding->layouts[i]);
    emit_cut_layouts(table, folding, true);
    emit_cut_layouts(table, folding, false);
    buf_puts(&line, "-- folded: --all shows every rank and thread");
    emit_line(table, &line);
}

static void add_machines(struct buf *out, const struct job *job, bool all)
{
    struct node_groups machines = fold_machines(job);
    int shown =
        all || machines.count < MOST_MACHINES ? machines.count : MOST_MACHINES;
    struct buf line = {0};

    for (int i = 0; i < shown; i++) {
        line.length = 0;
        node_group_hosts(&line, &machines.items[i],
                         all ? 0 : HOST_RANGES_NAMED);
        buf_puts(&line, ": ");
        fold_add_machine(&line, machines.items[i].nodes[0]);
        text_add_terminal(out, buf_text(&line));
        buf_putc(out, '\n');
    }
    if (shown < machines.count)
        buf_printf(out, "... and %d more kinds of node\n",
                   machines.count - shown);
    buf_putc(out, '\n');
    buf_free(&line);
    node_groups_free(&machines);
}

static int count_lines(const struct buf *text)
{
    int lines = 0;

    for (size_t i = 0; i < text->length; i++)
        lines += text->data[i] == '\n';
    return lines;
}

static void write_ranks(FILE *stream, const struct verdict *verdict,
                        const struct style *style, int lines)
{
    struct table table = {.verdict = verdict, .style = style};
    bool folds = !style->all && verdict->job->nranks > MOST_UNFOLDED_RANKS;
    struct folding folding = {0};

    add_machines(&table.out, verdict->job, style->all);
    /* The titles, the two lists of cut nodes, and two lines at the end. */
    lines -= count_lines(&table.out) + 1 + 2 * (1 + MOST_CUT_LINES) + 2;
    if (folds)
        folding = folding_make(verdict, lines);
    row_init(&table.row, verdict, style->all);
    emit_rows(&table, folds ? &folding : NULL);
    table.stream = stream;
    emit_rows(&table, folds ? &folding : NULL);
    buf_putc(&table.out, '\n');
    render_finish(&table.out, stream);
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
                    MOST_LINES - count_lines(&findings));
    render_finish(&findings, stream);
}
