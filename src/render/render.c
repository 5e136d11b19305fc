#include "config.h"

#include "render/render.h"

#include <string.h>
#include <strings.h>

enum { SPILL_BYTES = 64 << 10 };

#define FORMATS(X)                                                             \
    X(table, ".txt", FOR_TERMINAL)                                             \
    X(map, NULL, FOR_TERMINAL)                                                 \
    X(json, ".json", DOCUMENT)                                                 \
    X(csv, ".csv", WITHOUT_FINDINGS)                                           \
    X(junit, ".xml", DOCUMENT)                                                 \
    X(html, ".html", DOCUMENT)                                                 \
    X(policy, ".policy", WITHOUT_FINDINGS)                                     \
    X(mpich, NULL, WITHOUT_FINDINGS)

#define AS_ROW(name, extension, kind)                                          \
    {#name, extension, render_##name, FORMAT_##kind},
#define AS_NAME(name, extension, kind) #name,

const struct format formats[] = {FORMATS(AS_ROW)};
const char *const format_names[] = {FORMATS(AS_NAME) NULL};

const struct format *format_of_path(const char *path)
{
    const char *extension = strrchr(path, '.');

    for (int i = 0; i < COUNT_OF(formats) && extension; i++)
        if (formats[i].extension &&
            strcasecmp(extension, formats[i].extension) == 0)
            return &formats[i];
    return NULL;
}

int render_lines_left(int lines, const struct buf *text)
{
    for (size_t i = 0; i < text->length; i++)
        lines -= text->data[i] == '\n';
    return lines;
}

void render_spill(struct buf *text, FILE *stream)
{
    if (text->length >= SPILL_BYTES)
        buf_flush(text, stream);
}

void render_finish(struct buf *text, FILE *stream)
{
    buf_flush(text, stream);
    buf_free(text);
}
