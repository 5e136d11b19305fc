#include "config.h"

#include "watch/privdir.h"

#include "model/limits.h"
#include "util/clock.h"
#include "util/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { REMOVAL_TRIES = 5 };

int privdir_open(const char *path, bool create, struct errmsg *err)
{
    struct stat info;

    if (create && mkdir(path, 0700) < 0 && errno != EEXIST)
        return errmsg_set(err, "cannot make %s: %s", path, strerror(errno));

    int dir = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

    if (dir < 0 && (errno == ENOTDIR || errno == ELOOP))
        return errmsg_set(err, "will not use %s: it is a link or a file", path);
    if (dir < 0)
        return errmsg_set(err, "cannot open %s: %s", path, strerror(errno));
    if (fstat(dir, &info) == 0 && info.st_uid == geteuid() &&
        !(info.st_mode & (S_IWGRP | S_IWOTH)))
        return dir;
    close(dir);
    return errmsg_set(err, "will not use %s: another user can write in it",
                      path);
}

int privdir_write(int dir, const char *name, const struct buf *contents)
{
    char *temporary = xasprintf("%s.new", name);

    unlinkat(dir, temporary, 0);

    int fd =
        openat(dir, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *file = fd < 0 ? NULL : xcheck(fdopen(fd, "w"));
    bool written = file && (contents->length == 0 ||
                            fwrite(contents->data, 1, contents->length, file) ==
                                contents->length);

    written = file && fclose(file) == 0 && written &&
              renameat(dir, temporary, dir, name) == 0;

    int error = errno;

    if (!written)
        unlinkat(dir, temporary, 0);
    free(temporary);
    errno = error;
    return written ? 0 : -1;
}

int privdir_read(int dir, const char *name, struct buf *out)
{
    int fd = openat(dir, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat info;

    if (fd < 0)
        return -1;
    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode) &&
        info.st_size <= MAX_RECORD_BYTES)
        return file_drain(out, fd, out->length + MAX_RECORD_BYTES);
    close(fd);
    errno = EINVAL;
    return -1;
}

int64_t privdir_written(int dir, const char *name)
{
    struct stat info;

    if (fstatat(dir, name, &info, AT_SYMLINK_NOFOLLOW) < 0)
        return -1;
    return info.st_mtim.tv_sec * NS_PER_SECOND + info.st_mtim.tv_nsec;
}

struct names privdir_list(int dir, const char *suffix)
{
    int own = openat(dir, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = own < 0 ? NULL : xcheck(fdopendir(own));
    struct names names = {0};

    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        size_t length = strlen(entry->d_name);

        if (entry->d_name[0] != '.' && length >= strlen(suffix) &&
            strcmp(entry->d_name + length - strlen(suffix), suffix) == 0)
            APPEND(names.items, names.count, xstrdup(entry->d_name));
    }
    if (listing)
        closedir(listing);
    return names;
}

void names_free(struct names *names)
{
    for (int i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    *names = (struct names){0};
}

bool privdir_holds(int dir, const char *suffix)
{
    struct names names = privdir_list(dir, suffix);
    bool any = names.count > 0;

    names_free(&names);
    return any;
}

/* Another node may add a file between the listing and the rmdir. */
void privdir_remove(int dir, const char *path)
{
    for (int try = 0; try < REMOVAL_TRIES && !privdir_is_removed(dir); try++) {
        struct names names = privdir_list(dir, "");

        for (int i = 0; i < names.count; i++)
            unlinkat(dir, names.items[i], 0);
        names_free(&names);
        if (rmdir(path) == 0 || errno != ENOTEMPTY)
            return;
    }
}

bool privdir_is_removed(int dir)
{
    struct stat info;

    return fstat(dir, &info) < 0 || info.st_nlink == 0;
}
