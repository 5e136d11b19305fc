#include "config.h"

#include "model/json_stream.h"

#include "model/limits.h"

#include <errno.h>
#include <string.h>

static int peek(struct json_stream *stream)
{
    int byte;

    while ((byte = getc_unlocked(stream->file)) == ' ' || byte == '\n' ||
           byte == '\r' || byte == '\t')
        stream->line += byte == '\n';
    return ungetc(byte, stream->file);
}

bool json_stream_take(struct json_stream *stream, int wanted)
{
    if (peek(stream) != wanted)
        return false;
    getc_unlocked(stream->file);
    return true;
}

static int ended_early(const struct json_stream *stream, struct errmsg *err)
{
    if (ferror(stream->file))
        return errmsg_set(err, "%s", strerror(errno));
    return errmsg_set(err, "the report is cut short");
}

int json_stream_expect(struct json_stream *stream, int wanted,
                       struct errmsg *err)
{
    if (json_stream_take(stream, wanted))
        return 0;
    if (peek(stream) == EOF)
        return ended_early(stream, err);
    if (wanted == EOF)
        return errmsg_set(err, "other text follows the report");
    return errmsg_set(err, "expected '%c', not '%c'", wanted, peek(stream));
}

/* Copy the text of one value, which ends where its quotes and brackets pair up
 * and a separator follows. */
static int copy_value(struct json_stream *stream, struct errmsg *err)
{
    bool quoted = false, escaped = false;

    stream->value.length = 0;
    for (int depth = 0; stream->value.length < MAX_RECORD_BYTES;) {
        int byte = getc_unlocked(stream->file);

        if (byte == EOF)
            return ended_early(stream, err);
        if (quoted) {
            quoted = escaped || byte != '"';
            escaped = !escaped && byte == '\\';
        } else if (depth == 0 && strchr(",:]}", byte)) {
            ungetc(byte, stream->file);
            return 0;
        } else {
            quoted = byte == '"';
            depth +=
                (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
            stream->line += byte == '\n';
        }
        buf_putc(&stream->value, byte);
    }
    return errmsg_set(err, "a value is longer than the limit of %d MiB",
                      MAX_RECORD_BYTES >> 20);
}

json_t *json_stream_value(struct json_stream *stream, struct errmsg *err)
{
    json_error_t error;

    peek(stream);

    int first_line = stream->line;

    if (copy_value(stream, err) < 0)
        return NULL;

    json_t *value = json_loadb(buf_text(&stream->value), stream->value.length,
                               JSON_DECODE_ANY, &error);

    if (!value) {
        stream->line = first_line + (error.line > 0 ? error.line - 1 : 0);
        errmsg_set(err, "not JSON: %s", error.text);
    }
    return value;
}

void json_stream_free(struct json_stream *stream)
{
    buf_free(&stream->value);
}
