#include "config.h"

#include "plan/divide.h"

#include "model/bitmap.h"
#include "plan/runs.h"

#include <stdlib.h>

/* The boundaries, from the dearest to cross. */
static const enum level steps[] = {LEVEL_PACKAGE, LEVEL_NUMA, LEVEL_L3,
                                   LEVEL_CORE, LEVEL_HWTHREAD};

struct part {
    hwloc_bitmap_t cpus;
    int capacity;
    int whole; /* how many equal ranks it holds, each in one domain */
    int nthreads;
    int nranks;
    int *ranks;
};

struct parts {
    int count;
    struct part *items;
};

static void divide(struct plan *plan, hwloc_const_bitmap_t cpus, int step,
                   const int *ranks, int count);

int divide_capacity(const struct plan *plan, hwloc_const_bitmap_t cpus)
{
    return plan->uses_smt ? hwloc_bitmap_weight(cpus)
                          : topo_count(plan->request.topo, LEVEL_CORE, cpus);
}

static void add_part(struct parts *parts, const struct plan *plan,
                     hwloc_bitmap_t cpus)
{
    struct part part = {.cpus = cpus, .capacity = divide_capacity(plan, cpus)};

    if (part.capacity > 0)
        APPEND(parts->items, parts->count, part);
    else
        hwloc_bitmap_free(cpus);
}

/* CPUs that are in no object of the level make a last part. */
static struct parts split(const struct plan *plan, hwloc_const_bitmap_t cpus,
                          enum level level)
{
    const struct topo *topo = plan->request.topo;
    hwloc_bitmap_t objects = topo_touched(topo, level, cpus);
    hwloc_bitmap_t rest = xbitmap(cpus);
    struct parts parts = {0};

    FOR_EACH_BIT (object, objects) {
        add_part(&parts, plan,
                 bitmap_and(cpus, topo_cpus_of(topo, level, object)));
        hwloc_bitmap_andnot(rest, rest, topo_cpus_of(topo, level, object));
    }
    add_part(&parts, plan, rest);
    hwloc_bitmap_free(objects);
    return parts;
}

static void parts_free(struct parts *parts)
{
    for (int i = 0; i < parts->count; i++) {
        hwloc_bitmap_free(parts->items[i].cpus);
        free(parts->items[i].ranks);
    }
    free(parts->items);
}

int divide_count_whole(const struct plan *plan, hwloc_const_bitmap_t cpus,
                       int size)
{
    struct parts domains = split(plan, cpus, LEVEL_NUMA);
    int count = 0;

    for (int i = 0; i < domains.count; i++)
        count += domains.items[i].capacity / size;
    parts_free(&domains);
    return count;
}

/* Room in a package is of less use if its domains cannot take the rank. */
static void count_whole_in_each(const struct plan *plan, struct parts *parts,
                                int size)
{
    for (int i = 0; i < parts->count; i++)
        parts->items[i].whole =
            divide_count_whole(plan, parts->items[i].cpus, size);
}

static bool suits_better(const struct part *a, const struct part *b, int need)
{
    if ((a->whole > 0) != (b->whole > 0))
        return a->whole > 0;
    return b->capacity < need
               ? a->capacity > b->capacity
               : a->capacity >= need && a->capacity < b->capacity;
}

/* The smallest part that is enough, in one domain if it can be; or else the
 * largest. */
static struct part *best_for(const struct parts *parts, int need)
{
    struct part *best = parts->items;

    for (struct part *part = best; part < parts->items + parts->count; part++)
        if (suits_better(part, best, need))
            best = part;
    return best;
}

/* Add one CPU from each of 'need' cores, crossing the fewest boundaries. */
static void take_cores(const struct plan *plan, hwloc_const_bitmap_t cpus,
                       int step, int need, hwloc_bitmap_t taken)
{
    struct parts parts = split(plan, cpus, steps[step]);

    if (steps[step] == LEVEL_PACKAGE && need > 1)
        count_whole_in_each(plan, &parts, need);
    for (int i = 0; need > 0 && i < parts.count; i++) {
        struct part *part = steps[step] == LEVEL_CORE ? &parts.items[i]
                                                      : best_for(&parts, need);
        int here = need < part->capacity ? need : part->capacity;

        if (steps[step] == LEVEL_CORE)
            bitmap_set(taken, hwloc_bitmap_first(part->cpus));
        else
            take_cores(plan, part->cpus, step + 1, here, taken);
        need -= here;
        part->capacity = 0;
    }
    parts_free(&parts);
}

/* Add a CPU from every core, so that none idles, then siblings as needed. */
static void take_siblings(const struct plan *plan, hwloc_const_bitmap_t cpus,
                          int need, hwloc_bitmap_t taken)
{
    struct parts cores = split(plan, cpus, LEVEL_CORE);

    for (int round = 0; need > 0; round++)
        for (int i = 0; i < cores.count && (round == 0 || need > 0); i++) {
            int cpu = hwloc_bitmap_first(cores.items[i].cpus);

            if (cpu >= 0) {
                hwloc_bitmap_clr(cores.items[i].cpus, (unsigned)cpu);
                bitmap_set(taken, cpu);
                need--;
            }
        }
    parts_free(&cores);
}

static void remove_cores_of(const struct plan *plan, int rank,
                            hwloc_bitmap_t free_cpus)
{
    hwloc_bitmap_t cores =
        topo_widen(plan->request.topo, LEVEL_CORE, plan->cpus[rank]);

    hwloc_bitmap_andnot(free_cpus, free_cpus, cores);
    hwloc_bitmap_free(cores);
}

int divide_top_up(struct plan *plan, int rank, hwloc_const_bitmap_t near,
                  hwloc_bitmap_t free_cpus)
{
    hwloc_bitmap_t room = bitmap_and(near, free_cpus);
    int lacking = plan->sizes[rank] - hwloc_bitmap_weight(plan->cpus[rank]);
    int capacity = divide_capacity(plan, room);
    int count = lacking < capacity ? lacking : capacity;

    take_cores(plan, room, 0, count, plan->cpus[rank]);
    remove_cores_of(plan, rank, free_cpus);
    hwloc_bitmap_free(room);
    return count;
}

/* Give each rank that has nothing yet the best of what the others left. */
static void place_the_rest(struct plan *plan, hwloc_const_bitmap_t cpus,
                           int step, const int *ranks, int count)
{
    hwloc_bitmap_t free_cpus = xbitmap(cpus);

    for (int i = 0; i < count; i++)
        remove_cores_of(plan, ranks[i], free_cpus);
    for (int i = 0; i < count; i++)
        if (hwloc_bitmap_iszero(plan->cpus[ranks[i]])) {
            take_cores(plan, free_cpus, step, plan->sizes[ranks[i]],
                       plan->cpus[ranks[i]]);
            remove_cores_of(plan, ranks[i], free_cpus);
        }
    hwloc_bitmap_free(free_cpus);
}

/* Would 'share' put a rank in two domains, where 'cpus' need not? */
static bool splits_needlessly(const struct plan *plan,
                              hwloc_const_bitmap_t cpus,
                              hwloc_const_bitmap_t share, int size)
{
    return !plan->uses_smt && divide_count_whole(plan, share, size) == 0 &&
           divide_count_whole(plan, cpus, size) > 0;
}

/* Give each rank a run of whole parts, in proportion to its threads. */
static bool deal_runs(struct plan *plan, hwloc_const_bitmap_t cpus,
                      const struct parts *parts, const int *ranks, int count)
{
    const int *threads = plan->sizes;
    hwloc_bitmap_t *shares = xcalloc((size_t)count, sizeof(hwloc_bitmap_t));
    int64_t total = 0, dealt = 0;
    bool fits = true;

    for (int i = 0; i < count; i++)
        total += threads[ranks[i]];
    for (int i = 0, next = 0; i < count; i++) {
        int capacity = 0;

        dealt += threads[ranks[i]];
        shares[i] = xbitmap(NULL);
        for (; (next + 1) * total <= dealt * parts->count; next++) {
            hwloc_bitmap_or(shares[i], shares[i], parts->items[next].cpus);
            capacity += parts->items[next].capacity;
        }
        fits = fits && capacity >= threads[ranks[i]] &&
               !splits_needlessly(plan, cpus, shares[i], threads[ranks[i]]);
    }
    for (int i = 0; i < count; i++) {
        if (fits)
            divide(plan, shares[i], 0, &ranks[i], 1);
        hwloc_bitmap_free(shares[i]);
    }
    free(shares);
    return fits;
}

static bool is_better(const struct part *a, const struct part *b)
{
    if ((a->nranks < a->whole) != (b->nranks < b->whole))
        return a->nranks < a->whole;

    int64_t load_a = (int64_t)a->nranks * b->capacity;
    int64_t load_b = (int64_t)b->nranks * a->capacity;

    if (load_a != load_b)
        return load_a < load_b;
    return a->capacity - a->nthreads > b->capacity - b->nthreads;
}

/* Put each rank in the emptiest part that has room. Returns whether every rank
 * found one and every part got one. */
static bool apportion(const struct plan *plan, struct parts *parts,
                      const int *ranks, int count)
{
    int size = plan->sizes[*ranks];
    bool complete = true;

    if (!plan->uses_smt && size > 1 && size == plan->sizes[ranks[count - 1]])
        count_whole_in_each(plan, parts, size);
    for (int i = 0; i < count; i++) {
        int threads = plan->sizes[ranks[i]];
        struct part *best = NULL;

        for (struct part *p = parts->items; p < parts->items + parts->count;
             p++)
            if (p->nthreads + threads <= p->capacity &&
                (!best || is_better(p, best)))
                best = p;
        if (best) {
            APPEND(best->ranks, best->nranks, ranks[i]);
            best->nthreads += threads;
        }
        complete &= best != NULL;
    }
    for (int i = 0; i < parts->count; i++)
        complete &= parts->items[i].nranks > 0;
    return complete;
}

/* A rank that no part can hold goes first, and takes whole parts where it can.
 * The others then share what it left. */
static bool place_oversized(struct plan *plan, hwloc_const_bitmap_t cpus,
                            const struct parts *parts, int step,
                            const int *ranks, int count)
{
    const int *threads = plan->sizes;

    if (plan->uses_smt || threads[*ranks] == threads[ranks[count - 1]] ||
        threads[*ranks] <= best_for(parts, threads[*ranks])->capacity)
        return false;
    hwloc_bitmap_t rest = xbitmap(cpus);
    place_the_rest(plan, cpus, step, ranks, 1);
    remove_cores_of(plan, *ranks, rest);
    divide(plan, rest, step, ranks + 1, count - 1);
    hwloc_bitmap_free(rest);
    return true;
}

static void divide_parts(struct plan *plan, hwloc_const_bitmap_t cpus, int step,
                         const int *ranks, int count)
{
    struct parts parts = split(plan, cpus, steps[step]);

    if ((count <= parts.count && deal_runs(plan, cpus, &parts, ranks, count)) ||
        place_oversized(plan, cpus, &parts, step, ranks, count)) {
        parts_free(&parts);
        return;
    }
    if (apportion(plan, &parts, ranks, count) || !plan->uses_smt) {
        for (struct part *p = parts.items; p < parts.items + parts.count; p++)
            divide(plan, p->cpus, step + 1, p->ranks, p->nranks);
        if (!plan->uses_smt)
            place_the_rest(plan, cpus, step, ranks, count);
    } else {
        /* Single CPUs, the last step, can always be dealt out. */
        divide(plan, cpus, step + 1, ranks, count);
    }
    parts_free(&parts);
}

static void divide(struct plan *plan, hwloc_const_bitmap_t cpus, int step,
                   const int *ranks, int count)
{
    if (count == 0)
        return;
    if (plan->uses_smt && count == 1)
        take_siblings(plan, cpus, plan->sizes[*ranks], plan->cpus[*ranks]);
    else if (!plan->uses_smt && (count == 1 || steps[step] == LEVEL_CORE))
        place_the_rest(plan, cpus, step, ranks, count);
    else
        divide_parts(plan, cpus, step, ranks, count);
    if (!plan->uses_smt && count > 1 && steps[step] >= LEVEL_NUMA)
        runs_replace_scattered(plan, cpus, ranks, count);
}

struct sized_rank {
    int rank, threads;
    int place; /* the logical index of its first CPU */
    hwloc_bitmap_t cpus;
};

static int by_size_then_rank(const void *a, const void *b)
{
    const struct sized_rank *x = a, *y = b;

    return x->threads != y->threads ? y->threads - x->threads
                                    : x->rank - y->rank;
}

static int by_size_then_place(const void *a, const void *b)
{
    const struct sized_rank *x = a, *y = b;

    return x->threads != y->threads ? y->threads - x->threads
                                    : x->place - y->place;
}

static void divide_in_order(struct plan *plan, hwloc_const_bitmap_t cpus,
                            const int *ranks, int count)
{
    struct sized_rank *sized = xcalloc((size_t)count, sizeof(*sized));
    int *order = xcalloc((size_t)count, sizeof(*order));

    /* Large ranks go first, while there is still room for them. */
    for (int i = 0; i < count; i++)
        sized[i] = (struct sized_rank){.rank = ranks[i],
                                       .threads = plan->sizes[ranks[i]]};
    qsort(sized, (size_t)count, sizeof(*sized), by_size_then_rank);
    for (int i = 0; i < count; i++)
        order[i] = sized[i].rank;
    divide(plan, cpus, 0, order, count);

    /* Ranks of one size then trade places, so that they ascend. */
    for (int i = 0; i < count; i++) {
        sized[i].cpus = plan->cpus[order[i]];
        sized[i].place = topo_object_of(plan->request.topo, LEVEL_HWTHREAD,
                                        hwloc_bitmap_first(sized[i].cpus));
    }
    qsort(sized, (size_t)count, sizeof(*sized), by_size_then_place);
    for (int i = 0; i < count; i++)
        plan->cpus[order[i]] = sized[i].cpus;
    free(sized);
    free(order);
}

static int count_crossings(const struct plan *plan, const int *ranks, int count)
{
    const struct topo *topo = plan->request.topo;
    int crossings = 0;

    for (int i = 0; i < count; i++)
        crossings += topo_count(topo, LEVEL_NUMA, plan->cpus[ranks[i]]) > 1 ||
                     topo_count(topo, LEVEL_PACKAGE, plan->cpus[ranks[i]]) > 1;
    return crossings;
}

/* Widen one CPU of each core to as many as the rank has threads. */
static bool add_siblings(struct plan *cores, const struct plan *plan,
                         hwloc_const_bitmap_t cpus, int rank)
{
    hwloc_bitmap_t whole =
        topo_widen(plan->request.topo, LEVEL_CORE, cores->cpus[rank]);

    hwloc_bitmap_and(whole, whole, cpus);
    bool enough = hwloc_bitmap_weight(whole) >= plan->sizes[rank];
    if (enough)
        take_siblings(plan, whole, plan->sizes[rank], cores->cpus[rank]);
    hwloc_bitmap_free(whole);
    return enough;
}

/* With SMT, ranks that do not divide a domain were dealt runs of cores, across
 * its boundary. Packing as many whole cores as each got may keep more
 * inside. */
static void repack(struct plan *plan, hwloc_const_bitmap_t cpus,
                   const int *ranks, int count)
{
    size_t nranks = (size_t)plan->request.nranks;
    int *sizes = xcalloc(nranks, sizeof(*sizes)), total = 0;
    struct plan cores = {plan->request, .sizes = sizes,
                         .cpus = xcalloc(nranks, sizeof(hwloc_bitmap_t))};

    for (int i = 0; i < count; i++) {
        sizes[ranks[i]] =
            topo_count(plan->request.topo, LEVEL_CORE, plan->cpus[ranks[i]]);
        total += sizes[ranks[i]];
        cores.cpus[ranks[i]] = xbitmap(NULL);
    }
    bool better = total <= divide_capacity(&cores, cpus);
    if (better)
        divide_in_order(&cores, cpus, ranks, count);
    for (int i = 0; i < count && better; i++)
        better = add_siblings(&cores, plan, cpus, ranks[i]);
    better = better && count_crossings(&cores, ranks, count) <=
                           count_crossings(plan, ranks, count);
    for (int i = 0; i < count && better; i++)
        hwloc_bitmap_copy(plan->cpus[ranks[i]], cores.cpus[ranks[i]]);
    plan_free(&cores);
}

void divide_among(struct plan *plan, hwloc_const_bitmap_t cpus,
                  const int *ranks, int count)
{
    divide_in_order(plan, cpus, ranks, count);
    if (plan->uses_smt && count_crossings(plan, ranks, count) > 0)
        repack(plan, cpus, ranks, count);
}
