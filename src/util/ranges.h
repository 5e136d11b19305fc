/* A sparse set of numbers from 0, such as ranks, written as "0-3,8".
 * Zero-initialise it. Add in any order, then sort before reading. */
#ifndef BINDCHECK_RANGES_H
#define BINDCHECK_RANGES_H

#include "util/buf.h"
#include "util/errmsg.h"

#include <stdbool.h>

struct range {
    int first, last;
};

struct ranges {
    struct range *items;
    int count;
};

void ranges_add(struct ranges *set, int first, int last);
/* Order the ranges, and join those that touch. */
void ranges_sort(struct ranges *set);
/* Add a list such as "0-3, 8" or "0-14:2" (with a stride) and sort. */
int ranges_parse(struct ranges *set, const char *text, int max,
                 struct errmsg *err);
void ranges_free(struct ranges *set);

bool ranges_contain(const struct ranges *set, int number);
int ranges_size(const struct ranges *set);

/* Add the set as text. If 'most' is above 0, "..." stands for the ranges after
 * that many. */
void ranges_format(struct buf *out, const struct ranges *set, int most);

#endif
