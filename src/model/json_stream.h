/* Walks the outer two levels of a JSON document and hands each value inside
 * them to Jansson, which can only load a document whole. */
#ifndef BINDCHECK_JSON_STREAM_H
#define BINDCHECK_JSON_STREAM_H

#include "util/buf.h"
#include "util/errmsg.h"

#include <jansson.h>
#include <stdbool.h>

/* Set 'file', zero the rest, and end with json_stream_free(). */
struct json_stream {
    FILE *file;
    int line; /* from 0 */
    struct buf value;
};

/* Pass over white space and then 'wanted', if that is what follows. EOF may be
 * wanted too. */
bool json_stream_take(struct json_stream *stream, int wanted);
/* The same, but anything else is an error. */
int json_stream_expect(struct json_stream *stream, int wanted,
                       struct errmsg *err);
/* The next whole value, which the caller owns, or NULL. */
json_t *json_stream_value(struct json_stream *stream, struct errmsg *err);

void json_stream_free(struct json_stream *stream);

#endif
