#include "config.h"

#include "observe/sysfs.h"

#include "util/file.h"
#include "util/text.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Move a heap string, or NULL, to the arena. */
static char *keep(struct arena *arena, char *text)
{
    char *kept = arena_copy(arena, text ? text : "", text ? strlen(text) : 0);

    free(text);
    return kept;
}

char *sysfs_format(struct arena *arena, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    return keep(arena, text);
}

/* End a heap array of names with NULL, and move it to the arena. */
static char **keep_names(struct arena *arena, char **names, int count)
{
    APPEND(names, count, NULL);

    char **kept = arena_copy(arena, names, (size_t)count * sizeof(*names));

    free(names);
    return kept;
}

static int shorter_first(const void *a, const void *b)
{
    const char *x = *(char *const *)a, *y = *(char *const *)b;

    return strlen(x) != strlen(y) ? (int)strlen(x) - (int)strlen(y)
                                  : strcmp(x, y);
}

char **sysfs_list(struct arena *arena, const char *directory,
                  const char *pattern)
{
    DIR *stream = opendir(directory);
    char **names = NULL;
    int count = 0;

    for (const struct dirent *entry; stream && (entry = readdir(stream));)
        if (fnmatch(pattern, entry->d_name, FNM_PERIOD) == 0)
            APPEND(names, count, sysfs_format(arena, "%s", entry->d_name));
    if (stream)
        closedir(stream);
    if (count > 0)
        qsort(names, (size_t)count, sizeof(*names), shorter_first);
    return keep_names(arena, names, count);
}

int sysfs_count(char *const *names)
{
    int count = 0;

    while (names[count])
        count++;
    return count;
}

char **sysfs_driven_by(struct arena *arena, const char *driver)
{
    return sysfs_list(arena,
                      sysfs_format(arena, "/sys/bus/pci/drivers/%s", driver),
                      "*:??:??.?");
}

char *sysfs_text(struct arena *arena, const char *path_format, ...)
{
    va_list args;

    va_start(args, path_format);
    char *path = keep(arena, xvasprintf(path_format, args));
    va_end(args);
    return text_trim(keep(arena, file_text("%s", path)));
}

char *sysfs_link(struct arena *arena, const char *path_format, ...)
{
    char target[PATH_MAX];
    va_list args;

    va_start(args, path_format);
    char *path = keep(arena, xvasprintf(path_format, args));
    va_end(args);

    ssize_t length = readlink(path, target, sizeof(target));

    return arena_copy(arena, target, length > 0 ? (size_t)length : 0);
}

char *sysfs_value(struct arena *arena, const char *text, const char *key)
{
    while (*text && !text_starts_with(text, key)) {
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
    text += *text ? strlen(key) : 0;
    text += strspn(text, " \t");
    return arena_copy(arena, text, strcspn(text, " \t\n"));
}

char **sysfs_split(struct arena *arena, const char *list)
{
    char *rest = sysfs_format(arena, "%s", list), **items = NULL;
    int count = 0;

    while (rest)
        APPEND(items, count, text_trim(strsep(&rest, ",")));
    return keep_names(arena, items, count);
}
