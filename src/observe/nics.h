/* The fabric NICs of this host. */
#ifndef BINDCHECK_NICS_H
#define BINDCHECK_NICS_H

#include "util/arena.h"

#include <stdbool.h>

struct nic {
    const char *name;    /* "mlx5_0", "cxi1" */
    const char *fabric;  /* "infiniband", "omni-path", "efa" or "slingshot" */
    const char *address; /* PCI */
    int nports;
    bool is_down; /* known to have no active port */
};

struct nics {
    int count;
    struct nic *items;
};

/* The array is on the heap, and its texts are in 'arena'. */
struct nics nics_find(struct arena *arena);

/* The fabric of an RDMA device from this PCI vendor, or NULL for Ethernet. */
const char *nic_rdma_fabric(unsigned pci_vendor, bool infiniband_link);

#define SLINGSHOT "slingshot"
/* How both sysfs and hwloc number the state of a port that is up. */
#define PORT_ACTIVE '4'

#endif
