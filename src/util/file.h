/* Reading small files whole, and replacing files safely. */
#ifndef BINDCHECK_FILE_H
#define BINDCHECK_FILE_H

#include "util/buf.h"
#include "util/errmsg.h"

/* Replace the contents of 'out' with the file's. Returns -1 with errno set;
 * EFBIG if it is longer than 'limit'. Sizes are not trusted: /proc shows 0. */
int file_read(struct buf *out, const char *path, size_t limit);
/* The same, but add to 'out', from a descriptor that is then closed. */
int file_drain(struct buf *out, int fd, size_t limit);

/* The text of a /proc or /sys file, which the caller frees, or NULL. */
char *file_text(const char *path_format, ...) PRINTF_LIKE(1, 2);

/* A file being written. An existing regular file keeps its contents until the
 * new ones are complete; a device or pipe is written directly. */
struct outfile {
    FILE *stream;
    char *path;
    char *temporary;
};

int outfile_open(struct outfile *file, const char *path, struct errmsg *err);
/* Finish an open file, and release it whether or not that works. */
int outfile_commit(struct outfile *file, struct errmsg *err);

#endif
