#include "config.h"

#include "util/dict.h"

#include "util/xalloc.h"

#include <stdlib.h>
#include <string.h>

struct dict_slot {
    uint64_t hash;
    struct dict_entry *entry;
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ (hash >> 32)) * UINT64_C(0xd6e8feb86659fd93);
    return hash ^ (hash >> 29);
}

uint64_t dict_hash(const void *data, size_t length)
{
    const unsigned char *bytes = data;
    uint64_t hash = mix(1, length), word;

    for (; length >= sizeof(word); length -= sizeof(word)) {
        memcpy(&word, bytes, sizeof(word));
        hash = mix(hash, word);
        bytes += sizeof(word);
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | *bytes++;
    return mix(hash, word);
}

static struct dict_slot *find_slot(const struct dict *dict, uint64_t hash,
                                   const void *key, size_t length)
{
    for (size_t at = hash;; at++) {
        struct dict_slot *slot = &dict->slots[at & (dict->capacity - 1)];

        if (!slot->entry ||
            (slot->hash == hash && slot->entry->length == length &&
             (length == 0 || memcmp(slot->entry->key, key, length) == 0)))
            return slot;
    }
}

static void grow(struct dict *dict)
{
    struct dict old = *dict;

    dict->capacity = old.capacity ? 2 * old.capacity : 16;
    dict->slots = xcalloc(dict->capacity, sizeof(*dict->slots));
    for (size_t i = 0; i < old.capacity; i++) {
        const struct dict_slot *slot = &old.slots[i];

        if (slot->entry)
            *find_slot(dict, slot->hash, slot->entry->key,
                       slot->entry->length) = *slot;
    }
    free(old.slots);
}

struct dict_entry *dict_put(struct dict *dict, const void *key, size_t length)
{
    if (2 * (size_t)dict->count >= dict->capacity)
        grow(dict);

    uint64_t hash = dict_hash(key, length);
    struct dict_slot *slot = find_slot(dict, hash, key, length);

    if (!slot->entry) {
        slot->hash = hash;
        slot->entry =
            arena_alloc(&dict->entries, sizeof(*slot->entry) + length + 1);
        slot->entry->number = dict->count++;
        slot->entry->length = length;
        if (length > 0)
            memcpy(slot->entry->key, key, length);
    }
    return slot->entry;
}

struct dict_entry *dict_get(const struct dict *dict, const void *key,
                            size_t length)
{
    if (dict->count == 0)
        return NULL;
    return find_slot(dict, dict_hash(key, length), key, length)->entry;
}

void dict_free(struct dict *dict)
{
    free(dict->slots);
    arena_free(&dict->entries);
    *dict = (struct dict){0};
}
