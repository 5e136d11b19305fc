/* Many small objects that end together. Zero-initialise it. */
#ifndef BINDCHECK_ARENA_H
#define BINDCHECK_ARENA_H

#include <stddef.h>

struct arena {
    void **blocks;
    int nblocks;
    char *next;
    size_t left;
};

/* Zeroed memory, aligned for pointers and 64-bit integers. */
void *arena_alloc(struct arena *arena, size_t size);
/* A copy of 'size' bytes, with a NUL byte after them. */
void *arena_copy(struct arena *arena, const void *data, size_t size);
void arena_free(struct arena *arena);

#endif
