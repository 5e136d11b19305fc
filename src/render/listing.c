#include "config.h"

#include "render/listing.h"

#include "util/text.h"

#include <stdlib.h>

enum {
    MOST_UNFOLDED_RANKS = 64,
    MOST_UNMERGED_RANKS = 16, /* of one node */
    FEWEST_ROWS = 4,          /* of a layout, before whole layouts are cut */
    MOST_ROWS = 32,
    LINES_AROUND_ROWS = 2, /* a layout's heading, and what it leaves out */
};

/* What is shown of a layout. */
struct excerpt {
    struct rank_sets sets;
    int rows;
};

static bool fits_unfolded(const struct job *job, int lines)
{
    if (job->nranks > MOST_UNFOLDED_RANKS)
        return false;
    for (int i = 0; i < job->nranks; i++)
        if (rank_has_pinned_workers(&job->ranks[i]))
            lines -= job->ranks[i].nworkers;
    return job->nranks <= lines;
}

/* The first layout is shown well; the others share the remaining lines. */
static int rows_allowed(const struct listing *listing, int lines)
{
    int waiting = listing->folding->count - listing->shown;
    int rows = lines / waiting - LINES_AROUND_ROWS;

    if (listing->shown == 0 || rows > MOST_ROWS)
        return MOST_ROWS;
    return rows < FEWEST_ROWS ? FEWEST_ROWS : rows;
}

static int count_flagged(const struct verdict *verdict,
                         const struct rank_sets *sets)
{
    int flagged = 0;

    for (int i = 0; i < sets->count; i++)
        flagged += verdict_flags(verdict, sets->items[i].first);
    return flagged;
}

/* An odd node that cannot be shown whole is shown by its flagged ranks alone,
 * which leaves room for more such nodes. */
static struct excerpt make_excerpt(const struct listing *listing, int rows)
{
    const struct verdict *verdict = listing->folding->verdict;
    const struct node *node =
        listing->folding->layouts[listing->shown].group->nodes[0];
    struct rank_sets sets =
        fold_ranks(verdict, node,
                   node->nranks > MOST_UNMERGED_RANKS || node->nranks > rows);
    int flagged = count_flagged(verdict, &sets);

    if (sets.count <= rows)
        rows = sets.count;
    else if (listing->shown > 0 && flagged > 0 && flagged < rows)
        rows = flagged;
    return (struct excerpt){sets, rows};
}

static void fold(struct listing *listing, int lines)
{
    while (listing->shown < listing->folding->count) {
        int rows = rows_allowed(listing, lines);

        if (listing->shown > 0 && lines < rows + LINES_AROUND_ROWS)
            return;

        struct excerpt excerpt = make_excerpt(listing, rows);

        lines -= 1 + excerpt.rows + (excerpt.rows < excerpt.sets.count);
        APPEND(listing->excerpts, listing->shown, excerpt);
    }
}

struct listing listing_make(const struct folding *folding, bool all, int lines)
{
    struct listing listing = {.folding = folding, .all = all};

    listing.folded = !all && !fits_unfolded(folding->verdict->job, lines);
    if (listing.folded)
        fold(&listing, lines);
    return listing;
}

void listing_free(struct listing *listing)
{
    for (int i = 0; i < listing->shown; i++)
        rank_sets_free(&listing->excerpts[i].sets);
    free(listing->excerpts);
}

static void read_rank(const struct rank *rank, bool all,
                      const struct listing_reader *reader)
{
    bool pinned = rank_has_pinned_workers(rank);

    row_of_rank(reader->row, rank);
    reader->take_row(reader->context);
    for (int i = 0; i < rank->nthreads; i++)
        if (all || (pinned && rank->threads[i].role == ROLE_WORKER)) {
            row_of_thread(reader->row, rank, &rank->threads[i]);
            reader->take_row(reader->context);
        }
}

/* Where rows must be left out, flagged ones stay. Returns the ranks left
 * out. */
static int read_sets(const struct verdict *verdict,
                     const struct excerpt *excerpt,
                     const struct listing_reader *reader)
{
    int flagged = count_flagged(verdict, &excerpt->sets), shown = 0, hidden = 0;

    for (int i = 0; i < excerpt->sets.count; i++) {
        const struct rank_set *set = &excerpt->sets.items[i];
        bool is_flagged = verdict_flags(verdict, set->first);

        flagged -= is_flagged;
        if (shown + (is_flagged ? 0 : flagged) >= excerpt->rows) {
            hidden += set->count;
            continue;
        }
        row_of_set(reader->row, set);
        reader->take_row(reader->context);
        shown++;
    }
    return hidden;
}

static void read_layout(const struct listing *listing, int index,
                        const struct listing_reader *reader)
{
    const struct layout *layout = &listing->folding->layouts[index];
    struct buf text = {0};

    layout_add_hosts(&text, layout, false);
    buf_puts(&text, ": ");
    layout_add_census(&text, layout);
    reader->take_heading(buf_text(&text), reader->context);

    int hidden =
        read_sets(listing->folding->verdict, &listing->excerpts[index], reader);

    if (hidden > 0) {
        text.length = 0;
        buf_puts(&text, "... and ");
        text_add_count(&text, hidden, "more rank");
        reader->take_omission(buf_text(&text), reader->context);
    }
    buf_free(&text);
}

void listing_read(const struct listing *listing,
                  const struct listing_reader *reader)
{
    const struct job *job = listing->folding->verdict->job;

    for (int i = 0; i < listing->shown; i++)
        read_layout(listing, i, reader);
    for (int i = 0; i < job->nranks && !listing->folded; i++)
        read_rank(&job->ranks[i], listing->all, reader);
}
