/* No device is found yet: the GPU and NIC rules have nothing to judge. */
#include "config.h"

#include "observe/devices.h"

void devices_of_hwloc(struct topo *topo, struct pool *pool, hwloc_topology_t hw)
{
    (void)topo, (void)pool, (void)hw;
}
void devices_of_host(struct topo *topo, struct pool *pool)
{
    (void)topo, (void)pool;
}
void devices_of_process(struct setup *setup, struct pool *pool,
                        const struct env *env, int pid, bool application)
{
    (void)setup, (void)pool, (void)env, (void)pid, (void)application;
}
