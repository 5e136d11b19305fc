#include "config.h"

#include "observe/gpu_vendor.h"

#include "observe/sysfs.h"
#include "util/text.h"

#include <string.h>

const struct gpu_vendor *const gpu_vendors[GPU_VENDORS] = {
    &gpu_nvidia, &gpu_amd, &gpu_intel};

int gpu_render_minor(struct arena *arena, const char *address)
{
    char **names = sysfs_list(
        arena, sysfs_format(arena, PCI_DEVICES "/%s/drm", address), "renderD*");

    return names[0] ? text_to_int(names[0] + strlen("renderD")) : -1;
}

const char *gpu_render_file(struct arena *arena, int minor)
{
    return minor < 0 ? NULL : sysfs_format(arena, "/dev/dri/renderD%d", minor);
}
