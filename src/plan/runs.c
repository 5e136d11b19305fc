#include "config.h"

#include "plan/runs.h"

#include "model/bitmap.h"

#include <stdlib.h>

/* The first of 'cpus' in each core, in logical order; the caller frees it. */
static int *list_cores(const struct topo *topo, hwloc_const_bitmap_t cpus,
                       int *count)
{
    hwloc_bitmap_t cores = topo_touched(topo, LEVEL_CORE, cpus);
    int *list = xcalloc((size_t)hwloc_bitmap_weight(cores), sizeof(*list));

    FOR_EACH_BIT (core, cores) {
        hwloc_bitmap_t own =
            bitmap_and(cpus, topo_cpus_of(topo, LEVEL_CORE, core));

        list[(*count)++] = hwloc_bitmap_first(own);
        hwloc_bitmap_free(own);
    }
    hwloc_bitmap_free(cores);
    return list;
}

/* How many of 'cores', from the first, lie in one object of the level. */
static int stretch(const struct topo *topo, enum level level, const int *cores,
                   int count)
{
    int object = topo_object_of(topo, level, cores[0]), length = 1;

    while (length < count &&
           topo_object_of(topo, level, cores[length]) == object)
        length++;
    return length;
}

/* The layout of some ranks over a list of cores. */
struct layout {
    const struct plan *plan;
    const int *cores;
    int ncores;
    const int *ranks;
    int nranks;
};

/* The most objects that a rank touches beyond those that its size needs. */
static int worst_excess(const struct layout *layout, enum level level,
                        hwloc_bitmap_t *masks)
{
    const struct topo *topo = layout->plan->request.topo;
    int largest = 1, worst = 0;

    for (int at = 0, length; at < layout->ncores; at += length) {
        length = stretch(topo, level, layout->cores + at, layout->ncores - at);
        largest = length > largest ? length : largest;
    }
    for (int i = 0; i < layout->nranks; i++) {
        int rank = layout->ranks[i];
        int needed = (layout->plan->sizes[rank] + largest - 1) / largest;
        int excess = topo_count(topo, level, masks[rank]) - needed;

        worst = excess > worst ? excess : worst;
    }
    return worst;
}

static int scatter(const struct layout *layout, hwloc_bitmap_t *masks)
{
    int domains = worst_excess(layout, LEVEL_NUMA, masks);
    int packages = worst_excess(layout, LEVEL_PACKAGE, masks);

    return domains > packages ? domains : packages;
}

/* Spare cores go to start a rank in the next domain instead of across two. */
static void lay_end_to_end(const struct layout *layout, hwloc_bitmap_t *masks)
{
    const struct plan *plan = layout->plan;
    int spare = layout->ncores, at = 0;

    for (int i = 0; i < layout->nranks; i++)
        spare -= plan->sizes[layout->ranks[i]];
    for (int i = 0; i < layout->nranks; i++) {
        int rank = layout->ranks[i];
        int left = stretch(plan->request.topo, LEVEL_NUMA, layout->cores + at,
                           layout->ncores - at);

        if (left < plan->sizes[rank] && left <= spare) {
            at += left;
            spare -= left;
        }
        masks[rank] = xbitmap(NULL);
        for (int taken = 0; taken < plan->sizes[rank]; taken++)
            bitmap_set(masks[rank], layout->cores[at++]);
    }
}

static void try_runs(struct plan *plan, const struct layout *layout,
                     int to_beat)
{
    hwloc_bitmap_t *runs =
        xcalloc((size_t)plan->request.nranks, sizeof(hwloc_bitmap_t));

    lay_end_to_end(layout, runs);

    bool better = scatter(layout, runs) < to_beat;

    for (int i = 0; i < layout->nranks; i++) {
        int rank = layout->ranks[i];

        if (better)
            hwloc_bitmap_copy(plan->cpus[rank], runs[rank]);
        hwloc_bitmap_free(runs[rank]);
    }
    free(runs);
}

void runs_replace_scattered(struct plan *plan, hwloc_const_bitmap_t cpus,
                            const int *ranks, int count)
{
    int ncores = 0;
    int *cores = list_cores(plan->request.topo, cpus, &ncores);
    struct layout layout = {plan, cores, ncores, ranks, count};
    int present = scatter(&layout, plan->cpus);

    if (present > 1)
        try_runs(plan, &layout, present);
    free(cores);
}
