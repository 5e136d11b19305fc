/* GPUs and fabric NICs: which a machine has, and which a process gets. */
#ifndef BINDCHECK_DEVICES_H
#define BINDCHECK_DEVICES_H

#include "model/job.h"
#include "observe/env.h"

/* Set the topology's GPUs and NICs, from the I/O objects of a loaded file or
 * from this host's drivers. A device of unknown locality has topo->cpus.
 * GPUs are ordered by vendor, then by index. This host's devices are looked for
 * once in a process, and do not depend on which of them it may open. */
void devices_of_hwloc(struct topo *topo, struct pool *pool,
                      hwloc_topology_t hw);
void devices_of_host(struct topo *topo, struct pool *pool);

/* Set the setup's usable_gpus, gpus, gpu_doubt and nics for process 'pid', by
 * position in the arrays of devices_of_host(). For an application, which may be
 * computing, also set used_gpus. With a doubt, 'gpus' is NULL, and the usable
 * and used GPUs are those for which there is evidence. No device is opened. */
void devices_of_process(struct setup *setup, struct pool *pool,
                        const struct env *env, int pid, bool application);

#endif
