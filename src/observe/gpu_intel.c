/* Intel's discrete GPUs, tile by tile, as Level Zero's flat hierarchy numbers
 * them. */
#include "config.h"

#include "model/bitmap.h"
#include "observe/driver_file.h"
#include "observe/gpu_vendor.h"
#include "observe/sysfs.h"
#include "util/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The xe driver shows tiles. i915 shows "GTs", one for each on these cards. */
static int count_tiles(struct arena *arena, const char *address)
{
    const char *device = sysfs_format(arena, PCI_DEVICES "/%s", address);
    const char *drm = sysfs_format(arena, "%s/drm", device);
    char **tiles = sysfs_list(arena, device, "tile[0-9]*");
    char **cards = sysfs_list(arena, drm, "card*");

    if (!tiles[0] && cards[0])
        tiles = sysfs_list(arena, sysfs_format(arena, "%s/%s/gt", drm, *cards),
                           "gt[0-9]*");
    return tiles[0] ? sysfs_count(tiles) : 1;
}

static void add_cards(struct gpus *gpus, struct arena *arena,
                      const char *driver)
{
    for (char **address = sysfs_driven_by(arena, driver); *address; address++) {
        if (strcmp(*address, INTEGRATED_GRAPHICS) == 0)
            continue;

        struct gpu tile = {
            .address = *address,
            .file = gpu_render_file(arena, gpu_render_minor(arena, *address))};

        for (int i = tile.file ? count_tiles(arena, *address) : 0; i > 0; i--)
            APPEND(gpus->items, gpus->count, tile);
    }
}

static int by_address(const void *a, const void *b)
{
    return strcmp(((const struct gpu *)a)->address,
                  ((const struct gpu *)b)->address);
}

static struct gpus find(struct arena *arena)
{
    struct gpus gpus = {0};

    add_cards(&gpus, arena, "i915");
    add_cards(&gpus, arena, "xe");
    if (gpus.count > 0)
        qsort(gpus.items, (size_t)gpus.count, sizeof(struct gpu), by_address);
    return gpus;
}

/* Is the visible tile at position 'i' on the same card as the one before? */
static bool continues_card(const struct gpu_grant *grant, int i)
{
    const struct gpu *tiles = grant->gpus->items;

    return i > 0 && by_address(&tiles[grant->visible[i]],
                               &tiles[grant->visible[i - 1]]) == 0;
}

static bool has_several_tiles(const struct gpu_grant *grant)
{
    for (int i = 0; i < grant->nvisible; i++)
        if (continues_card(grant, i))
            return true;
    return false;
}

/* Add what "DEVICE" or "DEVICE.TILE" names: nothing, if there is no such one.
 * Returns false for any other form, such as that for a slice of a tile. */
static bool add_entry(hwloc_bitmap_t named, const struct gpu_grant *grant,
                      const char *entry, bool flat)
{
    int device, tile = -1;

    if (!text_scan_int(&entry, INT_MAX, &device))
        return false;
    if (*entry &&
        (flat || *entry != '.' || (tile = text_to_int(entry + 1)) < 0))
        return false;
    for (int i = 0, at_device = -1, at_tile = 0; i < grant->nvisible; i++) {
        at_tile = !flat && continues_card(grant, i) ? at_tile + 1 : 0;
        at_device += at_tile == 0;
        if (at_device == device && (tile < 0 || tile == at_tile))
            bitmap_set(named, grant->visible[i]);
    }
    return true;
}

/* Built-in graphics comes last, unless PCI order is asked for. */
static bool graphics_comes_first(const struct client *client)
{
    return env_int(client->env, "ZE_ENABLE_PCI_ID_DEVICE_ORDER") > 0 &&
           gpu_render_minor(client->arena, INTEGRATED_GRAPHICS) >= 0;
}

/* Returns why the mask cannot be applied, or NULL. */
static const char *apply_mask(struct gpu_grant *grant, const char *mask)
{
    const char *mode = env_get(grant->client->env, "ZE_FLAT_DEVICE_HIERARCHY");
    bool flat =
        mode && (strcmp(mode, "FLAT") == 0 || strcmp(mode, "COMBINED") == 0);
    bool understood = true;

    if (!flat && !(mode && strcmp(mode, "COMPOSITE") == 0) &&
        has_several_tiles(grant))
        return "ZE_FLAT_DEVICE_HIERARCHY does not say if cards or tiles count";
    if (graphics_comes_first(grant->client))
        return "integrated graphics may take the first number";

    hwloc_bitmap_t named = xbitmap(NULL);

    for (char **entry = sysfs_split(grant->client->arena, mask); *entry;
         entry++)
        understood &= !**entry || add_entry(named, grant, *entry, flat);
    if (understood)
        gpu_grant_keep(grant, named);
    grant->limited = true;
    hwloc_bitmap_free(named);
    return understood ? NULL : "ZE_AFFINITY_MASK names neither cards nor tiles";
}

static bool has_computed(const struct client *client, const char *address,
                         int fd)
{
    static const char *const counters[] = {
        "drm-engine-compute:", "drm-engine-render:", /* i915 */
        "drm-cycles-ccs:", "drm-cycles-rcs:",        /* xe */
    };
    struct arena *arena = client->arena;
    const char *text = driver_file_read(
        arena, address,
        sysfs_format(arena, "/proc/%d/fdinfo/%d", client->pid, fd));

    for (int i = 0; i < COUNT_OF(counters); i++)
        if (strtoull(sysfs_value(arena, text, counters[i]), NULL, 10) > 0)
            return true;
    return false;
}

static bool uses_card(const struct client *client, const struct gpu *tile)
{
    for (int i = 0; i < client->nheld; i++)
        if (strcmp(client->held[i].file, tile->file) == 0 &&
            has_computed(client, tile->address, client->held[i].fd))
            return true;
    return false;
}

/* The counters are a card's, so all of its visible tiles count. */
static void find_used(struct gpu_grant *grant)
{
    bool used = false;

    for (int i = 0; i < grant->nvisible; i++) {
        int tile = grant->visible[i];

        if (!continues_card(grant, i))
            used = uses_card(grant->client, &grant->gpus->items[tile]);
        if (used)
            bitmap_set(grant->used, tile);
    }
}

static void observe(struct gpu_grant *grant, struct arena *lasting)
{
    const char *mask = env_get(grant->client->env, "ZE_AFFINITY_MASK");

    (void)lasting;
    gpu_grant_check_access(grant);
    if (!grant->doubt && mask && *mask && strcmp(mask, "default") != 0)
        grant->doubt = apply_mask(grant, mask);
    find_used(grant);
}

const struct gpu_vendor gpu_intel = {"intel", "ze", 0x8086, find, observe};
