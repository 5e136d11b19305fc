/* A hash table from byte strings, which it copies, to pointers or numbers.
 * Zero-initialise it. */
#ifndef BINDCHECK_DICT_H
#define BINDCHECK_DICT_H

#include "util/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct dict_entry {
    void *value; /* the caller's; NULL in a new entry */
    int number;  /* entries count from 0 in the order they were added */
    size_t length;
    char key[]; /* followed by a NUL byte */
};

struct dict {
    struct dict_slot *slots;
    size_t capacity;
    int count;
    struct arena entries;
};

/* Find or add an entry. It stays at its address until dict_free(). */
struct dict_entry *dict_put(struct dict *dict, const void *key, size_t length);
struct dict_entry *dict_get(const struct dict *dict, const void *key,
                            size_t length);
void dict_free(struct dict *dict);

/* The same on every machine of one byte order. Not cryptographic. */
uint64_t dict_hash(const void *data, size_t length);

#endif
