#include "config.h"

#include "util/hostlist.h"

#include "util/dict.h"
#include "util/ranges.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 9 };

/* Names that differ only in one number of one width. */
struct family {
    const char *name; /* any member */
    int start;        /* where the number is */
    int digits;       /* 0 for a name without one */
    struct ranges numbers;
};

/* The number is the last one before any domain. */
static struct family family_of(const char *name)
{
    int end = (int)strcspn(name, ".");

    while (end > 0 && !isdigit((unsigned char)name[end - 1]))
        end--;

    int start = end;

    while (start > 0 && end - start < MOST_DIGITS &&
           isdigit((unsigned char)name[start - 1]))
        start--;
    return (struct family){.name = name, .start = start, .digits = end - start};
}

static struct dict_entry *enter(struct dict *known, const struct family *family,
                                int width)
{
    char *key = xasprintf("%d/%.*s/%s", width, family->start, family->name,
                          family->name + family->start + family->digits);
    struct dict_entry *entry = dict_put(known, key, strlen(key));

    free(key);
    return entry;
}

static bool is_padded(const struct family *family)
{
    return family->digits > 1 && family->name[family->start] == '0';
}

/* node100 belongs with node099, but node10 with node9. */
static int group_names(const char *const *names, int count,
                       struct family **families)
{
    struct dict padded = {0}, known = {0};
    int nfamilies = 0;

    for (int i = 0; i < count; i++) {
        struct family family = family_of(names[i]);

        if (is_padded(&family))
            enter(&padded, &family, family.digits)->value = &padded;
    }
    for (int i = 0; i < count; i++) {
        struct family family = family_of(names[i]);
        bool fixed = enter(&padded, &family, family.digits)->value != NULL;
        int width = fixed || family.digits == 0 ? family.digits : 1;
        int index = enter(&known, &family, width)->number;
        int number =
            family.digits ? (int)strtol(names[i] + family.start, NULL, 10) : 0;

        APPEND_IF_NEW(*families, nfamilies, index, family);
        if (is_padded(&family))
            (*families)[index].name = names[i];
        ranges_add(&(*families)[index].numbers, number, number);
    }
    dict_free(&padded);
    dict_free(&known);
    return nfamilies;
}

/* Add the first 'shown' ranges of a family; return how many hosts they are. */
static int add_family(struct buf *out, const struct family *family, int shown)
{
    int width = is_padded(family) ? family->digits : 1;
    struct ranges part = {family->numbers.items, shown};
    int hosts = ranges_size(&part);

    buf_add(out, family->name, (size_t)family->start);
    buf_puts(out, hosts > 1 ? "[" : "");
    for (int i = 0; i < shown && family->digits > 0; i++) {
        buf_printf(out, "%s%0*d", i ? "," : "", width, part.items[i].first);
        if (part.items[i].last > part.items[i].first)
            buf_printf(out, "-%0*d", width, part.items[i].last);
    }
    buf_puts(out, hosts > 1 ? "]" : "");
    buf_puts(out, family->name + family->start + family->digits);
    return hosts;
}

void hostlist_format(struct buf *out, const char *const *names, int count,
                     int most)
{
    struct family *families = NULL;
    int nfamilies = group_names(names, count, &families);
    int budget = most > 0 ? most : count, unnamed = 0;

    for (int i = 0; i < nfamilies; i++) {
        struct ranges *numbers = &families[i].numbers;

        ranges_sort(numbers);
        unnamed += ranges_size(numbers);
        if (budget > 0) {
            int shown = numbers->count < budget ? numbers->count : budget;

            buf_puts(out, i ? "," : "");
            unnamed -= add_family(out, &families[i], shown);
            budget -= shown;
        }
        ranges_free(numbers);
    }
    if (unnamed > 0)
        buf_printf(out, " and %d more", unnamed);
    free(families);
}
