#include "config.h"

#include "observe/machine.h"

#include "model/bitmap.h"
#include "model/limits.h"
#include "model/wire.h"
#include "observe/devices.h"
#include "util/file.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Cores of one kind differ by a few percent too. */
#define EFFICIENCY_GAP 1.15

static void add_object(struct partition *partition, struct pool *pool,
                       hwloc_const_bitmap_t cpus)
{
    if (!hwloc_bitmap_iszero(cpus))
        partition->objects[partition->count++] = pool_mask(pool, cpus);
}

static void reserve(struct partition *partition, struct pool *pool,
                    const struct topo *topo)
{
    partition->objects = arena_alloc(
        &pool->arena, (size_t)topo->cpus->count * sizeof(const struct mask *));
}

/* Going by the CPUs leaves out objects whose CPUs are all offline. A CPU that
 * is in no core counts as one. */
static void read_level(struct topo *topo, struct pool *pool,
                       hwloc_topology_t hw, enum level level,
                       hwloc_obj_type_t type)
{
    hwloc_obj_t pu = NULL, previous = NULL;

    reserve(&topo->levels[level], pool, topo);
    while ((pu = hwloc_get_next_obj_by_type(hw, HWLOC_OBJ_PU, pu))) {
        hwloc_obj_t object = pu;

        while (object && object->type != type)
            object = object->parent;
        if (!object && level == LEVEL_CORE)
            object = pu;
        if (object && object != previous)
            add_object(&topo->levels[level], pool, object->cpuset);
        previous = object;
    }
}

static void read_numa_nodes(struct topo *topo, struct pool *pool,
                            hwloc_topology_t hw)
{
    int count = hwloc_get_nbobjs_by_type(hw, HWLOC_OBJ_NUMANODE);
    hwloc_obj_t node = NULL;

    topo->numa_nodes =
        arena_alloc(&pool->arena, (size_t)count * sizeof(*topo->numa_nodes));
    while ((node = hwloc_get_next_obj_by_type(hw, HWLOC_OBJ_NUMANODE, node)))
        if (node->os_index <= MAX_CPU)
            topo->numa_nodes[topo->nnuma_nodes++] = (struct numa_node){
                (int)node->os_index, pool_mask(pool, node->cpuset)};
}

#if HWLOC_API_VERSION >= 0x00020400
static const char *kind_info(hwloc_topology_t hw, int kind, const char *name)
{
    struct hwloc_info_s *infos;
    unsigned count = 0;

    hwloc_cpukinds_get_info(hw, (unsigned)kind, NULL, NULL, &count, &infos, 0);
    for (unsigned i = 0; i < count; i++)
        if (strcmp(infos[i].name, name) == 0)
            return infos[i].value;
    return "";
}

static bool outclasses(hwloc_topology_t hw, int fast, int slow)
{
    static const char *const measures[] = {"LinuxCapacity", "FrequencyBaseMHz"};

    if (strcmp(kind_info(hw, fast, "CoreType"), "IntelCore") == 0 &&
        text_starts_with(kind_info(hw, slow, "CoreType"), "IntelAtom"))
        return true;
    for (int i = 0; i < COUNT_OF(measures); i++) {
        int low = text_to_int(kind_info(hw, slow, measures[i]));

        if (low > 0 && text_to_int(kind_info(hw, fast, measures[i])) >
                           low * EFFICIENCY_GAP)
            return true;
    }
    return false;
}

static void read_kinds(struct topo *topo, struct pool *pool,
                       hwloc_topology_t hw)
{
    hwloc_bitmap_t efficient = xbitmap(NULL), cpus = xbitmap(NULL);
    int count = hwloc_cpukinds_get_nr(hw, 0);

    for (int slow = 0; slow < count; slow++)
        for (int fast = 0; fast < count; fast++)
            if (outclasses(hw, fast, slow)) {
                hwloc_cpukinds_get_info(hw, (unsigned)slow, cpus, NULL, NULL,
                                        NULL, 0);
                hwloc_bitmap_or(efficient, efficient, cpus);
            }
    if (!hwloc_bitmap_iszero(efficient))
        topo->efficiency_cpus = pool_mask(pool, efficient);
    hwloc_bitmap_free(efficient);
    hwloc_bitmap_free(cpus);
}
#else /* hwloc tells kinds of core apart from version 2.4 */
#define read_kinds(topo, pool, hw) ((void)0)
#endif

static int convert(struct machine *machine, struct pool *pool,
                   hwloc_topology_t hw, bool live, struct errmsg *err)
{
    struct topo *topo = &machine->topo;
    hwloc_const_bitmap_t cpus = hwloc_topology_get_topology_cpuset(hw);

    if (hwloc_bitmap_last(cpus) > MAX_CPU || hwloc_bitmap_last(cpus) < 0 ||
        hwloc_bitmap_weight(cpus) != hwloc_get_nbobjs_by_type(hw, HWLOC_OBJ_PU))
        return errmsg_set(err,
                          "its CPUs are not numbered from 0 to %d, each "
                          "once",
                          MAX_CPU);
    *topo = (struct topo){.cpus = pool_mask(pool, cpus)};
    machine->allowed = pool_mask(pool, hwloc_topology_get_allowed_cpuset(hw));
    read_level(topo, pool, hw, LEVEL_CORE, HWLOC_OBJ_CORE);
    read_level(topo, pool, hw, LEVEL_L2, HWLOC_OBJ_L2CACHE);
    read_level(topo, pool, hw, LEVEL_L3, HWLOC_OBJ_L3CACHE);
    read_level(topo, pool, hw, LEVEL_PACKAGE, HWLOC_OBJ_PACKAGE);
    read_numa_nodes(topo, pool, hw);
    read_kinds(topo, pool, hw);
    if (live)
        devices_of_host(topo, pool);
    else
        devices_of_hwloc(topo, pool, hw);
    topo->key = wire_topo_key(topo);
    return topo_complete(topo, pool, err);
}

static int set_xml(hwloc_topology_t hw, struct buf *xml, const char *path,
                   struct errmsg *err)
{
    if (file_read(xml, path, MAX_TOPOLOGY_BYTES) < 0)
        return errno == EFBIG
                   ? errmsg_set(err, "it is larger than the limit of %d MiB",
                                MAX_TOPOLOGY_BYTES >> 20)
                   : errmsg_set(err, "%s", strerror(errno));
    hwloc_topology_set_io_types_filter(hw, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (hwloc_topology_set_xmlbuffer(hw, buf_text(xml), (int)xml->length + 1) <
        0)
        return errmsg_set(err, "it is not XML that this hwloc can read");
    return 0;
}

/* hwloc would take hours to build an absurd machine before we could refuse. */
static bool is_too_large(const char *description)
{
    double cpus = 1;
    int depth = 0;

    for (const char *at = description; *at; at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (depth == 0 && (at == description || strchr(": ", at[-1])) &&
            *at != ' ') {
            char *end;
            double arity = strtod(at, &end);

            cpus *= end > at && arity > 1 ? arity : 1;
        }
    }
    return cpus > MAX_CPU + 1;
}

static int set_synthetic(hwloc_topology_t hw, const char *description,
                         struct errmsg *err)
{
    if (is_too_large(description))
        return errmsg_set(err, "it has more CPUs than the limit of %d",
                          MAX_CPU + 1);
    if (hwloc_topology_set_synthetic(hw, description) < 0)
        return errmsg_set(err, "it is neither a file nor a description such as "
                               "'pack:2 numa:1 core:8 pu:2'");
    return 0;
}

static bool names_file(const char *source)
{
    return source && (access(source, F_OK) == 0 || !strpbrk(source, ": ") ||
                      strchr(source, '/'));
}

/* If a failure here were ignored, hwloc would quietly load this host. */
static int set_source(hwloc_topology_t hw, struct buf *xml, const char *source,
                      struct errmsg *err)
{
    hwloc_topology_set_flags(hw, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (!source) {
        /* It would bind us to each CPU in turn, other jobs' CPUs too. */
        hwloc_topology_set_components(
            hw, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
        return 0;
    }
    if (names_file(source))
        return set_xml(hw, xml, source, err);
    return set_synthetic(hw, source, err);
}

/* Whatever starts the application has its copy of the environment by now. */
static void shield_hwloc(bool reads_xml)
{
    static const char *const impostors[] = {
        "HWLOC_XMLFILE",    "HWLOC_SYNTHETIC",
        "HWLOC_FSROOT",     "HWLOC_CPUID_PATH",
        "HWLOC_COMPONENTS", "HWLOC_THISSYSTEM",
        "HWLOC_ALLOW",      "HWLOC_THISSYSTEM_ALLOWED_RESOURCES"};

    for (int i = 0; i < COUNT_OF(impostors); i++)
        unsetenv(impostors[i]);
    /* A file needs only the libxml2 plugin, which takes XML as editors leave
     * it. Other sources need none, and they would triple the time. */
    if (!reads_xml)
        setenv("HWLOC_PLUGINS_PATH", "/dev/null", 1);
    setenv("HWLOC_PLUGINS_BLACKLIST",
           "hwloc_gl,hwloc_opencl,hwloc_cuda,"
           "hwloc_nvml,hwloc_rsmi,hwloc_levelzero,hwloc_pci",
           1);
    setenv("HWLOC_HIDE_ERRORS", "2", 1);
}

int machine_load(struct machine *machine, struct pool *pool, const char *source,
                 struct errmsg *err)
{
    struct buf xml = {0};
    hwloc_topology_t hw;

    shield_hwloc(names_file(source));
    if (hwloc_topology_init(&hw) < 0)
        return errmsg_set(err, "cannot start hwloc: %s", strerror(errno));

    int result = set_source(hw, &xml, source, err);

    if (result == 0 && hwloc_topology_load(hw) < 0)
        result = errmsg_set(err, "hwloc cannot make a machine of it");
    if (result == 0)
        result = convert(machine, pool, hw, !source, err);
    if (result < 0)
        errmsg_prefix(err, "cannot load the topology '%s'",
                      source ? source : "of this host");
    hwloc_topology_destroy(hw);
    buf_free(&xml);
    return result;
}

void machine_unknown(struct machine *machine, struct pool *pool)
{
    struct errmsg err;

    machine->allowed = pool_parse_mask(pool, "", &err);
    machine->topo = (struct topo){.cpus = machine->allowed};
    devices_of_host(&machine->topo, pool);
    machine->topo.key = wire_topo_key(&machine->topo);
    topo_complete(&machine->topo, pool, &err);
}
