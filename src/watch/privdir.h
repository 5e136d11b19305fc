/* Directories that only this user can write, in places where others can plant
 * files and links. All access goes through the descriptor, and follows no
 * link. */
#ifndef BINDCHECK_PRIVDIR_H
#define BINDCHECK_PRIVDIR_H

#include "util/buf.h"
#include "util/errmsg.h"

#include <stdbool.h>

/* Open 'path', after making it if 'create' is set. Returns a descriptor, or -1
 * if that fails or the directory is not this user's alone. */
int privdir_open(const char *path, bool create, struct errmsg *err);

/* Replace a file in one step. */
int privdir_write(int dir, const char *name, const struct buf *contents);
/* Add the contents of a regular file to 'out'. */
int privdir_read(int dir, const char *name, struct buf *out);
/* When a file was last written, in nanoseconds since 1970, or -1. */
int64_t privdir_written(int dir, const char *name);

/* The names that end in 'suffix'. They end with names_free(). */
struct names {
    int count;
    char **items;
};
struct names privdir_list(int dir, const char *suffix);
void names_free(struct names *names);
/* Is there any such name? */
bool privdir_holds(int dir, const char *suffix);

/* Remove the directory, which is at 'path', and its files. */
void privdir_remove(int dir, const char *path);
bool privdir_is_removed(int dir);

#endif
