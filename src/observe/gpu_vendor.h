/* The makers of GPUs, and how to ask each one's driver. */
#ifndef BINDCHECK_GPU_VENDOR_H
#define BINDCHECK_GPU_VENDOR_H

#include "observe/gpu_grant.h"

struct gpu_vendor {
    const char *kind;
    const char *prefix; /* of its GPUs' names, here and in hwloc */
    unsigned pci_id;
    /* This host's GPUs, whatever the caller is allowed to open. The array is
     * on the heap, and its texts are in 'arena'. */
    struct gpus (*find)(struct arena *arena);
    /* Complete a new grant. What it learns about the GPUs on the way, it keeps
     * in their array and in 'arena', which is the one that find() had. */
    void (*observe)(struct gpu_grant *grant, struct arena *arena);
};

extern const struct gpu_vendor gpu_nvidia, gpu_amd, gpu_intel;

/* In the order in which topologies list their GPUs. */
enum { GPU_VENDORS = 3 };
extern const struct gpu_vendor *const gpu_vendors[GPU_VENDORS];

/* Where Intel processors have their built-in graphics, which is no GPU to
 * us. */
#define INTEGRATED_GRAPHICS "0000:00:02.0"

/* The number of a card's /dev/dri/renderD file, or -1; and that file. */
int gpu_render_minor(struct arena *arena, const char *address);
const char *gpu_render_file(struct arena *arena, int minor);

#endif
