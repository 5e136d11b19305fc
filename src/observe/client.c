#include "config.h"

#include "observe/client.h"

#include "observe/sysfs.h"
#include "util/text.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Version 2 filters devices unless a version 1 hierarchy does. */
static const char *device_cgroup(struct arena *arena, int pid)
{
    const char *membership = sysfs_text(arena, "/proc/%d/cgroup", pid);
    const char *v1 = strstr(membership, ":devices:");

    return v1 ? sysfs_value(arena, v1, ":devices:")
              : sysfs_value(arena, membership, "0::");
}

/* A cgroup's device filter cannot be read from outside; it can only be tried,
 * from inside. Login sessions each have a cgroup, but no filter of their
 * own. */
static bool shares_our_filter(struct arena *arena, int pid)
{
    const char *ours = device_cgroup(arena, getpid());
    const char *theirs = device_cgroup(arena, pid);

    return strcmp(ours, theirs) == 0 ||
           (text_starts_with(ours, "/user.slice/") &&
            text_starts_with(theirs, "/user.slice/"));
}

static bool has_our_rights(const struct client *client)
{
    const char *directory =
        sysfs_format(client->arena, "/proc/%d", client->pid);
    struct stat info;

    return stat(directory, &info) == 0 && info.st_uid == geteuid() &&
           access(client->root, F_OK) == 0 &&
           shares_our_filter(client->arena, client->pid);
}

static void list_held(struct client *client)
{
    struct arena *arena = client->arena;
    const char *directory = sysfs_format(arena, "/proc/%d/fd", client->pid);
    char **fds = sysfs_list(arena, directory, "*");

    client->held =
        arena_alloc(arena, (size_t)sysfs_count(fds) * sizeof(*client->held));
    for (char **fd = fds; *fd; fd++) {
        const char *file = sysfs_link(arena, "%s/%s", directory, *fd);

        if (text_starts_with(file, "/dev/"))
            client->held[client->nheld++] =
                (struct held_device){file, text_to_int(*fd)};
    }
}

struct client client_of_process(struct arena *arena, int pid,
                                const struct env *env, bool application)
{
    struct client client = {.pid = pid,
                            .env = env,
                            .arena = arena,
                            .root = "",
                            .has_our_rights = true,
                            .maps = ""};

    if (pid != getpid()) {
        client.root = sysfs_format(arena, "/proc/%d/root", pid);
        client.has_our_rights = has_our_rights(&client);
    }
    if (application) {
        client.maps = sysfs_text(arena, "/proc/%d/maps", pid);
        list_held(&client);
    }
    return client;
}

/* The kernel asks the device cgroup in its permission check, which access()
 * shares with open(); only open() goes on to the driver. */
bool client_may_open(const struct client *client, const char *file)
{
    return access(sysfs_format(client->arena, "%s%s", client->root, file),
                  R_OK | W_OK) == 0;
}

bool client_holds(const struct client *client, const char *pattern)
{
    for (int i = 0; i < client->nheld; i++)
        if (fnmatch(pattern, client->held[i].file, 0) == 0)
            return true;
    return false;
}
