/* The memory behind a job. Equal texts and masks are stored once, so that a
 * million ranks stay small and can be compared by pointer. Zero-initialise it;
 * everything that it hands out lives until pool_free(). */
#ifndef BINDCHECK_POOL_H
#define BINDCHECK_POOL_H

#include "util/buf.h"
#include "util/dict.h"
#include "util/errmsg.h"
#include "util/ranges.h"

#include <hwloc.h>

/* A set of CPUs, NUMA nodes (both by OS number) or devices. */
struct mask {
    hwloc_bitmap_t bits;
    const char *list; /* "0-3,8" */
    int count;
    const char *packed; /* its wire form */
    size_t packed_length;
};

struct pool {
    struct arena arena;
    struct dict texts;
    struct dict masks;
    struct dict objects; /* shared objects by their wire form; see wire.c */
    hwloc_bitmap_t *bitmaps;
    int nbitmaps;
};

/* Text in a pool is valid UTF-8 without NUL bytes, but may hold control
 * characters. In other input, each byte above 127 is spelled \xNN. */
const char *pool_text(struct pool *pool, const char *text);
const char *pool_bytes(struct pool *pool, const char *bytes, size_t length);

/* Numbers above MAX_CPU are left out. */
const struct mask *pool_mask(struct pool *pool, hwloc_const_bitmap_t bits);
/* From a list such as "0-3,8". */
const struct mask *pool_parse_mask(struct pool *pool, const char *list,
                                   struct errmsg *err);
/* From a mask's wire form; NULL if that is malformed. */
const struct mask *pool_unpack_mask(struct pool *pool, const char *packed,
                                    size_t length);

void pool_free(struct pool *pool);

#endif
