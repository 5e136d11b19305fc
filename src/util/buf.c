#include "config.h"

#include "util/buf.h"

#include <stdlib.h>
#include <string.h>

char *buf_extend(struct buf *buf, size_t length)
{
    size_t needed = buf->length + length + 1;

    if (!buf->data || needed > buf->capacity) {
        buf->capacity = needed + buf->capacity + 64;
        buf->data = xrealloc(buf->data, buf->capacity);
    }
    buf->length += length;
    return buf->data + buf->length - length;
}

void buf_add(struct buf *buf, const void *data, size_t length)
{
    if (length > 0)
        memcpy(buf_extend(buf, length), data, length);
}

void buf_puts(struct buf *buf, const char *text)
{
    buf_add(buf, text, strlen(text));
}

/* Writers print several numbers a rank, and printf would be most of their
 * time. */
void buf_int(struct buf *buf, int64_t value)
{
    char digits[24];
    size_t start = sizeof(digits);
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;

    do {
        digits[--start] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (value < 0)
        digits[--start] = '-';
    buf_add(buf, digits + start, sizeof(digits) - start);
}

void buf_repeat(struct buf *buf, int byte, int count)
{
    if (count > 0)
        memset(buf_extend(buf, (size_t)count), byte, (size_t)count);
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    buf_puts(buf, text);
    free(text);
}

void buf_separate(struct buf *buf, const char *separator)
{
    if (buf->length > 0)
        buf_puts(buf, separator);
}

char *buf_text(struct buf *buf)
{
    *buf_extend(buf, 0) = '\0';
    return buf->data;
}

char *buf_take(struct buf *buf)
{
    char *text = buf_text(buf);

    *buf = (struct buf){0};
    return text;
}

void buf_flush(struct buf *buf, FILE *stream)
{
    if (buf->length > 0)
        fwrite(buf->data, 1, buf->length, stream);
    buf->length = 0;
}

void buf_free(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}
