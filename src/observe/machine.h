/* Topologies, from hwloc. */
#ifndef BINDCHECK_MACHINE_H
#define BINDCHECK_MACHINE_H

#include "model/topo.h"

struct machine {
    struct topo topo;           /* complete, and with its key */
    const struct mask *allowed; /* by the cpuset that it was seen from */
};

/* Load an hwloc XML file or synthetic description; or this host, if 'source' is
 * NULL, whatever HWLOC_XMLFILE says. All of the result is in 'pool'. */
int machine_load(struct machine *machine, struct pool *pool, const char *source,
                 struct errmsg *err);

/* A machine of which nothing is known. */
void machine_unknown(struct machine *machine, struct pool *pool);

#endif
