/* What hwloc's bitmaps lack. */
#ifndef BINDCHECK_BITMAP_H
#define BINDCHECK_BITMAP_H

#include "util/ranges.h"

#include <hwloc.h>

#define FOR_EACH_BIT(bit, bits)                                                \
    for (int bit = hwloc_bitmap_first(bits); (bit) >= 0;                       \
         (bit) = hwloc_bitmap_next((bits), (bit)))

void bitmap_set(hwloc_bitmap_t bits, int bit);
bool bitmap_has(hwloc_const_bitmap_t bits, int bit);

/* The caller frees what these return. Ranges stop at MAX_CPU. */
hwloc_bitmap_t bitmap_and(hwloc_const_bitmap_t a, hwloc_const_bitmap_t b);
hwloc_bitmap_t bitmap_without(hwloc_const_bitmap_t a, hwloc_const_bitmap_t b);
struct ranges bitmap_ranges(hwloc_const_bitmap_t bits);

/* Of some sets, the bits that are in any, and those that are in several. */
struct overlap {
    hwloc_bitmap_t once, twice;
    int sets;
};

struct overlap overlap_create(void);
void overlap_add(struct overlap *overlap, hwloc_const_bitmap_t bits);
void overlap_free(struct overlap *overlap);

/* Add "0-3,8"; 'most' is as for ranges_format(). */
void bitmap_format(struct buf *out, hwloc_const_bitmap_t bits, int most);
/* Add "0x10f", as Slurm and taskset have it; or "0+1+8", as Hydra does. */
void bitmap_format_hex(struct buf *out, hwloc_const_bitmap_t bits);
void bitmap_format_sum(struct buf *out, hwloc_const_bitmap_t bits);

#endif
