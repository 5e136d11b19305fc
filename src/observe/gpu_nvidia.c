/* NVIDIA's GPUs, as CUDA numbers them. */
#include "config.h"

#include "model/bitmap.h"
#include "observe/driver_file.h"
#include "observe/gpu_vendor.h"
#include "observe/sysfs.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define DRIVER "/proc/driver/nvidia"
#define FILE_PREFIX "/dev/nvidia"

/* A context maps 2 MiB of its GPU; starting CUDA maps far less, of every
 * one. */
enum { LEAST_CONTEXT_BYTES = 1 << 20 };

/* Not from /proc/driver, where a container shows only its own. */
static struct gpus find(struct arena *arena)
{
    struct gpus gpus = {0};

    for (char **address = sysfs_driven_by(arena, "nvidia"); *address; address++)
        APPEND(gpus.items, gpus.count, ((struct gpu){.address = *address}));
    return gpus;
}

/* Only the driver knows a card's file and UUID, so this is done on demand.
 * Returns whether all files are known. */
static bool identify(const struct gpu_grant *grant, struct arena *lasting)
{
    struct arena *arena = grant->client->arena;
    bool complete = true;

    for (int i = 0; i < grant->gpus->count; i++) {
        struct gpu *gpu = &grant->gpus->items[i];

        if (gpu->file)
            continue;

        const char *text = driver_file_read(
            arena, gpu->address,
            sysfs_format(arena, DRIVER "/gpus/%s/information", gpu->address));
        const char *uuid = sysfs_value(arena, text, "GPU UUID:");
        int minor = text_to_int(sysfs_value(arena, text, "Device Minor:"));

        complete &= minor >= 0;
        if (minor >= 0)
            gpu->file = sysfs_format(lasting, FILE_PREFIX "%d", minor);
        /* A card that was never started may show question marks. */
        if (minor >= 0 && *uuid && !strchr(uuid, '?'))
            gpu->uuid = sysfs_format(lasting, "%s", uuid);
    }
    return complete;
}

struct file_count {
    int files, allowed;
};

static struct file_count count_files(const struct client *client)
{
    struct arena *arena = client->arena;
    const char *directory = sysfs_format(arena, "%s/dev", client->root);
    struct file_count found = {0};

    for (char **name = sysfs_list(arena, directory, "nvidia[0-9]*"); *name;
         name++) {
        found.files++;
        found.allowed +=
            client_may_open(client, sysfs_format(arena, "/dev/%s", *name));
    }
    return found;
}

static void check_access(struct gpu_grant *grant, struct arena *lasting)
{
    if (!grant->client->has_our_rights) {
        gpu_grant_check_access(grant);
        return;
    }

    struct file_count found = count_files(grant->client);

    if (found.files == 0) {
        grant->doubt = "they have no device files";
    } else if (found.allowed == found.files &&
               found.files >= grant->gpus->count) {
        hwloc_bitmap_set_range(grant->usable, 0, grant->gpus->count - 1);
    } else {
        bool identified = found.allowed == 0 || identify(grant, lasting);

        gpu_grant_check_access(grant);
        if (!identified && grant->nvisible < found.allowed)
            grant->doubt = "the driver did not tell whose device files it has";
    }
}

/* CUDA puts the fastest cards first, and only it knows which those are. */
static bool order_is_known(const struct gpu_grant *grant)
{
    const char *order = env_get(grant->client->env, "CUDA_DEVICE_ORDER");
    const char *previous = NULL;

    if (order && strcmp(order, "PCI_BUS_ID") == 0)
        return true;
    for (int i = 0; i < grant->nvisible; i++) {
        const char *model =
            sysfs_text(grant->client->arena, PCI_DEVICES "/%s/device",
                       grant->gpus->items[grant->visible[i]].address);

        if (previous && strcmp(model, previous) != 0)
            return false;
        previous = model;
    }
    return true;
}

/* A directory of the user's choice is not looked at: it may be on a shared file
 * system that hangs. */
static bool is_under_mps(const struct client *client)
{
    return env_get(client->env, "CUDA_MPS_PIPE_DIRECTORY") ||
           access(sysfs_format(client->arena, "%s/tmp/nvidia-mps/control",
                               client->root),
                  F_OK) == 0;
}

static bool may_be_visible(const struct gpu_grant *grant, const char *file)
{
    for (int i = 0; i < grant->nvisible; i++) {
        const char *own = grant->gpus->items[grant->visible[i]].file;

        if (!own || strcmp(own, file) == 0)
            return true;
    }
    return false;
}

/* The driver lists each card's MIG instances under the number of its file. */
static bool sees_mig(const struct gpu_grant *grant, struct arena *lasting)
{
    struct arena *arena = grant->client->arena;

    for (char **card = sysfs_list(arena, DRIVER "/capabilities", "gpu*"); *card;
         card++) {
        const char *instances =
            sysfs_format(arena, DRIVER "/capabilities/%s/mig", *card);

        if (!sysfs_list(arena, instances, "gi*")[0])
            continue;
        identify(grant, lasting);
        if (may_be_visible(grant, sysfs_format(arena, FILE_PREFIX "%s",
                                               *card + strlen("gpu"))))
            return true;
    }
    return false;
}

static void apply_list(struct gpu_grant *grant, struct arena *lasting,
                       const char *list)
{
    if (strcasestr(list, "GPU-"))
        identify(grant, lasting);
    if (!grant->doubt && !order_is_known(grant))
        grant->doubt = "the cards are unlike and CUDA_DEVICE_ORDER is not "
                       "PCI_BUS_ID";
    gpu_grant_select(grant, list, REPEAT_IS_SKIPPED);
}

/* The file of a line of /proc/PID/maps that shows a context, or NULL. */
static const char *context_file(const char *line)
{
    char *rest;
    uintmax_t start = strtoumax(line, &rest, 16);
    uintmax_t end = *rest == '-' ? strtoumax(rest + 1, &rest, 16) : start;
    const char *file = strchr(rest, '/');

    return file && text_starts_with(file, FILE_PREFIX) &&
                   text_to_int(file + strlen(FILE_PREFIX)) >= 0 &&
                   text_starts_with(rest, " rw") &&
                   end - start >= LEAST_CONTEXT_BYTES
               ? file
               : NULL;
}

static int find_file(const struct gpus *gpus, const char *file)
{
    for (int i = 0; i < gpus->count; i++)
        if (gpus->items[i].file && strcmp(gpus->items[i].file, file) == 0)
            return i;
    return -1;
}

static void find_used(struct gpu_grant *grant)
{
    char *rest = sysfs_format(grant->client->arena, "%s", grant->client->maps);

    for (char *line; (line = strsep(&rest, "\n"));) {
        const char *file = context_file(line);

        if (!file)
            continue;
        /* Half of the answer would mislead. */
        if (find_file(grant->gpus, file) < 0) {
            hwloc_bitmap_zero(grant->used);
            return;
        }
        bitmap_set(grant->used, find_file(grant->gpus, file));
    }
}

static void observe(struct gpu_grant *grant, struct arena *lasting)
{
    const char *list = env_get(grant->client->env, "CUDA_VISIBLE_DEVICES");
    bool mps = is_under_mps(grant->client);

    if (client_holds(grant->client, FILE_PREFIX "[0-9]*"))
        identify(grant, lasting);
    check_access(grant, lasting);
    if (mps)
        grant->doubt = "an MPS daemon may renumber them";
    if (list)
        apply_list(grant, lasting, list);
    if ((list && strstr(list, "MIG-")) || sees_mig(grant, lasting))
        grant->doubt = "MIG instances cannot be told apart";
    else if (!mps)
        find_used(grant);
}

const struct gpu_vendor gpu_nvidia = {"nvidia", "cuda", 0x10de, find, observe};
