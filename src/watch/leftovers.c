#include "config.h"

#include "watch/leftovers.h"

#include "util/text.h"
#include "watch/privdir.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The one job's directory inside 'parent'. */
static int open_only_job(int parent, struct errmsg *err)
{
    struct names names = privdir_list(parent, "");
    struct buf found = {0};
    int job = -1, count = 0;

    for (int i = 0; i < names.count; i++) {
        int dir = text_starts_with(names.items[i], RECORDS_PREFIX)
                      ? openat(parent, names.items[i],
                               O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
                      : -1;

        if (dir >= 0 && privdir_holds(dir, RECORDS_SUFFIX)) {
            buf_printf(&found, " %s", names.items[i]);
            job = count++ == 0 ? dup(dir) : job;
        }
        if (dir >= 0)
            close(dir);
    }
    if (count == 0)
        errmsg_set(err, "it holds no records of `bindcheck run`");
    if (count > 1) {
        close(job);
        job = errmsg_set(err, "it holds the records of %d jobs; name one of:%s",
                         count, buf_text(&found));
    }
    buf_free(&found);
    names_free(&names);
    return job;
}

int leftovers_add(struct merge *merge, const char *path, struct errmsg *err)
{
    int parent = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (parent < 0)
        return errmsg_set(err, "cannot read %s: %s", path, strerror(errno));

    int dir = privdir_holds(parent, RECORDS_SUFFIX)
                  ? dup(parent)
                  : open_only_job(parent, err);
    int result =
        dir < 0 ? -1 : merge_add_directory(merge, dir, (struct cutoff){0}, err);

    if (dir >= 0)
        close(dir);
    close(parent);
    return result < 0 ? errmsg_prefix(err, "%s", path) : 0;
}

bool leftovers_of_one_job(const char *path, const char *other)
{
    struct merge both = {0};
    struct errmsg err;
    bool same = leftovers_add(&both, path, &err) == 0 &&
                leftovers_add(&both, other, &err) == 0;

    merge_free(&both);
    return same;
}
