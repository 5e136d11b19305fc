#include "config.h"

#include "plan/plan.h"

#include "model/bitmap.h"
#include "plan/beside.h"
#include "plan/divide.h"
#include "plan/gpus.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>

/* Leave out 'avoided' if the threads still fit without them. */
static void avoid(const struct plan *plan, hwloc_bitmap_t cpus,
                  hwloc_const_bitmap_t avoided, int64_t threads)
{
    hwloc_bitmap_t rest = bitmap_without(cpus, avoided);

    if (divide_capacity(plan, rest) >= threads)
        hwloc_bitmap_copy(cpus, rest);
    hwloc_bitmap_free(rest);
}

/* Some chips have dies with cores but no memory. */
static void avoid_memoryless(const struct plan *plan, hwloc_bitmap_t cpus,
                             int64_t threads)
{
    hwloc_bitmap_t domains = topo_widen(plan->request.topo, LEVEL_NUMA, cpus);
    hwloc_bitmap_t memoryless = bitmap_without(cpus, domains);

    avoid(plan, cpus, memoryless, threads);
    hwloc_bitmap_free(domains);
    hwloc_bitmap_free(memoryless);
}

static void place_anywhere(struct plan *plan, hwloc_const_bitmap_t cpus)
{
    int *ranks = xcalloc((size_t)plan->request.nranks, sizeof(*ranks));

    for (int i = 0; i < plan->request.nranks; i++)
        ranks[i] = i;
    divide_among(plan, cpus, ranks, plan->request.nranks);
    free(ranks);
}

static hwloc_bitmap_t *new_bitmaps(int count)
{
    hwloc_bitmap_t *bitmaps = xcalloc((size_t)count, sizeof(hwloc_bitmap_t));

    for (int i = 0; i < count; i++)
        bitmaps[i] = xbitmap(NULL);
    return bitmaps;
}

static void place(struct plan *plan, hwloc_bitmap_t cpus, int64_t threads)
{
    const struct plan_request *request = &plan->request;
    const struct topo *topo = request->topo;

    /* Threads do not spread over isolated CPUs, so siblings are better. */
    plan->uses_smt = true;
    if (request->last_resort)
        avoid(plan, cpus, request->last_resort, threads);
    plan->uses_smt = threads > topo_count(topo, LEVEL_CORE, cpus);
    if (topo->efficiency_cpus && !plan->uses_smt)
        avoid(plan, cpus, topo->efficiency_cpus->bits, threads);
    if (!plan->uses_smt)
        avoid_memoryless(plan, cpus, threads);
    plan->cpus = new_bitmaps(request->nranks);
    if (request->gpus_per_rank > 0)
        plan->gpus = new_bitmaps(request->nranks);
    if (!plan->gpus || !beside_place_ranks(plan, cpus))
        place_anywhere(plan, cpus);
    if (plan->gpus)
        gpus_give_nearest(plan);
}

/* Returns the sum of the sizes. */
static int64_t start(struct plan *plan, const struct plan_request *request)
{
    size_t count = (size_t)request->nranks;
    int64_t total = 0;

    *plan = (struct plan){.request = *request,
                          .threads = xcalloc(count, sizeof(int)),
                          .sizes = xcalloc(count, sizeof(int))};
    plan->request.threads = plan->threads;
    for (size_t i = 0; i < count; i++) {
        int threads = plan->threads[i] = request->threads[i];

        plan->sizes[i] =
            threads > request->least_cores ? threads : request->least_cores;
        total += plan->sizes[i];
    }
    return total;
}

int plan_make(struct plan *plan, const struct plan_request *request,
              struct errmsg *err)
{
    hwloc_bitmap_t cpus =
        bitmap_and(request->allowed, request->topo->cpus->bits);
    int available = hwloc_bitmap_weight(cpus), result = 0;
    int64_t threads = start(plan, request);

    if (threads > available)
        result = errmsg_set(
            err,
            "%d rank%s with %" PRId64 " thread%s in all cannot fit %d "
            "CPU%s (%d cores)",
            request->nranks, text_plural(request->nranks), threads,
            text_plural(threads), available, text_plural(available),
            topo_count(request->topo, LEVEL_CORE, cpus));
    else if (request->gpus_per_rank > gpus_count_usable(request))
        result = errmsg_set(
            err, "each rank needs %d GPU%s, but the node has %d",
            request->gpus_per_rank, text_plural(request->gpus_per_rank),
            gpus_count_usable(request));
    else
        place(plan, cpus, threads);
    if (result < 0)
        plan_free(plan);
    hwloc_bitmap_free(cpus);
    return result;
}

void plan_free(struct plan *plan)
{
    for (int i = 0; i < plan->request.nranks; i++) {
        hwloc_bitmap_free(plan->cpus ? plan->cpus[i] : NULL);
        hwloc_bitmap_free(plan->gpus ? plan->gpus[i] : NULL);
    }
    free(plan->threads);
    free(plan->sizes);
    free(plan->cpus);
    free(plan->gpus);
    *plan = (struct plan){0};
}
