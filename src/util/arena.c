#include "config.h"

#include "util/arena.h"

#include "util/xalloc.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_BLOCK = 1024, MOST_DOUBLINGS = 10 };

static void add_block(struct arena *arena, size_t at_least)
{
    int doublings =
        arena->nblocks < MOST_DOUBLINGS ? arena->nblocks : MOST_DOUBLINGS;
    size_t usual = (size_t)SMALLEST_BLOCK << doublings;

    arena->left = at_least > usual ? at_least : usual;
    arena->next = xcalloc(1, arena->left);
    APPEND(arena->blocks, arena->nblocks, arena->next);
}

void *arena_alloc(struct arena *arena, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    if (!arena->next || size > arena->left)
        add_block(arena, size);
    arena->next += size;
    arena->left -= size;
    return arena->next - size;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size + 1);

    return size > 0 ? memcpy(copy, data, size) : copy;
}

void arena_free(struct arena *arena)
{
    for (int i = 0; i < arena->nblocks; i++)
        free(arena->blocks[i]);
    free(arena->blocks);
    *arena = (struct arena){0};
}
