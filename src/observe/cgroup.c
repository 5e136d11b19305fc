#include "config.h"

#include "observe/cgroup.h"

#include "util/file.h"
#include "util/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A process's cgroup for one controller. */
struct place {
    int version;     /* 0 if no hierarchy can hold the controller */
    char *directory; /* NULL if it is not mounted here */
    size_t top;      /* the length of its mount point */
};

static bool lists(const char *list, const char *word)
{
    size_t length = strlen(word);

    for (; list; list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL)
        if (strncmp(list, word, length) == 0 && strchr(",", list[length]))
            return true;
    return false;
}

/* A controller is on v2 only if no v1 hierarchy has it. */
static char *find_path(const char *membership, const char *controller,
                       int *version)
{
    char *copy = xstrdup(membership), *rest = copy, *path = NULL;

    for (char *line; *version != 1 && (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");

        const char *controllers = strsep(&line, ":");

        if (line && (!*controllers || lists(controllers, controller))) {
            *version = *controllers ? 1 : 2;
            free(path);
            path = xstrdup(line);
        }
    }
    free(copy);
    return path;
}

/* mountinfo spells a space as \040. */
static char *unescape(char *text)
{
    char *out = text;

    for (const char *in = text; *in; out++)
        if (*in == '\\' && strspn(in + 1, "01234567") >= 3) {
            *out = (char)strtol((char[]){in[1], in[2], in[3], 0}, NULL, 8);
            in += 4;
        } else
            *out = *in++;
    *out = '\0';
    return text;
}

/* A line is: id parent device ROOT POINT options... - TYPE source OPTIONS. A
 * container may mount only a subtree, which ROOT then names. */
static void try_mount(struct place *place, char *line, const char *controller,
                      const char *path)
{
    char *tail =
        strstr(line, place->version == 1 ? " - cgroup " : " - cgroup2 ");
    char *fields[5];

    if (!tail ||
        (place->version == 1 && !lists(strrchr(tail, ' ') + 1, controller)))
        return;
    *tail = '\0';
    for (int i = 0; i < COUNT_OF(fields); i++)
        if (!(fields[i] = strsep(&line, " ")))
            return;

    const char *root = unescape(fields[3]), *point = unescape(fields[4]);
    size_t shared = strcmp(root, "/") == 0 ? 0 : strlen(root);

    if (strncmp(path, root, shared) != 0 || !strchr("/", path[shared]) ||
        text_starts_with(path + shared, "/.."))
        return;
    path += shared;
    free(place->directory);
    place->directory = xasprintf("%s%s", point, strcmp(path, "/") ? path : "");
    place->top = strlen(point);
}

static struct place find_place(const char *membership, const char *mounts,
                               const char *controller)
{
    struct place place = {0};
    char *path = find_path(membership, controller, &place.version);
    char *copy = xstrdup(mounts), *rest = copy;

    for (char *line; path && (line = strsep(&rest, "\n"));)
        try_mount(&place, line, controller, path);
    free(copy);
    free(path);
    return place;
}

static bool climb(struct place *place)
{
    char *slash = strrchr(place->directory + place->top, '/');

    if (slash)
        *slash = '\0';
    return slash != NULL;
}

static int read_cpuset(struct setup *setup, struct pool *pool,
                       struct place *place)
{
    static const char *const names[] = {
        "cpuset.cpus.effective", "cpuset.effective_cpus",
        "effective_cpus", /* v1, mounted with noprefix */
    };
    struct errmsg err;
    struct stat info;

    if (!place->directory || stat(place->directory, &info) < 0)
        return place->version ? -1 : 0;
    /* In v2, only cgroups whose parents enable the controller have the file. */
    do
        for (int i = 0; i < COUNT_OF(names); i++) {
            char *list = file_text("%s/%s", place->directory, names[i]);

            if (!list)
                continue;
            setup->cpuset = pool_parse_mask(pool, list, &err);
            free(list);
            return setup->cpuset ? 0 : -1;
        }
    while (climb(place));
    return place->version == 1 ? -1 : 0;
}

/* Thousandths of a CPU, or -1 for no limit. */
static int read_quota(const struct place *place)
{
    bool v1 = place->version == 1;
    char *text = file_text("%s/%s", place->directory,
                           v1 ? "cpu.cfs_quota_us" : "cpu.max");
    char *rest = NULL, *period_text = NULL;
    double quota = text ? strtod(text, &rest) : 0;

    if (quota > 0 && v1)
        rest = period_text =
            file_text("%s/cpu.cfs_period_us", place->directory);

    double period = rest ? strtod(rest, NULL) : 0;
    double millicpus = period > 0 ? 1000 * quota / period + 0.5 : 0;

    free(text);
    free(period_text);
    return millicpus >= 1 && millicpus < INT_MAX ? (int)millicpus : -1;
}

/* A parent's quota throttles children that show none of their own. */
static void read_quotas(struct setup *setup, struct pool *pool,
                        struct place *place)
{
    struct quota *quotas = NULL;
    struct stat info;
    int count = 0;

    if (!place->directory)
        return;
    do {
        const char *name = strrchr(place->directory + place->top, '/');
        int millicpus = read_quota(place);

        if (millicpus > 0 && stat(place->directory, &info) == 0)
            APPEND(quotas, count,
                   ((struct quota){(int64_t)(info.st_ino & INT64_MAX),
                                   pool_bytes(pool, name ? name + 1 : "/", 32),
                                   millicpus}));
    } while (climb(place));
    setup->nquotas = count;
    setup->quotas =
        arena_copy(&pool->arena, quotas, (size_t)count * sizeof(*quotas));
    free(quotas);
}

int cgroup_read(struct setup *setup, struct pool *pool, const char *membership,
                const char *mounts)
{
    struct place cpuset = find_place(membership, mounts, "cpuset");
    struct place cpu = find_place(membership, mounts, "cpu");
    int result = read_cpuset(setup, pool, &cpuset);

    read_quotas(setup, pool, &cpu);
    free(cpuset.directory);
    free(cpu.directory);
    return result;
}
