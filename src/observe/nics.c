#include "config.h"

#include "observe/nics.h"

#include "observe/driver_file.h"
#include "observe/sysfs.h"

#include <stdlib.h>
#include <string.h>

#define RDMA_CLASS "/sys/class/infiniband"
#define CXI_CLASS "/sys/class/cxi"

enum { AMAZON = 0x1d0f, CORNELIS = 0x434e, INTEL = 0x8086 };

const char *nic_rdma_fabric(unsigned pci_vendor, bool infiniband_link)
{
    if (pci_vendor == AMAZON)
        return "efa";
    if (!infiniband_link)
        return NULL;
    return pci_vendor == INTEL || pci_vendor == CORNELIS ? "omni-path"
                                                         : "infiniband";
}

/* NULL for a device made in software, which is nowhere. */
static const char *address_of(struct arena *arena, const char *class,
                              const char *name)
{
    const char *slash =
        strrchr(sysfs_link(arena, "%s/%s/device", class, name), '/');

    return slash ? slash + 1 : NULL;
}

/* For the state, the driver asks the card's firmware. */
static bool may_be_active(struct arena *arena, const struct nic *nic,
                          const char *port)
{
    const char *state = driver_file_read(arena, nic->address,
                                         sysfs_format(arena, "%s/state", port));

    return !*state || *state == PORT_ACTIVE;
}

/* One card can have InfiniBand on one port and Ethernet on another. */
static void read_ports(struct arena *arena, struct nic *nic)
{
    const char *ports = sysfs_format(arena, RDMA_CLASS "/%s/ports", nic->name);
    unsigned vendor = (unsigned)strtoul(
        sysfs_text(arena, PCI_DEVICES "/%s/vendor", nic->address), NULL, 16);

    nic->is_down = true;
    for (char **number = sysfs_list(arena, ports, "*"); *number; number++) {
        const char *port = sysfs_format(arena, "%s/%s", ports, *number);
        const char *link = sysfs_text(arena, "%s/link_layer", port);
        const char *fabric =
            nic_rdma_fabric(vendor, strcmp(link, "InfiniBand") == 0);

        nic->nports++;
        if (fabric) {
            nic->fabric = fabric;
            nic->is_down = nic->is_down && !may_be_active(arena, nic, port);
        }
    }
}

struct nics nics_find(struct arena *arena)
{
    struct nics nics = {0};

    for (char **name = sysfs_list(arena, RDMA_CLASS, "*"); *name; name++) {
        struct nic nic = {.name = *name,
                          .address = address_of(arena, RDMA_CLASS, *name)};

        if (nic.address)
            read_ports(arena, &nic);
        if (nic.fabric)
            APPEND(nics.items, nics.count, nic);
    }
    for (char **name = sysfs_list(arena, CXI_CLASS, "cxi[0-9]*"); *name;
         name++) {
        struct nic nic = {.name = *name,
                          .fabric = SLINGSHOT,
                          .address = address_of(arena, CXI_CLASS, *name),
                          .nports = 1};

        if (nic.address)
            APPEND(nics.items, nics.count, nic);
    }
    return nics;
}
