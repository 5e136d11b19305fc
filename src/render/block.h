/* A rectangle of terminal text that can be put beside or below another.
 * Zero-initialise it. */
#ifndef BINDCHECK_BLOCK_H
#define BINDCHECK_BLOCK_H

#include "util/buf.h"

#include <stdbool.h>

struct block {
    int width; /* of its longest line; colour codes take no room */
    int height;
    struct block_line *lines;
};

/* Start a line. */
void block_break(struct block *block);
/* Continue the last line with printable ASCII. 'color' is the parameter of an
 * SGR escape sequence, such as "1;31", or NULL. */
void block_put(struct block *block, const char *text, const char *color);
/* Continue the last line with 'fill' up to a column. */
void block_fill(struct block *block, char fill, int column);
/* Continue it with outside text, broken at spaces or commas to fit 'width'. The
 * lines after the first start at column 'indent'. */
void block_put_wrapped(struct block *block, const char *text, int indent,
                       int width);
/* Add outside text as one item of a list: on the last line if it is not the
 * 'first' and fits there, otherwise on a new one. */
void block_flow_text(struct block *block, const char *text, bool first,
                     int width);

/* These take the lines of 'part', and leave it empty. */
void block_add_below(struct block *block, struct block *part);
void block_add_beside(struct block *block, struct block *part, int gap);

/* Add the lines to 'out', and leave the block empty. */
void block_drain(struct block *block, struct buf *out);
void block_free(struct block *block);

#endif
