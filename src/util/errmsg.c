#include "config.h"

#include "util/errmsg.h"

#include "util/buf.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>

int errmsg_set(struct errmsg *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(err->text, sizeof(err->text), format, args);
    va_end(args);
    return -1;
}

int errmsg_prefix(struct errmsg *err, const char *format, ...)
{
    struct errmsg inner = *err;
    va_list args;

    va_start(args, format);
    char *context = xvasprintf(format, args);
    va_end(args);
    errmsg_set(err, "%s: %s", context, inner.text);
    free(context);
    return -1;
}

void errmsg_print(const struct errmsg *err)
{
    struct buf line = {0};

    buf_puts(&line, "bindcheck: ");
    text_add_terminal(&line, err->text);
    buf_putc(&line, '\n');
    fputs(buf_text(&line), stderr);
    buf_free(&line);
}
