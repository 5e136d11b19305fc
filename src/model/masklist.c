#include "config.h"

#include "model/masklist.h"

#include "model/bitmap.h"
#include "model/limits.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef const struct mask *item_parser(struct pool *pool, const char *item,
                                       struct errmsg *err);

static bool has_hex_prefix(const char *text)
{
    return strncasecmp(text, "0x", 2) == 0;
}

static const struct mask *parse_hex(struct pool *pool, const char *item,
                                    struct errmsg *err)
{
    const char *digits = item + (has_hex_prefix(item) ? 2 : 0);
    size_t length = strlen(digits);

    if (length == 0 || strspn(digits, "0123456789abcdefABCDEF") != length) {
        errmsg_set(err, "'%s' is not a hexadecimal mask", item);
        return NULL;
    }
    if (length > (MAX_CPU + 1) / 4) {
        errmsg_set(err, "a mask goes beyond CPU %d, the limit", MAX_CPU);
        return NULL;
    }

    hwloc_bitmap_t bits = xbitmap(NULL);

    for (size_t i = 0; i < length; i++) {
        long nibble = strtol((char[]){digits[length - 1 - i], 0}, NULL, 16);

        for (int bit = 0; bit < 4; bit++)
            if (nibble >> bit & 1)
                bitmap_set(bits, 4 * (int)i + bit);
    }

    const struct mask *mask = pool_mask(pool, bits);

    hwloc_bitmap_free(bits);
    return mask;
}

static const struct mask *parse_cpu(struct pool *pool, const char *item,
                                    struct errmsg *err)
{
    char *end, decimal[32];
    unsigned long long cpu =
        strtoull(item, &end, has_hex_prefix(item) ? 16 : 10);

    if (!isdigit((unsigned char)*item) || *end) {
        errmsg_set(err, "'%s' is not a CPU number", item);
        return NULL;
    }
    if (cpu > MAX_CPU) {
        errmsg_set(err, "%s is above the limit of %d", item, MAX_CPU);
        return NULL;
    }
    snprintf(decimal, sizeof(decimal), "%llu", cpu);
    return pool_parse_mask(pool, decimal, err);
}

static const struct syntax {
    const char *word;
    const char *separator;
    item_parser *parse;
} syntaxes[] = {
    {"list", ":", pool_parse_mask},
    {"map_cpu", ",", parse_cpu},
    {"mask_cpu", ",", parse_hex},
    {"mask", ":,", parse_hex}, /* PALS's spelling */
};

static const char *skip_verbosity(const char *text)
{
    static const char *const words[] = {"verbose,", "quiet,", "v,", "q,"};

    text += strspn(text, " \t");
    for (int i = 0; i < COUNT_OF(words); i++)
        if (strncasecmp(text, words[i], strlen(words[i])) == 0)
            text += strlen(words[i]);
    return text + strspn(text, " \t");
}

bool masklist_is_none(const char *text)
{
    return text_same_word(skip_verbosity(text), "none");
}

static int add_item(struct masklist *list, struct pool *pool, char *item,
                    item_parser *parse, struct errmsg *err)
{
    char *cpus = text_trim(strsep(&item, "*"));
    int repeat = item ? text_to_int(text_trim(item)) : 1;

    if (repeat < 1)
        return errmsg_set(err, "'*%s' is not a repeat count", item);
    if (repeat > MAX_NODE_RANKS - list->count)
        return errmsg_set(err, "%d repeats make more than %d ranks on a node",
                          repeat, MAX_NODE_RANKS);

    const struct mask *mask = *cpus ? parse(pool, cpus, err) : NULL;

    if (*cpus && !mask)
        return -1;
    if (!mask || mask->count == 0)
        return errmsg_set(err, "mask %d is empty", list->count + 1);
    while (repeat-- > 0)
        APPEND(list->masks, list->count, mask);
    return 0;
}

static int add_items(struct masklist *list, struct pool *pool, char *text,
                     struct errmsg *err)
{
    const char *word = text_trim(strsep(&text, ":"));

    for (int i = 0; i < COUNT_OF(syntaxes) && text; i++) {
        if (!text_same_word(word, syntaxes[i].word))
            continue;
        while (text)
            if (add_item(list, pool, strsep(&text, syntaxes[i].separator),
                         syntaxes[i].parse, err) < 0)
                return -1;
        return 0;
    }
    return errmsg_set(err, "masks start with list:, map_cpu: or mask_cpu:, as "
                           "in list:0-3:4-7");
}

int masklist_parse(struct masklist *list, struct pool *pool, const char *text,
                   struct errmsg *err)
{
    char *copy = xstrdup(skip_verbosity(text));
    struct masklist found = {0};
    int result = add_items(&found, pool, copy, err);

    list->count = found.count;
    list->masks = arena_copy(&pool->arena, found.masks,
                             (size_t)found.count * sizeof(const struct mask *));
    free(found.masks);
    free(copy);
    return result;
}
