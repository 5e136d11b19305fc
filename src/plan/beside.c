#include "config.h"

#include "plan/beside.h"

#include "model/bitmap.h"
#include "plan/divide.h"
#include "plan/gpus.h"

#include <stdlib.h>

struct placed_gpu {
    int gpu;
    int place; /* the logical index of its first local CPU */
};

static int by_place(const void *a, const void *b)
{
    const struct placed_gpu *x = a, *y = b;

    return x->place != y->place ? x->place - y->place : x->gpu - y->gpu;
}

/* The usable GPUs that are local to 'cpus', in the order of their cores. */
static int list_local(const struct plan_request *request,
                      hwloc_const_bitmap_t cpus, struct placed_gpu **list)
{
    const struct topo *topo = request->topo;
    int count = 0;

    *list = NULL;
    for (int gpu = 0; gpu < topo->ngpus; gpu++) {
        hwloc_const_bitmap_t local = topo->gpus[gpu].cpus->bits;
        int place =
            topo_object_of(topo, LEVEL_HWTHREAD, hwloc_bitmap_first(local));

        if (gpus_is_usable(request, gpu) &&
            hwloc_bitmap_intersects(local, cpus))
            APPEND(*list, count, ((struct placed_gpu){gpu, place}));
    }
    if (count > 0)
        qsort(*list, (size_t)count, sizeof(**list), by_place);
    return count;
}

/* The first of a rank's run of GPUs, which includes 'anchor'. Ranks that must
 * share GPUs share whole runs, unless that would leave some GPUs over. */
static int first_of_run(const struct plan_request *request, int count,
                        int anchor)
{
    int each = request->gpus_per_rank, aligned = anchor / each * each;

    if (request->nranks > count / each && count % each == 0)
        return aligned;
    return anchor < count - each ? anchor : count - each;
}

/* These give each rank an anchor, a position in the list, in rising order. */
typedef void anchor_fn(int *anchors, const struct plan *plan,
                       hwloc_const_bitmap_t cpus, const struct placed_gpu *list,
                       int count);

static void anchor_evenly(int *anchors, const struct plan *plan,
                          hwloc_const_bitmap_t cpus,
                          const struct placed_gpu *list, int count)
{
    (void)cpus, (void)list;
    for (int rank = 0; rank < plan->request.nranks; rank++)
        anchors[rank] = (int)((int64_t)rank * count / plan->request.nranks);
}

/* The threads for which a GPU's home has room, beside the ranks it has. */
static int64_t room_beside(const struct plan *plan, hwloc_const_bitmap_t cpus,
                           const struct placed_gpu *list, const int *users,
                           int count, int which)
{
    const struct device *gpus = plan->request.topo->gpus;
    hwloc_bitmap_t home = bitmap_and(gpus[list[which].gpu].cpus->bits, cpus);
    int64_t room = divide_capacity(plan, home);

    for (int i = 0; i < count; i++)
        if (gpus[list[i].gpu].cpus == gpus[list[which].gpu].cpus)
            room -= (int64_t)users[i] * plan->sizes[0];
    hwloc_bitmap_free(home);
    return room;
}

/* Where homes are unequal: each rank to the least used GPU that has room, and
 * -1 for the last if none has. */
static void anchor_by_room(int *anchors, const struct plan *plan,
                           hwloc_const_bitmap_t cpus,
                           const struct placed_gpu *list, int count)
{
    int *users = xcalloc((size_t)count, sizeof(*users));

    for (int rank = 0; rank < plan->request.nranks; rank++) {
        int best = -1;

        for (int i = 0; i < count; i++)
            if ((best < 0 || users[i] < users[best]) &&
                room_beside(plan, cpus, list, users, count, i) >=
                    plan->sizes[0])
                best = i;
        if (best >= 0)
            users[best]++;
        anchors[rank] = -1;
    }
    for (int i = 0, rank = 0; i < count; i++)
        while (users[i]-- > 0)
            anchors[rank++] = i;
    free(users);
}

/* A rank's home is what is local to its anchor, so that those with the same
 * GPUs still spread out among them. */
static bool share_out(struct plan *plan, hwloc_const_bitmap_t cpus,
                      anchor_fn *anchor, const struct mask **homes)
{
    const struct plan_request *request = &plan->request;
    int *anchors = xcalloc((size_t)request->nranks, sizeof(*anchors));
    struct placed_gpu *list;
    int count = list_local(request, cpus, &list), each = request->gpus_per_rank;
    bool enough = list && count >= each;

    if (enough)
        anchor(anchors, plan, cpus, list, count);
    for (int rank = 0; rank < request->nranks && enough; rank++) {
        homes[rank] = request->topo->cpus;
        if (anchors[rank] < 0)
            continue;

        int first = first_of_run(request, count, anchors[rank]);
        for (int i = first; i < first + each; i++)
            bitmap_set(plan->gpus[rank], list[i].gpu);
        homes[rank] = request->topo->gpus[list[anchors[rank]].gpu].cpus;
    }
    free(anchors);
    free(list);
    return enough;
}

/* Homes can nest, so the smallest choose first. */
static const struct mask *smallest_home(const struct mask **homes, int count)
{
    const struct mask *smallest = NULL;

    for (int i = 0; i < count; i++)
        if (homes[i] && (!smallest || homes[i]->count < smallest->count))
            smallest = homes[i];
    return smallest;
}

static bool settle(struct plan *plan, const struct mask **homes,
                   const struct mask *home, hwloc_bitmap_t free_cpus)
{
    hwloc_bitmap_t room = bitmap_and(home->bits, free_cpus);
    int *ranks = NULL, count = 0, threads = 0;

    for (int rank = 0; rank < plan->request.nranks; rank++)
        if (homes[rank] == home) {
            APPEND(ranks, count, rank);
            threads += plan->sizes[rank];
            homes[rank] = NULL;
        }

    bool fits = threads <= divide_capacity(plan, room);

    if (fits)
        divide_among(plan, room, ranks, count);
    for (int i = 0; i < count && fits; i++) {
        hwloc_bitmap_t used = topo_widen(
            plan->request.topo, plan->uses_smt ? LEVEL_HWTHREAD : LEVEL_CORE,
            plan->cpus[ranks[i]]);

        hwloc_bitmap_andnot(free_cpus, free_cpus, used);
        hwloc_bitmap_free(used);
    }
    hwloc_bitmap_free(room);
    free(ranks);
    return fits;
}

static bool leaves_a_core_idle(const struct plan *plan,
                               hwloc_const_bitmap_t cpus,
                               hwloc_const_bitmap_t free_cpus)
{
    const struct topo *topo = plan->request.topo;
    hwloc_bitmap_t used = bitmap_without(cpus, free_cpus);
    bool idle =
        topo_count(topo, LEVEL_CORE, used) < topo_count(topo, LEVEL_CORE, cpus);

    hwloc_bitmap_free(used);
    return idle;
}

static void start_again(struct plan *plan)
{
    for (int rank = 0; rank < plan->request.nranks; rank++) {
        hwloc_bitmap_zero(plan->cpus[rank]);
        hwloc_bitmap_zero(plan->gpus[rank]);
    }
}

static bool place_beside(struct plan *plan, hwloc_const_bitmap_t cpus,
                         anchor_fn *anchor)
{
    int nranks = plan->request.nranks;
    const struct mask **homes =
        xcalloc((size_t)nranks, sizeof(const struct mask *));
    hwloc_bitmap_t free_cpus = xbitmap(cpus);
    bool fits = share_out(plan, cpus, anchor, homes);

    for (const struct mask *home;
         fits && (home = smallest_home(homes, nranks));)
        fits = settle(plan, homes, home, free_cpus);
    fits =
        fits && !(plan->uses_smt && leaves_a_core_idle(plan, cpus, free_cpus));
    if (!fits)
        start_again(plan);
    hwloc_bitmap_free(free_cpus);
    free(homes);
    return fits;
}

static bool outgrow_domains(const struct plan *plan, hwloc_const_bitmap_t cpus)
{
    for (int rank = 0; rank < plan->request.nranks; rank++)
        if (divide_count_whole(plan, cpus, plan->sizes[rank]) > 0)
            return false;
    return true;
}

/* Give a rank what it still lacks from the objects that hold its GPUs' CPUs.
 * Returns how much it got. */
static int take_around(struct plan *plan, int rank, enum level level,
                       hwloc_bitmap_t free_cpus)
{
    const struct topo *topo = plan->request.topo;
    hwloc_bitmap_t local = xbitmap(NULL);

    FOR_EACH_BIT (gpu, plan->gpus[rank])
        hwloc_bitmap_or(local, local, topo->gpus[gpu].cpus->bits);

    hwloc_bitmap_t near = topo_widen(topo, level, local);
    int taken = divide_top_up(plan, rank, near, free_cpus);

    hwloc_bitmap_free(local);
    hwloc_bitmap_free(near);
    return taken;
}

/* Is the rank in several packages, though its first could hold it? */
static bool straddles(const struct plan *plan, hwloc_const_bitmap_t cpus,
                      int rank)
{
    const struct topo *topo = plan->request.topo;
    hwloc_const_bitmap_t own = plan->cpus[rank];
    int first = topo_object_of(topo, LEVEL_PACKAGE, hwloc_bitmap_first(own));

    if (first < 0 || topo_count(topo, LEVEL_PACKAGE, own) < 2)
        return false;

    hwloc_bitmap_t room =
        bitmap_and(cpus, topo_cpus_of(topo, LEVEL_PACKAGE, first));
    bool could = divide_capacity(plan, room) >= plan->sizes[rank];

    hwloc_bitmap_free(room);
    return could;
}

/* Ranks that no domain can hold each take their GPUs' cores, before any takes
 * the rest nearby. */
static bool place_around(struct plan *plan, hwloc_const_bitmap_t cpus)
{
    int nranks = plan->request.nranks;
    const struct mask **homes =
        xcalloc((size_t)nranks, sizeof(const struct mask *));
    hwloc_bitmap_t free_cpus = xbitmap(cpus);
    bool fits = !plan->uses_smt && outgrow_domains(plan, cpus) &&
                share_out(plan, cpus, anchor_evenly, homes);

    for (int rank = 0; rank < nranks && fits; rank++)
        fits = take_around(plan, rank, LEVEL_CORE, free_cpus) > 0;
    for (int rank = 0; rank < nranks && fits; rank++)
        take_around(plan, rank, LEVEL_NUMA, free_cpus);
    for (int rank = 0; rank < nranks && fits; rank++) {
        take_around(plan, rank, LEVEL_PACKAGE, free_cpus);
        fits = hwloc_bitmap_weight(plan->cpus[rank]) == plan->sizes[rank] &&
               (nranks == 1 || !straddles(plan, cpus, rank));
    }
    if (!fits)
        start_again(plan);
    hwloc_bitmap_free(free_cpus);
    free(homes);
    return fits;
}

bool beside_place_ranks(struct plan *plan, hwloc_const_bitmap_t cpus)
{
    /* Every core is in use, by ranks that have every GPU. */
    if (plan->uses_smt &&
        plan->request.gpus_per_rank == gpus_count_usable(&plan->request))
        return false;
    return place_beside(plan, cpus, anchor_evenly) ||
           place_around(plan, cpus) || place_beside(plan, cpus, anchor_by_room);
}
