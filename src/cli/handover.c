#include "config.h"

#include "cli/handover.h"

#include "util/file.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The names of the variables that were set, each followed by a space. */
#define TRIMMED "BINDCHECK_TRIMMED"

static bool has_entries(const char *path)
{
    DIR *directory = opendir(path);
    bool found = !directory && errno != ENOENT;

    for (const struct dirent *entry;
         directory && !found && (entry = readdir(directory));)
        found = entry->d_name[0] != '.';
    if (directory)
        closedir(directory);
    return found;
}

/* Any RDMA device counts, and so does a /sys that cannot tell. */
static bool may_have_fabric(void)
{
    static const char *const classes[] = {
        "/sys/class/infiniband", "/sys/class/cxi",  "/sys/class/gni",
        "/sys/class/bxi",        "/dev/infiniband", "/dev/tofu"};

    for (int i = 0; i < COUNT_OF(classes); i++)
        if (has_entries(classes[i]))
            return true;
    return !has_entries("/sys/class");
}

void handover_set(const char *name, const char *value)
{
    const char *before = getenv(TRIMMED);
    char *names = xasprintf("%s%s ", before ? before : "", name);

    setenv(name, value, 1);
    setenv(TRIMMED, names, 1);
    free(names);
}

/* UCX also takes its settings from files, which the environment would
 * override. */
static bool has_ucx_file(void)
{
    const char *const places[] = {"/etc/ucx", getenv("HOME"),
                                  getenv("UCX_CONFIG_DIR"), "."};
    bool found = false;

    for (int i = 0; i < COUNT_OF(places) && !found; i++) {
        char *text = places[i] ? file_text("%s/ucx.conf", places[i]) : NULL;

        found =
            text && (strstr(text, "UCX_TLS") || strstr(text, "UCX_MEM_EVENTS"));
        free(text);
    }
    return found;
}

void handover_trim_startup(const struct launch *launch)
{
    unsetenv(TRIMMED);
    if (launch->size < 1 || launch->local_size != launch->size ||
        may_have_fabric() || getenv("BINDCHECK_NO_TRIM"))
        return;
    setenv(TRIMMED, "", 1);
    if (has_ucx_file())
        return;
    /* The hooks take 0.4 s to install, and serve only memory registration. */
    if (!getenv("UCX_MEM_EVENTS"))
        handover_set("UCX_MEM_EVENTS", "no");
    /* MPI's hwloc needs plugins only to find devices and parse XML faster. */
    if (!getenv("HWLOC_PLUGINS_PATH") && !getenv("HWLOC_XMLFILE"))
        handover_set("HWLOC_PLUGINS_PATH", "/dev/null");
}

bool handover_may_trim(void)
{
    return getenv(TRIMMED) != NULL;
}

void handover_list_settings(struct job *job)
{
    char *names = xstrdup(handover_may_trim() ? getenv(TRIMMED) : ""),
         *rest = names;
    struct job_info *info = &job->info;

    info->settings =
        arena_alloc(&job->pool.arena, strlen(names) * sizeof(*info->settings));
    for (const char *name; (name = strsep(&rest, " "));)
        if (*name && getenv(name))
            info->settings[info->nsettings++] =
                (struct variable){pool_text(&job->pool, name),
                                  pool_text(&job->pool, getenv(name))};
    free(names);
}
