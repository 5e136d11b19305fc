#include "config.h"

#include "observe/nic_limits.h"

#include "model/bitmap.h"
#include "observe/sysfs.h"
#include "util/text.h"

#include <string.h>

/* Each holds a comma-separated list of NAME or NAME:PORT. After a leading "^",
 * the list tells what to avoid. */
static const struct limit {
    const char *variable;
    const char *stem; /* what a NIC's name has before the listed text */
    bool by_prefix;   /* unless the list starts with "=" */
    bool excludes;
} limits[] = {
    {.variable = "UCX_NET_DEVICES"},
    {.variable = "NCCL_IB_HCA", .by_prefix = true},
    {.variable = "FI_CXI_DEVICE_NAME"},
    {.variable = "FI_EFA_IFACE"},
    {.variable = "HFI_UNIT", .stem = "hfi1_"},
    {.variable = "OMPI_MCA_btl_openib_if_include"},
    {.variable = "OMPI_MCA_btl_openib_if_exclude", .excludes = true},
};

bool nic_limits_are_set(const struct env *env)
{
    for (int i = 0; i < COUNT_OF(limits); i++)
        if (env_get(env, limits[i].variable))
            return true;
    return false;
}

static bool names(const char *entry, const struct nic *nic,
                  const struct limit *limit)
{
    const char *stem = limit->stem ? limit->stem : "";
    size_t length = strcspn(entry, ":");

    /* Avoiding one port leaves the others. */
    if (limit->excludes && entry[length] && nic->nports > 1)
        return false;
    if (length == 0 || !text_starts_with(nic->name, stem))
        return false;

    const char *name = nic->name + strlen(stem);

    return strncmp(name, entry, length) == 0 &&
           (limit->by_prefix || !name[length]);
}

static bool allows(struct arena *arena, struct limit limit, const char *list,
                   const struct nic *nic)
{
    if (!*list || strcmp(list, "all") == 0)
        return true;
    if (*list == '^') {
        limit.excludes = true;
        list++;
    }
    if (*list == '=') {
        limit.by_prefix = false;
        list++;
    }
    for (char **entry = sysfs_split(arena, list); *entry; entry++)
        if (names(*entry, nic, &limit))
            return !limit.excludes;
    return limit.excludes;
}

static bool is_allowed(const struct nic *nic, const struct env *env)
{
    struct arena arena = {0};
    bool allowed = false;

    for (int i = 0; i < COUNT_OF(limits) && !allowed; i++) {
        const char *list = env_get(env, limits[i].variable);

        allowed = list && allows(&arena, limits[i], list, nic);
    }
    arena_free(&arena);
    return allowed;
}

const struct mask *nic_limits_resolve(struct pool *pool,
                                      const struct nics *nics,
                                      const struct env *env)
{
    hwloc_bitmap_t allowed = xbitmap(NULL);
    int working = 0;

    for (int i = 0; i < nics->count; i++) {
        working += !nics->items[i].is_down;
        if (!nics->items[i].is_down && is_allowed(&nics->items[i], env))
            bitmap_set(allowed, i);
    }

    int count = hwloc_bitmap_weight(allowed);
    const struct mask *mask =
        count > 0 && count < working ? pool_mask(pool, allowed) : NULL;

    hwloc_bitmap_free(allowed);
    return mask;
}
