/* The largest inputs that bindcheck accepts, all far above any real machine.
 * docs/performance.md lists them for users. */
#ifndef BINDCHECK_LIMITS_H
#define BINDCHECK_LIMITS_H

#include <stddef.h>

enum {
    MAX_CPU = 65535, /* the highest CPU, NUMA node or device number */
    MAX_RANKS = 1 << 24,
    MAX_NODE_RANKS = 1 << 16, /* of one previewed or planned node */
    MAX_THREADS = 1 << 20,    /* of one rank */
    MAX_TEAM = 1 << 15, /* of the probe: libgomp puts each start on its stack */
    MAX_PREVIEW_THREADS = 1 << 24, /* of one previewed node */
    MAX_POLICY_BYTES = 1 << 20,
    MAX_TOPOLOGY_BYTES = 64 << 20,
    MAX_RECORD_BYTES = 256 << 20, /* one rank, node or topology of a report */
};

#endif
