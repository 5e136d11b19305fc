/* Building the arrays of devices that a topology holds. */
#ifndef BINDCHECK_DEVICE_LIST_H
#define BINDCHECK_DEVICE_LIST_H

#include "model/topo.h"
#include "observe/gpu_vendor.h"
#include "observe/nics.h"

/* Add a device to 'topo', whose arrays must have started out empty. 'local' is
 * clipped to the machine; if it is NULL or nothing is left, the device is local
 * to all CPUs. The address may be NULL. */
void device_list_add_gpu(struct topo *topo, struct pool *pool,
                         const struct gpu_vendor *vendor, int index,
                         const char *address, hwloc_const_bitmap_t local);
void device_list_add_nic(struct topo *topo, struct pool *pool,
                         const struct nic *nic, hwloc_const_bitmap_t local);

/* After the last one: move the arrays into the pool. */
void device_list_finish(struct topo *topo, struct pool *pool);

#endif
