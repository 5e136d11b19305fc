/* The devices of this host, and each process's share of them. */
#include "config.h"

#include "observe/devices.h"

#include "model/bitmap.h"
#include "observe/device_list.h"
#include "observe/nic_limits.h"
#include "observe/sysfs.h"

/* Found once and kept, so that a position means one device all along. */
static struct {
    struct arena arena;
    bool found_gpus, found_nics;
    int ngpus;
    struct gpus gpus[GPU_VENDORS];
    struct nics nics;
} host;

static void find_gpus(void)
{
    for (int v = 0; v < GPU_VENDORS && !host.found_gpus; v++) {
        host.gpus[v] = gpu_vendors[v]->find(&host.arena);
        host.ngpus += host.gpus[v].count;
    }
    host.found_gpus = true;
}

static void find_nics(void)
{
    if (!host.found_nics)
        host.nics = nics_find(&host.arena);
    host.found_nics = true;
}

/* NULL if unknown. */
static hwloc_const_bitmap_t local_cpus(struct pool *pool, const char *address)
{
    struct errmsg err;

    if (!address)
        return NULL;

    const struct mask *cpus = pool_parse_mask(
        pool,
        sysfs_text(&pool->arena, PCI_DEVICES "/%s/local_cpulist", address),
        &err);

    return cpus ? cpus->bits : NULL;
}

void devices_of_host(struct topo *topo, struct pool *pool)
{
    find_gpus();
    find_nics();
    for (int v = 0; v < GPU_VENDORS; v++)
        for (int i = 0; i < host.gpus[v].count; i++) {
            const char *address = host.gpus[v].items[i].address;

            device_list_add_gpu(topo, pool, gpu_vendors[v], i, address,
                                local_cpus(pool, address));
        }
    for (int i = 0; i < host.nics.count; i++)
        device_list_add_nic(topo, pool, &host.nics.items[i],
                            local_cpus(pool, host.nics.items[i].address));
    device_list_finish(topo, pool);
}

/* All vendors' grants, by position in the topology. */
struct share {
    hwloc_bitmap_t usable, used;
    hwloc_bitmap_t given;     /* visible, of the vendors that have a limit */
    hwloc_bitmap_t unlimited; /* of the others */
    bool limited;
    const char *doubt;
};

static void add_grant(struct share *share, const struct gpu_grant *grant,
                      int first)
{
    FOR_EACH_BIT (gpu, grant->usable)
        bitmap_set(share->usable, first + gpu);
    FOR_EACH_BIT (gpu, grant->used)
        bitmap_set(share->used, first + gpu);
    for (int i = 0; i < grant->nvisible && !grant->doubt; i++)
        bitmap_set(grant->limited ? share->given : share->unlimited,
                   first + grant->visible[i]);
    share->limited |= grant->limited;
    if (!share->doubt)
        share->doubt = grant->doubt;
}

static void add_grants(struct share *share, const struct client *client)
{
    for (int v = 0, first = 0; v < GPU_VENDORS; first += host.gpus[v++].count) {
        if (host.gpus[v].count == 0)
            continue;

        struct gpu_grant grant = gpu_grant_create(&host.gpus[v], client);

        gpu_vendors[v]->observe(&grant, &host.arena);
        add_grant(share, &grant, first);
        gpu_grant_free(&grant);
    }
    hwloc_bitmap_or(share->usable, share->usable, share->given);
    hwloc_bitmap_or(share->usable, share->usable, share->used);
}

/* With a GPU open but no sign of work, the sign may just have been missed. */
static bool uses_no_gpu(const struct client *client)
{
    return *client->maps && !client_holds(client, "/dev/nvidia*") &&
           !client_holds(client, "/dev/dri/*");
}

static void describe_gpus(struct setup *setup, struct pool *pool,
                          const struct client *client)
{
    struct share share = {.usable = xbitmap(NULL),
                          .used = xbitmap(NULL),
                          .given = xbitmap(NULL),
                          .unlimited = xbitmap(NULL)};

    add_grants(&share, client);
    if (hwloc_bitmap_weight(share.usable) < host.ngpus)
        setup->usable_gpus = pool_mask(pool, share.usable);
    /* A rank that is given GPUs of one vendor is taken to want no others. */
    if (share.doubt)
        setup->gpu_doubt = pool_text(pool, share.doubt);
    else if (share.limited)
        setup->gpus =
            pool_mask(pool, hwloc_bitmap_iszero(share.given) ? share.unlimited
                                                             : share.given);
    if (!hwloc_bitmap_iszero(share.used) || uses_no_gpu(client))
        setup->used_gpus = pool_mask(pool, share.used);
    hwloc_bitmap_free(share.usable);
    hwloc_bitmap_free(share.used);
    hwloc_bitmap_free(share.given);
    hwloc_bitmap_free(share.unlimited);
}

void devices_of_process(struct setup *setup, struct pool *pool,
                        const struct env *env, int pid, bool application)
{
    find_gpus();
    if (host.ngpus > 0) {
        struct arena arena = {0};
        struct client client = client_of_process(&arena, pid, env, application);

        describe_gpus(setup, pool, &client);
        arena_free(&arena);
    }
    if (nic_limits_are_set(env)) {
        find_nics();
        setup->nics = nic_limits_resolve(pool, &host.nics, env);
    }
}
