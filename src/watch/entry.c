#include "config.h"

#include "watch/entry.h"

#include "model/limits.h"
#include "util/text.h"

#include <string.h>

/* The number changes with the wire form. */
#define MAGIC "bindcheck records 1\n"

void entry_encode(struct buf *out, const struct entry *entry)
{
    buf_puts(out, MAGIC);
    varint_put(out, entry->job);
    varint_put(out, (uint64_t)entry->rank);
    varint_put(out, entry->size < 0 ? 0 : (uint64_t)entry->size);
    varint_put(out, (uint64_t)entry->flags);
    varint_put(out, (uint64_t)entry->written_ns);
    varint_put_bytes(out, entry->policy.at, cursor_length(entry->policy));
    varint_put_bytes(out, entry->records.at, cursor_length(entry->records));
}

bool entry_decode(struct entry *entry, struct cursor *in)
{
    uint64_t rank, size, flags, written;

    if (cursor_length(*in) < strlen(MAGIC) || !text_starts_with(in->at, MAGIC))
        return false;
    in->at += strlen(MAGIC);
    if (!varint_get(in, &entry->job) || !varint_get(in, &rank) ||
        !varint_get(in, &size) || !varint_get(in, &flags) ||
        !varint_get(in, &written) || !varint_get_bytes(in, &entry->policy) ||
        !varint_get_bytes(in, &entry->records) || rank >= MAX_RANKS ||
        size > MAX_RANKS)
        return false;
    entry->rank = (int)rank;
    entry->size = size > 0 ? (int)size : -1;
    entry->flags = (int)(flags & 0xff);
    entry->written_ns = (int64_t)(written & INT64_MAX);
    return true;
}

bool entries_await_more(struct cursor file)
{
    struct entry entry;

    while (entry_decode(&entry, &file))
        if (!(entry.flags & (ENTRY_FINAL | ENTRY_NODE)))
            return true;
    return false;
}
