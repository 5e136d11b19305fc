#include "config.h"

#include "util/ranges.h"

#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void ranges_add(struct ranges *set, int first, int last)
{
    struct range *end = set->count ? &set->items[set->count - 1] : NULL;

    if (end && first >= end->first && first - 1 <= end->last)
        end->last = last > end->last ? last : end->last;
    else
        APPEND(set->items, set->count, ((struct range){first, last}));
}

static int by_first(const void *a, const void *b)
{
    return ((const struct range *)a)->first - ((const struct range *)b)->first;
}

void ranges_sort(struct ranges *set)
{
    struct ranges sorted = {0};

    if (set->count < 2)
        return;
    qsort(set->items, (size_t)set->count, sizeof(*set->items), by_first);
    for (int i = 0; i < set->count; i++)
        ranges_add(&sorted, set->items[i].first, set->items[i].last);
    ranges_free(set);
    *set = sorted;
}

static bool take(const char **cursor, char wanted)
{
    *cursor += strspn(*cursor, " \t\r\n");
    if (**cursor != wanted)
        return false;
    *cursor += wanted != '\0';
    return true;
}

static int take_number(const char **cursor, int max, int *value,
                       struct errmsg *err)
{
    *cursor += strspn(*cursor, " \t");
    if (text_scan_int(cursor, max, value))
        return 0;
    if (isdigit((unsigned char)**cursor))
        return errmsg_set(err, "%.*s is above the limit of %d",
                          (int)strspn(*cursor, "0123456789"), *cursor, max);
    if (!**cursor)
        return errmsg_set(err, "a number is missing at the end");
    return errmsg_set(err, "expected a number at '%.20s'", *cursor);
}

static int take_range(struct ranges *set, const char **cursor, int max,
                      struct errmsg *err)
{
    int first = 0, last, stride = 1;

    if (take_number(cursor, max, &first, err) < 0)
        return -1;
    last = first;
    if (take(cursor, '-') &&
        (take_number(cursor, max, &last, err) < 0 ||
         (take(cursor, ':') && take_number(cursor, max, &stride, err) < 0)))
        return -1;
    if (last < first)
        return errmsg_set(err, "the range %d-%d runs backwards", first, last);
    if (stride == 0)
        return errmsg_set(err, "the range %d-%d has stride 0", first, last);
    if (stride == 1)
        ranges_add(set, first, last);
    else
        for (int64_t at = first; at <= last; at += stride)
            ranges_add(set, (int)at, (int)at);
    return 0;
}

int ranges_parse(struct ranges *set, const char *text, int max,
                 struct errmsg *err)
{
    if (take(&text, '\0'))
        return 0;
    do {
        if (take_range(set, &text, max, err) < 0)
            return -1;
        /* Strides can repeat a long run many times over. */
        if (set->count > max)
            ranges_sort(set);
    } while (take(&text, ','));
    if (!take(&text, '\0'))
        return errmsg_set(err, "expected a comma at '%.20s'", text);
    ranges_sort(set);
    return 0;
}

void ranges_free(struct ranges *set)
{
    free(set->items);
    *set = (struct ranges){0};
}

static int locate(const void *key, const void *item)
{
    const struct range *range = item;
    int number = *(const int *)key;

    return (number > range->last) - (number < range->first);
}

bool ranges_contain(const struct ranges *set, int number)
{
    return set->count > 0 && bsearch(&number, set->items, (size_t)set->count,
                                     sizeof(*set->items), locate);
}

int ranges_size(const struct ranges *set)
{
    int size = 0;

    for (int i = 0; i < set->count; i++)
        size += set->items[i].last - set->items[i].first + 1;
    return size;
}

void ranges_format(struct buf *out, const struct ranges *set, int most)
{
    for (int i = 0; i < set->count; i++) {
        if (i > 0)
            buf_putc(out, ',');
        if (most > 0 && i == most) {
            buf_puts(out, "...");
            return;
        }
        buf_int(out, set->items[i].first);
        if (set->items[i].last > set->items[i].first) {
            buf_putc(out, '-');
            buf_int(out, set->items[i].last);
        }
    }
}
