#include "config.h"

#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_STEP = 4096, LONGEST_SYSTEM_FILE = 64 << 20 };

int file_drain(struct buf *out, int fd, size_t limit)
{
    ssize_t got;

    do {
        size_t step = READ_STEP + out->length;

        got = read(fd, buf_extend(out, step), step);
        out->length -= step - (size_t)(got > 0 ? got : 0);
    } while (out->length <= limit && (got > 0 || (got < 0 && errno == EINTR)));

    int error = got > 0 ? EFBIG : errno;

    close(fd);
    errno = error;
    return got == 0 ? 0 : -1;
}

int file_read(struct buf *out, const char *path, size_t limit)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    out->length = 0;
    return fd < 0 ? -1 : file_drain(out, fd, limit);
}

char *file_text(const char *path_format, ...)
{
    struct buf text = {0};
    va_list args;

    va_start(args, path_format);
    char *path = xvasprintf(path_format, args);
    va_end(args);

    int result = file_read(&text, path, LONGEST_SYSTEM_FILE);

    free(path);
    if (result == 0)
        return buf_take(&text);
    buf_free(&text);
    return NULL;
}

static void release(struct outfile *file)
{
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (struct outfile){0};
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);

    umask(mask);
    return 0666 & ~mask;
}

static int open_temporary(struct outfile *file, mode_t mode)
{
    char *name = xasprintf("%s.XXXXXX", file->path);
    int fd = mkostemp(name, O_CLOEXEC);

    if (fd < 0) {
        free(name);
        return -1;
    }
    file->temporary = name;
    fchmod(fd, mode);
    return fd;
}

/* /dev/stdout can lead to the job's log, which must not be replaced. */
static int own_stream(const struct stat *target)
{
    struct stat info;

    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &info) == 0 && info.st_dev == target->st_dev &&
            info.st_ino == target->st_ino)
            return fd;
    return -1;
}

static int open_target(struct outfile *file, const char *path)
{
    struct stat info;

    if (stat(path, &info) < 0) {
        file->path = xstrdup(path);
        return open_temporary(file, new_file_mode());
    }
    if (own_stream(&info) >= 0 || !S_ISREG(info.st_mode)) {
        file->path = xstrdup(path);
        if (own_stream(&info) >= 0)
            return fcntl(own_stream(&info), F_DUPFD_CLOEXEC, 0);

        /* A pipe that nobody reads must fail, not hang the job. */
        int fd = open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK);

        if (fd >= 0)
            fcntl(fd, F_SETFL, 0);
        return fd;
    }
    /* Write through a symbolic link, and respect a read-only file. */
    file->path = realpath(path, NULL);
    if (!file->path || access(path, W_OK) < 0)
        return -1;
    return open_temporary(file, info.st_mode & 0777);
}

int outfile_open(struct outfile *file, const char *path, struct errmsg *err)
{
    *file = (struct outfile){0};

    int fd = open_target(file, path);

    if (fd < 0) {
        errmsg_set(err, "cannot write %s: %s", path, strerror(errno));
        release(file);
        return -1;
    }
    file->stream = xcheck(fdopen(fd, "w"));
    return 0;
}

int outfile_commit(struct outfile *file, struct errmsg *err)
{
    int result = ferror(file->stream) ? -1 : 0;

    if (fclose(file->stream) != 0)
        result = -1;
    if (result == 0 && file->temporary)
        result = rename(file->temporary, file->path);
    if (result < 0) {
        errmsg_set(err, "cannot write %s: %s", file->path, strerror(errno));
    } else {
        free(file->temporary);
        file->temporary = NULL;
    }
    release(file);
    return result;
}
