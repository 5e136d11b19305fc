/* Small services for reading and writing text. */
#ifndef BINDCHECK_TEXT_H
#define BINDCHECK_TEXT_H

#include "util/buf.h"

#include <stdbool.h>

/* Add outside text as printable ASCII: other bytes become \xNN. */
void text_add_terminal(struct buf *out, const char *text);
/* Add UTF-8 text to XML or HTML, as content or inside quotes. */
void text_add_markup(struct buf *out, const char *text);
/* Add UTF-8 text as a JSON string, quotes included. */
void text_add_json(struct buf *out, const char *text);
/* Add one CSV cell that no spreadsheet takes for a formula. */
void text_add_csv(struct buf *out, const char *text);

/* Add 'text' and a newline, broken at spaces to fit 'width'. The first line
 * continues the buffer's last one; the others start at column 'indent'. */
void text_add_wrapped(struct buf *out, const char *text, int indent, int width);

/* Add "1 core" or "2 cores". */
void text_add_count(struct buf *out, int64_t count, const char *noun);
/* "s" unless 'count' is 1. */
const char *text_plural(int64_t count);

/* Cut white space from both ends, in place. */
char *text_trim(char *text);
bool text_starts_with(const char *text, const char *prefix);

/* Read decimal digits at '*cursor' and advance it. Fails, without advancing,
 * if there are none or the number is above 'max'. */
bool text_scan_int(const char **cursor, int max, int *value);
/* The whole of 'text' (which may be NULL) as a number from 0, or -1. */
int text_to_int(const char *text);

/* Compare keywords as people type them: in any case, with _ for -. */
bool text_same_word(const char *typed, const char *word);
/* The position of a keyword in a NULL-ended list, or -1. */
int text_find_word(const char *typed, const char *const *words);
/* Add a NULL-ended list as "a, b or c". */
void text_add_choices(struct buf *out, const char *const *words);

#endif
