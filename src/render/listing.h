/* Which rows the table of ranks has: all of them, or those of a large job,
 * folded to fit a number of lines. */
#ifndef BINDCHECK_LISTING_H
#define BINDCHECK_LISTING_H

#include "render/folding.h"
#include "render/rows.h"

struct listing {
    const struct folding *folding;
    bool all;
    bool folded;
    int shown; /* if it is folded, how many layouts have rows */
    struct excerpt *excerpts;
};

/* Receives the table, a line at a time. The texts are unescaped. */
struct listing_reader {
    struct row *row; /* is filled before each call of take_row() */
    void (*take_row)(void *context);
    void (*take_heading)(const char *text, void *context);  /* of a layout */
    void (*take_omission)(const char *text, void *context); /* below one */
    void *context;
};

/* Fit the job in 'lines', unless 'all' is set. It borrows the folding. */
struct listing listing_make(const struct folding *folding, bool all, int lines);
void listing_free(struct listing *listing);

/* Go through the lines, other than the titles. The caller accounts for layouts
 * that are not shown, with folding_add_cut(). */
void listing_read(const struct listing *listing,
                  const struct listing_reader *reader);

#endif
