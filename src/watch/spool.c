#include "config.h"

#include "watch/spool.h"

#include "observe/process.h"
#include "util/clock.h"
#include "util/text.h"
#include "watch/entry.h"
#include "watch/privdir.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define ID_FILE "id"
#define PRESENCE_SUFFIX ".here"
/* Marks a rank whose record is yet to be published, or will not change. */
#define NEWS_SUFFIX ".news"
#define FINAL_SUFFIX ".final"

enum { JOIN_TRIES = 5, ABANDONED_SECONDS = 24 * 3600, NAME_SIZE = 32 };

static const char *name_of(char name[NAME_SIZE], int rank, const char *suffix)
{
    snprintf(name, NAME_SIZE, "%d%s", rank, suffix);
    return name;
}

static int touch(const struct spool *spool, const char *suffix)
{
    char name[NAME_SIZE];

    return openat(spool->dir, name_of(name, spool->rank, suffix),
                  O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
}

static void mark(const struct spool *spool, const char *suffix)
{
    int fd = touch(spool, suffix);

    if (fd >= 0)
        close(fd);
}

static bool has_mark(int dir, int rank, const char *suffix)
{
    char name[NAME_SIZE];

    return privdir_written(dir, name_of(name, rank, suffix)) >= 0;
}

/* A rank that was killed leaves its file, but not its lock. */
static bool is_present(int dir, const char *name)
{
    int fd = openat(dir, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    bool locked =
        fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;

    if (fd >= 0)
        close(fd);
    return locked;
}

/* With 'owing', only ranks that are yet to renew their record count. */
static bool anyone_present(int dir, bool owing)
{
    struct names names = privdir_list(dir, PRESENCE_SUFFIX);
    bool found = false;

    for (int i = 0; i < names.count && !found; i++) {
        int rank = (int)strtol(names.items[i], NULL, 10);

        found = !(owing && (has_mark(dir, rank, NEWS_SUFFIX) ||
                            has_mark(dir, rank, FINAL_SUFFIX))) &&
                is_present(dir, names.items[i]);
    }
    names_free(&names);
    return found;
}

/* Killed jobs cannot clean up, and this is memory. */
static void sweep(const char *base, const char *prefix)
{
    int parent = open(base, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct names names = privdir_list(parent, "");
    struct errmsg err;

    for (int i = 0; i < names.count; i++) {
        if (!text_starts_with(names.items[i], prefix) ||
            privdir_written(parent, names.items[i]) >
                clock_wall_ns() - ABANDONED_SECONDS * NS_PER_SECOND)
            continue;

        char *path = xasprintf("%s/%s", base, names.items[i]);
        int dir = privdir_open(path, false, &err);

        if (dir >= 0 && !anyone_present(dir, false))
            privdir_remove(dir, path);
        if (dir >= 0)
            close(dir);
        free(path);
    }
    names_free(&names);
    if (parent >= 0)
        close(parent);
}

static bool anyone_killed(int dir)
{
    struct names names = privdir_list(dir, PRESENCE_SUFFIX);
    bool found = false;

    for (int i = 0; i < names.count && !found; i++)
        found =
            !has_mark(dir, (int)strtol(names.items[i], NULL, 10), FINAL_SUFFIX);
    names_free(&names);
    return found;
}

/* Some launchers give the next launch the same identity. A spool with nobody in
 * it is this launch's only if ranks have just left records there for rank 0. */
static bool is_left_over(int dir)
{
    int64_t begun = privdir_written(dir, ID_FILE);

    return begun >= 0 && !anyone_present(dir, false) &&
           (anyone_killed(dir) || has_mark(dir, 0, PRESENCE_SUFFIX) ||
            begun < clock_wall_ns() - LAUNCH_SECONDS * NS_PER_SECOND);
}

static int settle_id(struct spool *spool, struct errmsg *err)
{
    struct buf id = {0};
    int result = 0;

    spool->is_first = privdir_read(spool->dir, ID_FILE, &id) < 0;
    if (spool->is_first) {
        int64_t unique[] = {host_key(), getpid(), clock_wall_ns()};

        buf_printf(&id, "%016" PRIx64, dict_hash(unique, sizeof(unique)));
        if (privdir_write(spool->dir, ID_FILE, &id) < 0)
            result = errmsg_set(err, "cannot write in %s: %s", spool->path,
                                strerror(errno));
    }
    snprintf(spool->id, sizeof(spool->id), "%s", buf_text(&id));
    buf_free(&id);
    return result;
}

/* The last rank to leave may remove the directory just as we enter. */
static int enter(struct spool *spool, struct errmsg *err)
{
    errmsg_set(err, "cannot replace %s", spool->path);
    for (int try = 0; try < JOIN_TRIES; try++) {
        spool->dir = privdir_open(spool->path, true, err);
        if (spool->dir < 0)
            continue;
        spool_lock(spool);
        if (!privdir_is_removed(spool->dir) && !is_left_over(spool->dir) &&
            settle_id(spool, err) == 0)
            return 0;
        privdir_remove(spool->dir, spool->path);
        close(spool->dir);
    }
    return -1;
}

int spool_join(struct spool *spool, uint64_t job, int rank, struct errmsg *err)
{
    const char *const bases[] = {"/dev/shm", getenv("TMPDIR"), "/tmp"};
    char name[NAME_SIZE], prefix[NAME_SIZE];

    snprintf(prefix, sizeof(prefix), RECORDS_PREFIX "spool-%u-",
             (unsigned)geteuid());
    for (int i = 0; i < COUNT_OF(bases); i++) {
        if (!bases[i] || !*bases[i])
            continue;
        /* TMPDIR may be shared by nodes. */
        *spool = (struct spool){
            .rank = rank,
            .path = xasprintf("%s/%s%012" PRIx64 "-%08" PRIx64, bases[i],
                              prefix, job >> 16, (uint64_t)host_key() >> 31)};
        if (enter(spool, err) == 0) {
            unlinkat(spool->dir, name_of(name, rank, FINAL_SUFFIX), 0);
            spool->presence = touch(spool, PRESENCE_SUFFIX);
            flock(spool->presence, LOCK_EX | LOCK_NB);
            if (spool->is_first)
                sweep(bases[i], prefix);
            return 0;
        }
        free(spool->path);
    }
    return errmsg_prefix(err, "no place for this node's records");
}

bool spool_quit(struct spool *spool)
{
    if (spool->presence >= 0)
        close(spool->presence);
    spool->presence = -1;
    return !anyone_present(spool->dir, false);
}

void spool_close(struct spool *spool)
{
    close(spool->dir);
    free(spool->path);
}

void spool_lock(const struct spool *spool)
{
    while (flock(spool->dir, LOCK_EX) < 0 && errno == EINTR)
        continue;
}

void spool_unlock(const struct spool *spool)
{
    flock(spool->dir, LOCK_UN);
}

int spool_write_node(const struct spool *spool, const struct buf *contents)
{
    return privdir_write(spool->dir, "node" RECORDS_SUFFIX, contents);
}

int spool_write_own(const struct spool *spool, const struct buf *contents,
                    bool final)
{
    char name[NAME_SIZE];

    if (privdir_write(spool->dir, name_of(name, spool->rank, RECORDS_SUFFIX),
                      contents) < 0)
        return -1;
    mark(spool, NEWS_SUFFIX);
    if (final)
        mark(spool, FINAL_SUFFIX);
    return 0;
}

void spool_read_all(const struct spool *spool, struct buf *out)
{
    struct names names = privdir_list(spool->dir, RECORDS_SUFFIX);

    for (int i = 0; i < names.count; i++)
        privdir_read(spool->dir, names.items[i], out);
    names_free(&names);
}

void spool_mark_published(const struct spool *spool)
{
    struct names names = privdir_list(spool->dir, NEWS_SUFFIX);

    for (int i = 0; i < names.count; i++)
        unlinkat(spool->dir, names.items[i], 0);
    names_free(&names);
}

bool spool_has_news(const struct spool *spool)
{
    return privdir_holds(spool->dir, NEWS_SUFFIX);
}

bool spool_is_ripe(const struct spool *spool)
{
    return !anyone_present(spool->dir, true);
}
