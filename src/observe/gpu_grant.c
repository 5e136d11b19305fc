#include "config.h"

#include "observe/gpu_grant.h"

#include "model/bitmap.h"
#include "observe/sysfs.h"
#include "util/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* What an entry of a list can mean, if not a GPU. */
enum { INVALID = -1, UNKNOWABLE = -2 };

static int *new_list(const struct gpu_grant *grant)
{
    return arena_alloc(grant->client->arena,
                       (size_t)grant->gpus->count * sizeof(int));
}

struct gpu_grant gpu_grant_create(const struct gpus *gpus,
                                  const struct client *client)
{
    struct gpu_grant grant = {.gpus = gpus,
                              .client = client,
                              .usable = xbitmap(NULL),
                              .used = xbitmap(NULL),
                              .nvisible = gpus->count};

    grant.visible = new_list(&grant);
    for (int i = 0; i < gpus->count; i++)
        grant.visible[i] = i;
    return grant;
}

void gpu_grant_free(struct gpu_grant *grant)
{
    hwloc_bitmap_free(grant->usable);
    hwloc_bitmap_free(grant->used);
}

void gpu_grant_keep(struct gpu_grant *grant, hwloc_const_bitmap_t kept)
{
    int count = 0;

    for (int i = 0; i < grant->nvisible; i++)
        if (bitmap_has(kept, grant->visible[i]))
            grant->visible[count++] = grant->visible[i];
    grant->limited |= count < grant->nvisible;
    grant->nvisible = count;
}

void gpu_grant_check_access(struct gpu_grant *grant)
{
    const struct client *client = grant->client;

    for (int i = 0; i < grant->gpus->count; i++) {
        const char *file = grant->gpus->items[i].file;

        if (file && (client->has_our_rights ? client_may_open(client, file)
                                            : client_holds(client, file)))
            bitmap_set(grant->usable, i);
    }
    if (client->has_our_rights)
        gpu_grant_keep(grant, grant->usable);
    else
        grant->doubt = "another cgroup or user may be allowed other devices";
}

static bool knows_all_uuids(const struct gpus *gpus)
{
    for (int i = 0; i < gpus->count; i++)
        if (!gpus->items[i].uuid)
            return false;
    return true;
}

static int find_uuid(struct gpu_grant *grant, const char *prefix)
{
    int found = INVALID;

    for (int i = 0; i < grant->nvisible; i++) {
        const char *uuid = grant->gpus->items[grant->visible[i]].uuid;

        if (!uuid || strncasecmp(uuid, prefix, strlen(prefix)) != 0)
            continue;
        if (found != INVALID)
            return INVALID;
        found = grant->visible[i];
    }
    if (found != INVALID || knows_all_uuids(grant->gpus))
        return found;
    grant->doubt = "the driver did not tell their UUIDs";
    return UNKNOWABLE;
}

static int find_entry(struct gpu_grant *grant, const char *entry)
{
    int index = text_to_int(entry);

    if (strncasecmp(entry, "GPU-", strlen("GPU-")) == 0)
        return find_uuid(grant, entry);
    if (!isdigit((unsigned char)*entry))
        return INVALID;
    if (index < 0)
        grant->doubt = "runtimes differ on a malformed index";
    if (grant->doubt)
        return UNKNOWABLE;
    return index < grant->nvisible ? grant->visible[index] : INVALID;
}

static bool lists(const int *list, int count, int gpu)
{
    for (int i = 0; i < count; i++)
        if (list[i] == gpu)
            return true;
    return false;
}

void gpu_grant_select(struct gpu_grant *grant, const char *list,
                      enum repeats repeats)
{
    int *selected = new_list(grant), count = 0;

    for (char **entry = sysfs_split(grant->client->arena, list); *entry;
         entry++) {
        int gpu = find_entry(grant, *entry);
        bool repeated = lists(selected, count, gpu);

        if (gpu == UNKNOWABLE)
            return;
        if (gpu == INVALID || (repeated && repeats == REPEAT_ENDS_LIST))
            break;
        if (!repeated)
            selected[count++] = gpu;
    }
    grant->visible = selected;
    grant->nvisible = count;
    grant->limited = true;
    grant->doubt = NULL;
}
