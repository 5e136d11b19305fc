/* Directories, links and attributes under /sys, /proc and /dev. All results
 * live in the caller's arena, and every failure is ordinary. */
#ifndef BINDCHECK_SYSFS_H
#define BINDCHECK_SYSFS_H

#include "util/arena.h"
#include "util/xalloc.h"

#define PCI_DEVICES "/sys/bus/pci/devices"

char *sysfs_format(struct arena *arena, const char *format, ...)
    PRINTF_LIKE(2, 3);

/* The entries that match a shell pattern, shorter ones first, so that numbers
 * and PCI addresses ascend. NULL-ended; empty if they cannot be listed. */
char **sysfs_list(struct arena *arena, const char *directory,
                  const char *pattern);
int sysfs_count(char *const *names);

/* The PCI addresses of the devices that a driver has taken, likewise. */
char **sysfs_driven_by(struct arena *arena, const char *driver);

/* A file's text without outer white space, or "" if it cannot be read. */
char *sysfs_text(struct arena *arena, const char *path_format, ...)
    PRINTF_LIKE(2, 3);
/* Where a symbolic link points, or "". */
char *sysfs_link(struct arena *arena, const char *path_format, ...)
    PRINTF_LIKE(2, 3);

/* The first word after 'key' on the line that starts with it, or "". The key
 * includes its colon or space. */
char *sysfs_value(struct arena *arena, const char *text, const char *key);

/* The items of a comma-separated list, trimmed; NULL-ended. */
char **sysfs_split(struct arena *arena, const char *list);

#endif
