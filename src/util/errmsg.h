/* A failure's description, on its way to the caller that reports it. */
#ifndef BINDCHECK_ERRMSG_H
#define BINDCHECK_ERRMSG_H

#include "util/xalloc.h"

struct errmsg {
    char text[1024];
};

/* Both return -1, so that a function can fail in one statement. */
int errmsg_set(struct errmsg *err, const char *format, ...) PRINTF_LIKE(2, 3);
/* Put "CONTEXT: " before the message. */
int errmsg_prefix(struct errmsg *err, const char *format, ...)
    PRINTF_LIKE(2, 3);

/* Print the message on stderr, in one write, with control bytes escaped. */
void errmsg_print(const struct errmsg *err);

#endif
