/* The devices of an hwloc file. They are counted by PCI function, since one
 * card can have several names there, or none. */
#include "config.h"

#include "observe/devices.h"

#include "observe/device_list.h"
#include "observe/sysfs.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    CLASS_INFINIBAND = 0x0207,
    CLASS_FABRIC = 0x0208,
    CLASS_VGA = 0x0300,
    CLASS_3D = 0x0302,
    CLASS_DISPLAY = 0x0380,
    CLASS_ACCELERATOR = 0x1200,
};

enum {
    ES1000 = 0x515e, /* AMD's management VGA */
    CRAY = 0x17db,
    CASSINI = 0x0501,
    IPOIB_ADDRESS_LENGTH = 59,
};

/* The first if 'previous' is NULL. */
static hwloc_obj_t next_os_device(hwloc_obj_t pci, hwloc_obj_t previous)
{
    hwloc_obj_t next = previous ? previous->next_sibling : pci->io_first_child;

    while (next && !(next->type == HWLOC_OBJ_OS_DEVICE && next->name))
        next = next->next_sibling;
    return next;
}

static const char *address_of(struct pool *pool, hwloc_obj_t pci)
{
    const struct hwloc_pcidev_attr_s *id = &pci->attr->pcidev;

    return sysfs_format(&pool->arena, "%04x:%02x:%02x.%x", (unsigned)id->domain,
                        id->bus, id->dev, id->func);
}

static hwloc_const_bitmap_t local_cpus(hwloc_topology_t hw, hwloc_obj_t pci)
{
    return hwloc_get_non_io_ancestor_obj(hw, pci)->cpuset;
}

/* The N of an OS device named PREFIX followed by N, or -1. */
static int number_after(hwloc_obj_t device, const char *prefix)
{
    return text_starts_with(device->name, prefix)
               ? text_to_int(device->name + strlen(prefix))
               : -1;
}

static bool has_named(hwloc_obj_t pci, const char *prefix)
{
    for (hwloc_obj_t device = NULL; (device = next_os_device(pci, device));)
        if (number_after(device, prefix) >= 0)
            return true;
    return false;
}

static bool is_gpu(struct pool *pool, hwloc_obj_t pci,
                   const struct gpu_vendor *vendor)
{
    const struct hwloc_pcidev_attr_s *id = &pci->attr->pcidev;

    if (id->vendor_id != vendor->pci_id)
        return false;
    if (vendor == &gpu_amd && id->device_id == ES1000)
        return false;
    if (vendor == &gpu_intel &&
        strcmp(address_of(pool, pci), INTEGRATED_GRAPHICS) == 0)
        return false;
    /* Intel's accelerators are not GPUs. */
    return id->class_id == CLASS_VGA || id->class_id == CLASS_3D ||
           id->class_id == CLASS_DISPLAY ||
           (id->class_id == CLASS_ACCELERATOR && vendor != &gpu_intel);
}

/* A GPU, or a partition or tile of one. */
struct unit {
    int number; /* in its runtime's name for it; 0 if there is none */
    const char *address;
    hwloc_const_bitmap_t local;
};

struct units {
    int count;
    struct unit *items;
};

static int by_number_then_address(const void *a, const void *b)
{
    const struct unit *x = a, *y = b;

    return x->number != y->number ? x->number - y->number
                                  : strcmp(x->address, y->address);
}

/* A card's tiles are the children of its Level Zero device. */
static void add_units(struct units *units, struct unit unit, hwloc_obj_t pci,
                      const char *prefix, bool numbered)
{
    if (!has_named(pci, prefix))
        APPEND(units->items, units->count, unit);
    for (hwloc_obj_t device = NULL; (device = next_os_device(pci, device));) {
        int number = number_after(device, prefix);

        unit.number = numbered ? number : 0;
        for (unsigned i = 0; number >= 0 && (i == 0 || i < device->io_arity);
             i++)
            APPEND(units->items, units->count, unit);
    }
}

/* A file made inside a job names only that job's GPUs, by the job's numbers. */
static bool names_all(struct pool *pool, hwloc_topology_t hw,
                      const struct gpu_vendor *vendor)
{
    for (hwloc_obj_t pci = NULL; (pci = hwloc_get_next_pcidev(hw, pci));)
        if (is_gpu(pool, pci, vendor) && !has_named(pci, vendor->prefix))
            return false;
    return true;
}

static void add_gpus(struct topo *topo, struct pool *pool, hwloc_topology_t hw,
                     const struct gpu_vendor *vendor)
{
    bool numbered = names_all(pool, hw, vendor);
    struct units units = {0};

    for (hwloc_obj_t pci = NULL; (pci = hwloc_get_next_pcidev(hw, pci));)
        if (is_gpu(pool, pci, vendor))
            add_units(
                &units,
                (struct unit){0, address_of(pool, pci), local_cpus(hw, pci)},
                pci, vendor->prefix, numbered);
    if (units.count > 0)
        qsort(units.items, (size_t)units.count, sizeof(struct unit),
              by_number_then_address);
    for (int i = 0; i < units.count; i++)
        device_list_add_gpu(topo, pool, vendor, i, units.items[i].address,
                            units.items[i].local);
    free(units.items);
}

/* Cards that can also be Ethernet may have a class that says neither. */
static bool has_infiniband_link(hwloc_obj_t pci)
{
    for (hwloc_obj_t device = NULL; (device = next_os_device(pci, device));) {
        const char *address = hwloc_obj_get_info_by_name(device, "Address");

        if (address && strlen(address) == IPOIB_ADDRESS_LENGTH)
            return true;
    }
    return pci->attr->pcidev.class_id == CLASS_INFINIBAND ||
           pci->attr->pcidev.class_id == CLASS_FABRIC;
}

/* Older versions of hwloc do not mark Slingshot, and names tell nothing. */
static const char *fabric_of(hwloc_obj_t pci, hwloc_obj_t device)
{
    const struct hwloc_pcidev_attr_s *id = &pci->attr->pcidev;

    if ((id->vendor_id == CRAY && id->device_id == CASSINI) ||
        (device->subtype && strcmp(device->subtype, "Slingshot") == 0))
        return device->attr->osdev.type == HWLOC_OBJ_OSDEV_NETWORK ? SLINGSHOT
                                                                   : NULL;
    if (device->attr->osdev.type != HWLOC_OBJ_OSDEV_OPENFABRICS)
        return NULL;
    return nic_rdma_fabric(id->vendor_id, has_infiniband_link(pci));
}

static bool is_down(hwloc_obj_t device)
{
    const char *first = hwloc_obj_get_info_by_name(device, "Port1State");
    const char *second = hwloc_obj_get_info_by_name(device, "Port2State");

    return first && *first != PORT_ACTIVE &&
           !(second && *second == PORT_ACTIVE);
}

static void add_nics(struct topo *topo, struct pool *pool, hwloc_topology_t hw)
{
    for (hwloc_obj_t pci = NULL; (pci = hwloc_get_next_pcidev(hw, pci));)
        for (hwloc_obj_t device = NULL;
             (device = next_os_device(pci, device));) {
            struct nic nic = {.name = device->name,
                              .fabric = fabric_of(pci, device),
                              .address = address_of(pool, pci),
                              .is_down = is_down(device)};

            if (nic.fabric)
                device_list_add_nic(topo, pool, &nic, local_cpus(hw, pci));
        }
}

void devices_of_hwloc(struct topo *topo, struct pool *pool, hwloc_topology_t hw)
{
    for (int v = 0; v < GPU_VENDORS; v++)
        add_gpus(topo, pool, hw, gpu_vendors[v]);
    add_nics(topo, pool, hw);
    device_list_finish(topo, pool);
}
