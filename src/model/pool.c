#include "config.h"

#include "model/pool.h"

#include "model/bitmap.h"
#include "model/limits.h"
#include "model/varint.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static const char *clean_copy(struct pool *pool, const char *text)
{
    json_t *valid = json_string(text);
    struct buf spelled = {0};

    if (valid) {
        json_decref(valid);
        return text;
    }
    for (; *text; text++)
        if ((unsigned char)*text > 127)
            buf_printf(&spelled, "\\x%02x", (unsigned char)*text);
        else
            buf_putc(&spelled, *text);

    const char *clean =
        dict_put(&pool->texts, spelled.data, spelled.length)->key;

    buf_free(&spelled);
    return clean;
}

const char *pool_bytes(struct pool *pool, const char *bytes, size_t length)
{
    struct dict_entry *entry =
        dict_put(&pool->texts, bytes, strnlen(bytes, length));

    if (!entry->value)
        entry->value = (void *)clean_copy(pool, entry->key);
    return entry->value;
}

const char *pool_text(struct pool *pool, const char *text)
{
    return pool_bytes(pool, text, strlen(text));
}

/* A mask travels as triples: skip GAP numbers, take LENGTH, and do both REPEAT
 * times. "Every other CPU of 384" is then as short as "0-3". */
static void pack(struct buf *out, const struct ranges *runs)
{
    for (int i = 0, next = 0; i < runs->count;) {
        int gap = runs->items[i].first - next;
        int length = runs->items[i].last - runs->items[i].first + 1;
        int repeat = 0;

        while (i < runs->count && runs->items[i].first == next + gap &&
               runs->items[i].last == next + gap + length - 1) {
            next += gap + length;
            repeat++;
            i++;
        }
        varint_put(out, (uint64_t)gap);
        varint_put(out, (uint64_t)length);
        varint_put(out, (uint64_t)repeat);
    }
}

static int unpack(struct ranges *runs, struct cursor in)
{
    for (uint64_t next = 0, gap, length, repeat; in.at < in.end;) {
        if (!varint_get(&in, &gap) || !varint_get(&in, &length) ||
            !varint_get(&in, &repeat) || (gap | length | repeat) >> 20 ||
            length == 0 || next + repeat * (gap + length) > MAX_CPU + 1)
            return -1;
        for (; repeat > 0; repeat--) {
            next += gap + length;
            ranges_add(runs, (int)(next - length), (int)next - 1);
        }
    }
    return 0;
}

static struct mask *new_mask(struct pool *pool, const struct ranges *runs,
                             const struct dict_entry *entry)
{
    struct mask *mask = arena_alloc(&pool->arena, sizeof(*mask));
    struct buf list = {0};

    mask->bits = xbitmap(NULL);
    APPEND(pool->bitmaps, pool->nbitmaps, mask->bits);
    for (int i = 0; i < runs->count; i++)
        hwloc_bitmap_set_range(mask->bits, (unsigned)runs->items[i].first,
                               runs->items[i].last);
    ranges_format(&list, runs, 0);
    mask->list = arena_copy(&pool->arena, list.data, list.length);
    mask->count = ranges_size(runs);
    mask->packed = entry->key;
    mask->packed_length = entry->length;
    buf_free(&list);
    return mask;
}

/* Also frees 'runs'. */
static const struct mask *mask_of_runs(struct pool *pool, struct ranges *runs)
{
    struct buf packed = {0};

    pack(&packed, runs);

    struct dict_entry *entry =
        dict_put(&pool->masks, packed.data, packed.length);

    if (!entry->value)
        entry->value = new_mask(pool, runs, entry);
    buf_free(&packed);
    ranges_free(runs);
    return entry->value;
}

const struct mask *pool_mask(struct pool *pool, hwloc_const_bitmap_t bits)
{
    struct ranges runs = bitmap_ranges(bits);

    return mask_of_runs(pool, &runs);
}

const struct mask *pool_parse_mask(struct pool *pool, const char *list,
                                   struct errmsg *err)
{
    struct ranges runs = {0};

    if (ranges_parse(&runs, list, MAX_CPU, err) == 0)
        return mask_of_runs(pool, &runs);
    ranges_free(&runs);
    return NULL;
}

const struct mask *pool_unpack_mask(struct pool *pool, const char *packed,
                                    size_t length)
{
    const struct dict_entry *known = dict_get(&pool->masks, packed, length);
    struct ranges runs = {0};

    if (known)
        return known->value;
    if (unpack(&runs, (struct cursor){packed, packed + length}) == 0)
        return mask_of_runs(pool, &runs);
    ranges_free(&runs);
    return NULL;
}

void pool_free(struct pool *pool)
{
    for (int i = 0; i < pool->nbitmaps; i++)
        hwloc_bitmap_free(pool->bitmaps[i]);
    free(pool->bitmaps);
    dict_free(&pool->texts);
    dict_free(&pool->masks);
    dict_free(&pool->objects);
    arena_free(&pool->arena);
    *pool = (struct pool){0};
}
