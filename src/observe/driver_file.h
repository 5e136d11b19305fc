/* Reading the few files whose text a device driver makes up on the spot. That
 * takes the driver's locks, can power the device up, and never ends if the
 * driver is wedged. */
#ifndef BINDCHECK_DRIVER_FILE_H
#define BINDCHECK_DRIVER_FILE_H

#include "util/arena.h"

/* The first few KiB of a file about the PCI device at 'address', in 'arena'.
 * It is "" if the device is powered down, the file cannot be read, or no answer
 * comes within a second; after one such wait, every later call fails at
 * once. */
const char *driver_file_read(struct arena *arena, const char *address,
                             const char *path);

#endif
