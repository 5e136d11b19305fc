/* A growing run of bytes or text. Zero-initialise it; buf_free() ends it. */
#ifndef BINDCHECK_BUF_H
#define BINDCHECK_BUF_H

#include "util/xalloc.h"

#include <stdint.h>
#include <stdio.h>

struct buf {
    char *data;
    size_t length;
    size_t capacity;
};

/* Lengthen by 'length' bytes, and return them for the caller to fill. */
char *buf_extend(struct buf *buf, size_t length);
void buf_add(struct buf *buf, const void *data, size_t length);
void buf_puts(struct buf *buf, const char *text);
void buf_int(struct buf *buf, int64_t value);
void buf_repeat(struct buf *buf, int byte, int count);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);

/* Inline, as reading and writing JSON is little else. */
static inline void buf_putc(struct buf *buf, int byte)
{
    if (buf->length + 1 < buf->capacity)
        buf->data[buf->length++] = (char)byte;
    else
        *buf_extend(buf, 1) = (char)byte;
}

/* Add 'separator' unless the buffer is empty. */
void buf_separate(struct buf *buf, const char *separator);

/* The contents as a string, valid until the next change. */
char *buf_text(struct buf *buf);
/* The same, but the caller owns it, and the buffer starts afresh. */
char *buf_take(struct buf *buf);
/* Write the contents and empty the buffer. Errors stay in 'stream'. */
void buf_flush(struct buf *buf, FILE *stream);
void buf_free(struct buf *buf);

#endif
