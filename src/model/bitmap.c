#include "config.h"

#include "model/bitmap.h"

#include "model/limits.h"

void bitmap_set(hwloc_bitmap_t bits, int bit)
{
    if (hwloc_bitmap_set(bits, (unsigned)bit) < 0)
        xcheck(NULL);
}

bool bitmap_has(hwloc_const_bitmap_t bits, int bit)
{
    return bit >= 0 && hwloc_bitmap_isset(bits, (unsigned)bit);
}

hwloc_bitmap_t bitmap_and(hwloc_const_bitmap_t a, hwloc_const_bitmap_t b)
{
    hwloc_bitmap_t result = xbitmap(a);

    hwloc_bitmap_and(result, result, b);
    return result;
}

hwloc_bitmap_t bitmap_without(hwloc_const_bitmap_t a, hwloc_const_bitmap_t b)
{
    hwloc_bitmap_t result = xbitmap(a);

    hwloc_bitmap_andnot(result, result, b);
    return result;
}

struct ranges bitmap_ranges(hwloc_const_bitmap_t bits)
{
    struct ranges runs = {0};

    for (int first = hwloc_bitmap_first(bits), end;
         first >= 0 && first <= MAX_CPU; first = hwloc_bitmap_next(bits, end)) {
        end = hwloc_bitmap_next_unset(bits, first);
        if (end < 0 || end > MAX_CPU)
            end = MAX_CPU + 1;
        ranges_add(&runs, first, end - 1);
    }
    return runs;
}

struct overlap overlap_create(void)
{
    return (struct overlap){xbitmap(NULL), xbitmap(NULL), 0};
}

void overlap_add(struct overlap *overlap, hwloc_const_bitmap_t bits)
{
    hwloc_bitmap_t again = bitmap_and(overlap->once, bits);

    hwloc_bitmap_or(overlap->twice, overlap->twice, again);
    hwloc_bitmap_or(overlap->once, overlap->once, bits);
    overlap->sets++;
    hwloc_bitmap_free(again);
}

void overlap_free(struct overlap *overlap)
{
    hwloc_bitmap_free(overlap->once);
    hwloc_bitmap_free(overlap->twice);
}

void bitmap_format(struct buf *out, hwloc_const_bitmap_t bits, int most)
{
    struct ranges runs = bitmap_ranges(bits);

    ranges_format(out, &runs, most);
    ranges_free(&runs);
}

void bitmap_format_hex(struct buf *out, hwloc_const_bitmap_t bits)
{
    char *hex = NULL;

    hwloc_bitmap_taskset_asprintf(&hex, bits);
    buf_puts(out, xcheck(hex));
    free(hex);
}

void bitmap_format_sum(struct buf *out, hwloc_const_bitmap_t bits)
{
    const char *separator = "";

    FOR_EACH_BIT (bit, bits) {
        buf_printf(out, "%s%d", separator, bit);
        separator = "+";
    }
}
