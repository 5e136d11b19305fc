/* The wire's building blocks: numbers of seven bits a byte, low bits first,
 * and byte strings led by their length. Inline, as decoding a large job is
 * little else. */
#ifndef BINDCHECK_VARINT_H
#define BINDCHECK_VARINT_H

#include "util/buf.h"

#include <stdbool.h>

/* Bytes that are yet to be read. */
struct cursor {
    const char *at, *end;
};

static inline void varint_put(struct buf *out, uint64_t value)
{
    for (; value > 0x7f; value >>= 7)
        buf_putc(out, (int)(value & 0x7f) | 0x80);
    buf_putc(out, (int)value);
}

static inline void varint_put_bytes(struct buf *out, const void *bytes,
                                    size_t length)
{
    varint_put(out, length);
    buf_add(out, bytes, length);
}

static inline bool varint_get(struct cursor *in, uint64_t *value)
{
    *value = 0;
    for (int shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        unsigned char byte = (unsigned char)*in->at++;

        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static inline bool varint_get_bytes(struct cursor *in, struct cursor *bytes)
{
    uint64_t length;

    if (!varint_get(in, &length) || length > (uint64_t)(in->end - in->at))
        return false;
    *bytes = (struct cursor){in->at, in->at + length};
    in->at += length;
    return true;
}

static inline size_t cursor_length(struct cursor bytes)
{
    return (size_t)(bytes.end - bytes.at);
}

static inline struct cursor cursor_over(struct buf *buf)
{
    const char *start = buf_text(buf);

    return (struct cursor){start, start + buf->length};
}

#endif
