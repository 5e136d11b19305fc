#include "config.h"

#include "observe/process.h"

#include "model/schema.h"
#include "observe/cgroup.h"
#include "observe/devices.h"
#include "observe/machine.h"
#include "observe/memory.h"
#include "observe/terms.h"
#include "util/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

/* The only variables that reach a report. Findings quote them as causes. */
static const char *const allow_list[] = {
    "OMP_NUM_THREADS",
    "OMP_PROC_BIND",
    "OMP_PLACES",
    "GOMP_CPU_AFFINITY",
    "KMP_AFFINITY",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NCPUS",
    "CUDA_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES",
    "HIP_VISIBLE_DEVICES",
    "ZE_AFFINITY_MASK",
    "CUDA_DEVICE_ORDER",
    "ZE_FLAT_DEVICE_HIERARCHY",
    "UCX_NET_DEVICES",
    "NCCL_IB_HCA",
    "FI_CXI_DEVICE_NAME",
    "FI_EFA_IFACE",
    "HFI_UNIT",
    "OMPI_MCA_btl_openib_if_include",
    "OMPI_MCA_btl_openib_if_exclude",
};

/* Every rank sends its values, and a list of places can run to pages. */
enum { LONGEST_VALUE = 32 };

static void keep_variables(struct setup *setup, struct pool *pool,
                           const struct env *env)
{
    setup->variables = arena_alloc(&pool->arena, COUNT_OF(allow_list) *
                                                     sizeof(*setup->variables));
    for (int i = 0; i < COUNT_OF(allow_list); i++) {
        const char *value = env_get(env, allow_list[i]);

        if (!value)
            continue;

        char *clipped = xasprintf("%.*s%s", LONGEST_VALUE, value,
                                  strlen(value) > LONGEST_VALUE ? "..." : "");

        setup->variables[setup->nvariables++] =
            (struct variable){allow_list[i], pool_text(pool, clipped)};
        free(clipped);
    }
}

void process_note_unknown(const char **list, struct pool *pool,
                          const char *what)
{
    char *longer =
        xasprintf("%s%s%s", *list ? *list : "", *list ? ", " : "", what);

    *list = pool_text(pool, longer);
    free(longer);
}

static void read_cgroups(struct setup *setup, struct pool *pool, int pid)
{
    char *membership = file_text("/proc/%d/cgroup", pid);
    char *mounts = file_text("/proc/self/mountinfo");

    /* A kernel without cgroups has the second file only. */
    if (!mounts ||
        (membership && cgroup_read(setup, pool, membership, mounts) < 0)) {
        process_note_unknown(&setup->unknown, pool, "cgroup limits");
        /* CPUs outside the masks may not be ours: do not call them idle. */
        setup->granted_cpus = 0;
    }
    free(membership);
    free(mounts);
}

void process_observe(struct setup *setup, struct job *job, int pid,
                     const struct env *env, const struct launch *launch)
{
    struct pool *pool = &job->pool;

    schema_clear(&setup_schema, setup);
    terms_of_rank(setup, pool, launch, env);
    read_cgroups(setup, pool, pid);
    if (memory_observe(setup, pool, pid) < 0)
        process_note_unknown(&setup->unknown, pool, "memory policy");
    keep_variables(setup, pool, env);
    devices_of_process(setup, pool, env, pid,
                       source_is_application(job->info.source));
}

const char *host_name(struct pool *pool)
{
    struct utsname names;

    return pool_text(pool, uname(&names) == 0 ? names.nodename : "unknown");
}

int64_t host_key(void)
{
    char *identity = file_text("/proc/sys/kernel/random/boot_id");
    struct utsname names = {0};

    if (!identity) {
        uname(&names);
        identity = xstrdup(names.nodename);
    }

    uint64_t hash = dict_hash(identity, strlen(identity));

    free(identity);
    return (int64_t)(hash >> 1);
}

static const struct mask *isolated_cpus(struct pool *pool)
{
    char *list = file_text("/sys/devices/system/cpu/isolated");
    struct errmsg err;
    const struct mask *cpus = list ? pool_parse_mask(pool, list, &err) : NULL;

    free(list);
    return cpus && cpus->count > 0 ? cpus : NULL;
}

void host_observe(struct node *node, struct topo *topo, struct pool *pool)
{
    struct machine machine;
    struct errmsg err;

    schema_clear(&node_schema, node);
    /* Without sysfs, hwloc makes up a flat machine of all CPUs. */
    if (machine_load(&machine, pool, NULL, &err) < 0 ||
        machine.topo.levels[LEVEL_PACKAGE].count == 0) {
        machine_unknown(&machine, pool);
        process_note_unknown(&node->unknown, pool, "topology");
    }
    *topo = machine.topo;
    node->key = host_key();
    node->topology = topo->key;
    node->isolated = isolated_cpus(pool);
}
