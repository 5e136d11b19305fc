#include "config.h"

#include "model/topo.h"

#include "model/bitmap.h"
#include "util/text.h"

#include <stdlib.h>

const char *const level_keywords[] = {"hwthread", "core",    "l2", "l3",
                                      "numa",     "package", NULL};

const char *level_noun(enum level level)
{
    static const char *const nouns[] = {"CPU",      "core",        "L2 cache",
                                        "L3 cache", "NUMA domain", "package"};

    return nouns[level];
}

int level_parse(const char *word)
{
    if (text_same_word(word, "pu"))
        return LEVEL_HWTHREAD;
    if (text_same_word(word, "socket"))
        return LEVEL_PACKAGE;
    return text_find_word(word, level_keywords);
}

static int index_level(struct topo *topo, enum level level, struct pool *pool,
                       struct errmsg *err)
{
    struct partition *partition = &topo->levels[level];
    int end = hwloc_bitmap_last(topo->cpus->bits) + 1;
    int *table = arena_alloc(&pool->arena, (size_t)(end + 1) * sizeof(int));

    /* The table's length leads it, to spare each look-up a bitmap search. */
    *table++ = end;
    for (int cpu = 0; cpu < end; cpu++)
        table[cpu] = -1;
    partition->object_of_cpu = table;
    for (int i = 0; i < partition->count; i++) {
        const struct mask *object = partition->objects[i];

        if (object->count == 0 ||
            !hwloc_bitmap_isincluded(object->bits, topo->cpus->bits))
            return errmsg_set(err,
                              "%s %d has no CPUs, or some that the "
                              "machine lacks",
                              level_noun(level), i);
        FOR_EACH_BIT (cpu, object->bits) {
            if (table[cpu] >= 0)
                return errmsg_set(err, "CPU %d is in two %ss", cpu,
                                  level_noun(level));
            table[cpu] = i;
        }
    }
    return 0;
}

static int derive_hwthreads(struct topo *topo, struct pool *pool,
                            struct errmsg *err)
{
    const struct partition *cores = &topo->levels[LEVEL_CORE];
    struct partition *threads = &topo->levels[LEVEL_HWTHREAD];
    hwloc_bitmap_t one = xbitmap(NULL);

    threads->count = 0;
    threads->objects = arena_alloc(
        &pool->arena, (size_t)topo->cpus->count * sizeof(const struct mask *));
    for (int core = 0; core < cores->count; core++)
        FOR_EACH_BIT (cpu, cores->objects[core]->bits) {
            hwloc_bitmap_only(one, (unsigned)cpu);
            threads->objects[threads->count++] = pool_mask(pool, one);
        }
    hwloc_bitmap_free(one);
    if (threads->count != topo->cpus->count)
        return errmsg_set(err, "some CPUs are in no core");
    return index_level(topo, LEVEL_HWTHREAD, pool, err);
}

/* Memory that serves a whole package (CXL, say) does not join its domains, so
 * a CPU belongs with the NUMA node that has the fewest CPUs. */
static int nearest_numa_node(const struct topo *topo, int cpu)
{
    int best = -1;

    for (int i = 0; i < topo->nnuma_nodes; i++)
        if (bitmap_has(topo->numa_nodes[i].cpus->bits, cpu) &&
            (best < 0 || topo->numa_nodes[i].cpus->count <
                             topo->numa_nodes[best].cpus->count))
            best = i;
    return best;
}

static int derive_domains(struct topo *topo, struct pool *pool,
                          struct errmsg *err)
{
    struct partition *domains = &topo->levels[LEVEL_NUMA];
    size_t count = (size_t)topo->nnuma_nodes;
    hwloc_bitmap_t *members = xcalloc(count, sizeof(hwloc_bitmap_t));

    FOR_EACH_BIT (cpu, topo->cpus->bits) {
        int node = nearest_numa_node(topo, cpu);

        if (node >= 0 && !members[node])
            members[node] = xbitmap(NULL);
        if (node >= 0)
            bitmap_set(members[node], cpu);
    }
    domains->count = 0;
    domains->objects =
        arena_alloc(&pool->arena, count * sizeof(const struct mask *));
    for (size_t i = 0; i < count; i++) {
        if (members[i])
            domains->objects[domains->count++] = pool_mask(pool, members[i]);
        hwloc_bitmap_free(members[i]);
    }
    free(members);
    return index_level(topo, LEVEL_NUMA, pool, err);
}

int topo_complete(struct topo *topo, struct pool *pool, struct errmsg *err)
{
    static const enum level given[] = {LEVEL_CORE, LEVEL_L2, LEVEL_L3,
                                       LEVEL_PACKAGE};

    for (int i = 0; i < COUNT_OF(given); i++)
        if (index_level(topo, given[i], pool, err) < 0)
            return -1;
    if (derive_hwthreads(topo, pool, err) < 0)
        return -1;
    return derive_domains(topo, pool, err);
}

int topo_object_of(const struct topo *topo, enum level level, int cpu)
{
    const int *table = topo->levels[level].object_of_cpu;

    return cpu >= 0 && cpu < table[-1] ? table[cpu] : -1;
}

hwloc_const_bitmap_t topo_cpus_of(const struct topo *topo, enum level level,
                                  int object)
{
    return topo->levels[level].objects[object]->bits;
}

bool topo_levels_coincide(const struct topo *topo, enum level a, enum level b)
{
    const struct partition *x = &topo->levels[a], *y = &topo->levels[b];

    for (int i = 0; i < x->count && x->count == y->count; i++)
        if (x->objects[i] != y->objects[i])
            return false;
    return x->count == y->count;
}

hwloc_bitmap_t topo_touched(const struct topo *topo, enum level level,
                            hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t objects = xbitmap(NULL);
    int previous = -1;

    FOR_EACH_BIT (cpu, cpus) {
        int object = topo_object_of(topo, level, cpu);

        if (object >= 0 && object != previous)
            bitmap_set(objects, object);
        previous = object;
    }
    return objects;
}

int topo_count(const struct topo *topo, enum level level,
               hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t objects = topo_touched(topo, level, cpus);
    int count = hwloc_bitmap_weight(objects);

    hwloc_bitmap_free(objects);
    return count;
}

bool topo_covers(const struct topo *topo, enum level level,
                 hwloc_const_bitmap_t cpus)
{
    FOR_EACH_BIT (cpu, cpus)
        if (topo_object_of(topo, level, cpu) < 0)
            return false;
    return true;
}

hwloc_bitmap_t topo_widen(const struct topo *topo, enum level level,
                          hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t objects = topo_touched(topo, level, cpus);
    hwloc_bitmap_t wide = xbitmap(NULL);

    FOR_EACH_BIT (object, objects)
        hwloc_bitmap_or(wide, wide, topo_cpus_of(topo, level, object));
    hwloc_bitmap_free(objects);
    return wide;
}

hwloc_bitmap_t topo_local_nodes(const struct topo *topo,
                                hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t nodes = xbitmap(NULL);

    for (int i = 0; i < topo->nnuma_nodes; i++)
        if (hwloc_bitmap_intersects(topo->numa_nodes[i].cpus->bits, cpus))
            bitmap_set(nodes, topo->numa_nodes[i].os_index);
    return nodes;
}

int topo_label(const struct topo *topo, enum level level, int object)
{
    int cpu = hwloc_bitmap_first(topo_cpus_of(topo, level, object));

    if (level == LEVEL_NUMA)
        return topo->numa_nodes[nearest_numa_node(topo, cpu)].os_index;
    return level == LEVEL_HWTHREAD ? cpu : object;
}

hwloc_bitmap_t topo_labels(const struct topo *topo, enum level level,
                           hwloc_const_bitmap_t cpus)
{
    if (level == LEVEL_HWTHREAD)
        return xbitmap(cpus);

    hwloc_bitmap_t objects = topo_touched(topo, level, cpus);
    hwloc_bitmap_t labels = xbitmap(NULL);

    FOR_EACH_BIT (object, objects)
        bitmap_set(labels, topo_label(topo, level, object));
    hwloc_bitmap_free(objects);
    return labels;
}

enum distance topo_distance(const struct topo *topo, hwloc_const_bitmap_t cpus,
                            const struct device *device)
{
    if (hwloc_bitmap_intersects(cpus, device->cpus->bits))
        return DISTANCE_LOCAL;

    hwloc_bitmap_t packages = topo_widen(topo, LEVEL_PACKAGE, cpus);
    bool near = hwloc_bitmap_intersects(packages, device->cpus->bits);

    hwloc_bitmap_free(packages);
    return near ? DISTANCE_SAME_PACKAGE : DISTANCE_FAR;
}

void topo_describe(struct buf *out, const struct topo *topo)
{
    static const enum level shown[] = {LEVEL_PACKAGE, LEVEL_NUMA, LEVEL_CORE};

    if (topo->cpus->count == 0) {
        buf_puts(out, "topology unknown");
        return;
    }
    for (int i = 0; i < COUNT_OF(shown); i++)
        if (topo->levels[shown[i]].count > 0) {
            text_add_count(out, topo->levels[shown[i]].count,
                           level_noun(shown[i]));
            buf_puts(out, ", ");
        }
    text_add_count(out, topo->cpus->count, "CPU");
    if (topo->ngpus > 0) {
        buf_puts(out, ", ");
        text_add_count(out, topo->ngpus, "GPU");
    }
}
