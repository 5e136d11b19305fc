#include "config.h"

#include "observe/device_list.h"

#include "model/bitmap.h"
#include "observe/sysfs.h"

#include <stdlib.h>

static struct device locate(const struct topo *topo, struct pool *pool,
                            const char *address, hwloc_const_bitmap_t local)
{
    struct device device = {.address =
                                address ? pool_text(pool, address) : NULL,
                            .index = -1,
                            .cpus = topo->cpus};

    if (local && hwloc_bitmap_intersects(local, topo->cpus->bits)) {
        hwloc_bitmap_t online = bitmap_and(local, topo->cpus->bits);

        device.cpus = pool_mask(pool, online);
        hwloc_bitmap_free(online);
    }
    return device;
}

void device_list_add_gpu(struct topo *topo, struct pool *pool,
                         const struct gpu_vendor *vendor, int index,
                         const char *address, hwloc_const_bitmap_t local)
{
    struct device gpu = locate(topo, pool, address, local);

    gpu.name = pool_text(
        pool, sysfs_format(&pool->arena, "%s%d", vendor->prefix, index));
    gpu.kind = pool_text(pool, vendor->kind);
    gpu.index = index;
    APPEND(topo->gpus, topo->ngpus, gpu);
}

/* A NIC that is down keeps its position, so that ranks agree on the others'.
 * A kind of its own keeps it from being offered in place of a working one. */
void device_list_add_nic(struct topo *topo, struct pool *pool,
                         const struct nic *nic, hwloc_const_bitmap_t local)
{
    struct device device = locate(topo, pool, nic->address, local);

    device.name = pool_text(pool, nic->name);
    device.kind = pool_text(pool, nic->is_down ? "down" : nic->fabric);
    APPEND(topo->nics, topo->nnics, device);
}

static struct device *move(struct pool *pool, struct device *devices, int count)
{
    struct device *kept = count > 0 ? arena_copy(&pool->arena, devices,
                                                 (size_t)count * sizeof(*kept))
                                    : NULL;

    free(devices);
    return kept;
}

void device_list_finish(struct topo *topo, struct pool *pool)
{
    topo->gpus = move(pool, topo->gpus, topo->ngpus);
    topo->nics = move(pool, topo->nics, topo->nnics);
}
