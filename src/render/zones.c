#include "config.h"

#include "render/zones.h"

#include "model/bitmap.h"

#include <stdlib.h>

enum { NESTED_LEVELS = 3 };

/* The ways to divide a machine: by 'count' levels, then by the kind of core. */
struct nesting {
    const struct topo *topo;
    int count;
    enum level levels[NESTED_LEVELS];
};

static int largest_object(const struct topo *topo, enum level level)
{
    int largest = 0;

    for (int i = 0; i < topo->levels[level].count; i++)
        if (topo->levels[level].objects[i]->count > largest)
            largest = topo->levels[level].objects[i]->count;
    return largest;
}

static struct nesting nesting_of(const struct topo *topo)
{
    static const enum level usual_order[NESTED_LEVELS] = {LEVEL_PACKAGE,
                                                          LEVEL_NUMA, LEVEL_L3};
    struct nesting nesting = {.topo = topo};

    for (int i = 0; i < NESTED_LEVELS; i++) {
        int size = largest_object(topo, usual_order[i]), at = nesting.count;

        if (size == 0)
            continue;
        for (; at > 0 && largest_object(topo, nesting.levels[at - 1]) < size;
             at--)
            nesting.levels[at] = nesting.levels[at - 1];
        nesting.levels[at] = usual_order[i];
        nesting.count++;
    }
    return nesting;
}

/* Which part a core goes to at some depth; -1 if the level has none for it. */
static int part_of(const struct nesting *nesting, int depth,
                   const struct mask *core)
{
    int cpu = hwloc_bitmap_first(core->bits);

    if (depth == nesting->count)
        return bitmap_has(nesting->topo->efficiency_cpus->bits, cpu);
    return topo_object_of(nesting->topo, nesting->levels[depth], cpu);
}

static void add_name(struct buf *title, const struct zone *zone,
                     const struct nesting *nesting, int depth)
{
    static const char *const words[LEVEL_COUNT] = {
        [LEVEL_L3] = "L3", [LEVEL_NUMA] = "NUMA", [LEVEL_PACKAGE] = "package"};
    int part = part_of(nesting, depth, zone->cores[0]);

    buf_separate(title, ", ");
    if (depth == nesting->count)
        buf_puts(title, part ? "efficiency cores" : "performance cores");
    else if (part < 0)
        buf_printf(title, "no %s", words[nesting->levels[depth]]);
    else
        buf_printf(title, "%s %d", words[nesting->levels[depth]],
                   topo_label(nesting->topo, nesting->levels[depth], part));
}

static void add_core(struct zone *zone, const struct mask *core)
{
    APPEND(zone->cores, zone->ncores, core);
    hwloc_bitmap_or(zone->cpus, zone->cpus, core->bits);
}

static bool is_one_part(const struct zone *zone, const struct nesting *nesting,
                        int depth)
{
    for (int i = 1; i < zone->ncores; i++)
        if (part_of(nesting, depth, zone->cores[i]) !=
            part_of(nesting, depth, zone->cores[0]))
            return false;
    return true;
}

static void deal_cores(struct zone *zone, const struct nesting *nesting,
                       int depth)
{
    struct dict parts = {0};

    for (int i = 0; i < zone->ncores; i++) {
        int part = part_of(nesting, depth, zone->cores[i]);
        int at = dict_put(&parts, &part, sizeof(part))->number;

        APPEND_IF_NEW(zone->zones, zone->nzones, at,
                      ((struct zone){.cpus = xbitmap(NULL)}));
        add_core(&zone->zones[at], zone->cores[i]);
    }
    dict_free(&parts);
}

static void divide(struct zone *zone, const struct nesting *nesting, int depth)
{
    int end = nesting->count + (nesting->topo->efficiency_cpus != NULL);
    struct buf title = {0};

    for (; depth < end && is_one_part(zone, nesting, depth); depth++)
        add_name(&title, zone, nesting, depth);
    zone->title = buf_take(&title);
    if (depth == end)
        return;
    deal_cores(zone, nesting, depth);
    for (int i = 0; i < zone->nzones; i++)
        divide(&zone->zones[i], nesting, depth);
}

/* The smallest zone that has all of 'cpus'. */
static struct zone *zone_around(struct zone *zone, const struct mask *cpus)
{
    for (int i = 0; i < zone->nzones && cpus->count > 0; i++)
        if (hwloc_bitmap_isincluded(cpus->bits, zone->zones[i].cpus))
            return zone_around(&zone->zones[i], cpus);
    return zone;
}

static void add_lone_cpus(struct zone *zone, const struct node *node,
                          struct pool *pool)
{
    hwloc_bitmap_t cpus = node_held_cpus(node), one = xbitmap(NULL);

    zone->title = xstrdup("");
    hwloc_bitmap_or(cpus, cpus, node->allocation->bits);
    FOR_EACH_BIT (cpu, cpus) {
        hwloc_bitmap_only(one, (unsigned)cpu);
        add_core(zone, pool_mask(pool, one));
    }
    hwloc_bitmap_free(cpus);
    hwloc_bitmap_free(one);
}

struct zone zones_make(const struct node *node, struct pool *pool)
{
    const struct topo *topo = node->topo;
    struct nesting nesting = nesting_of(topo);
    struct zone whole = {.cpus = xbitmap(NULL)};

    for (int i = 0; i < topo->levels[LEVEL_CORE].count; i++)
        add_core(&whole, topo->levels[LEVEL_CORE].objects[i]);
    if (whole.ncores > 0)
        divide(&whole, &nesting, 0);
    else
        add_lone_cpus(&whole, node, pool);
    for (int i = 0; i < topo->ngpus; i++) {
        struct zone *zone = zone_around(&whole, topo->gpus[i].cpus);

        APPEND(zone->gpus, zone->ngpus, i);
    }
    return whole;
}

void zones_free(struct zone *zone)
{
    for (int i = 0; i < zone->nzones; i++)
        zones_free(&zone->zones[i]);
    free(zone->title);
    hwloc_bitmap_free(zone->cpus);
    free(zone->cores);
    free(zone->zones);
    free(zone->gpus);
}
