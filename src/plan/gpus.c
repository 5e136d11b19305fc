#include "config.h"

#include "plan/gpus.h"

#include "model/bitmap.h"

#include <stdlib.h>
#include <string.h>

/* One variable and its numbers serve one vendor: the first that is listed. */
bool gpus_is_usable(const struct plan_request *request, int gpu)
{
    const struct device *gpus = request->topo->gpus;

    return strcmp(gpus[gpu].kind, gpus[0].kind) == 0;
}

int gpus_count_usable(const struct plan_request *request)
{
    int count = 0;

    for (int gpu = 0; gpu < request->topo->ngpus; gpu++)
        count += gpus_is_usable(request, gpu);
    return count;
}

static int choose(const struct plan *plan, int rank, const int *users)
{
    const struct topo *topo = plan->request.topo;
    int best = -1;
    int64_t best_cost = 0;

    for (int gpu = 0; gpu < topo->ngpus; gpu++) {
        int64_t distance =
            topo_distance(topo, plan->cpus[rank], &topo->gpus[gpu]);
        int64_t cost = distance * (plan->request.nranks + 1) + users[gpu];

        if (gpus_is_usable(&plan->request, gpu) &&
            !bitmap_has(plan->gpus[rank], gpu) &&
            (best < 0 || cost < best_cost)) {
            best = gpu;
            best_cost = cost;
        }
    }
    return best;
}

/* A GPU for a rank in place of 'gpu' that is nearer or evens the load out, and
 * is no worse in the other way; or -1. */
static int find_better(const struct plan *plan, int rank, int gpu,
                       const int *users)
{
    const struct topo *topo = plan->request.topo;
    enum distance held =
        topo_distance(topo, plan->cpus[rank], &topo->gpus[gpu]);

    for (int other = 0; other < topo->ngpus; other++) {
        if (users[other] >= users[gpu] ||
            !gpus_is_usable(&plan->request, other) ||
            bitmap_has(plan->gpus[rank], other))
            continue;

        enum distance distance =
            topo_distance(topo, plan->cpus[rank], &topo->gpus[other]);

        if (distance < held ||
            (distance == held && users[other] + 1 < users[gpu]))
            return other;
    }
    return -1;
}

/* A run of GPUs may reach past its rank's home, and an early rank that had a
 * choice may have taken a later one's only GPU. Returns whether any moved. */
static bool trade_up(struct plan *plan, int *users)
{
    bool moved = false;

    for (int rank = 0; rank < plan->request.nranks; rank++)
        FOR_EACH_BIT (gpu, plan->gpus[rank]) {
            int other = find_better(plan, rank, gpu, users);

            if (other < 0)
                continue;
            hwloc_bitmap_clr(plan->gpus[rank], (unsigned)gpu);
            bitmap_set(plan->gpus[rank], other);
            users[gpu]--;
            users[other]++;
            moved = true;
        }
    return moved;
}

/* The ranks on each GPU; the caller frees it. */
static int *count_users(const struct plan *plan)
{
    int *users = xcalloc((size_t)plan->request.topo->ngpus, sizeof(*users));

    for (int rank = 0; rank < plan->request.nranks; rank++)
        FOR_EACH_BIT (gpu, plan->gpus[rank])
            users[gpu]++;
    return users;
}

void gpus_give_nearest(struct plan *plan)
{
    int *users = count_users(plan);

    for (int rank = 0; rank < plan->request.nranks; rank++)
        while (hwloc_bitmap_weight(plan->gpus[rank]) <
               plan->request.gpus_per_rank) {
            int gpu = choose(plan, rank, users);

            bitmap_set(plan->gpus[rank], gpu);
            users[gpu]++;
        }
    while (trade_up(plan, users))
        continue;
    free(users);
}

/* Sums over each pair of a rank and its GPU. */
struct gpu_costs {
    int64_t distance, sharers;
};

static struct gpu_costs costs_of(const struct plan *plan)
{
    const struct topo *topo = plan->request.topo;
    struct gpu_costs costs = {0};
    int *users = count_users(plan);

    for (int rank = 0; rank < plan->request.nranks; rank++)
        FOR_EACH_BIT (gpu, plan->gpus[rank]) {
            costs.distance +=
                topo_distance(topo, plan->cpus[rank], &topo->gpus[gpu]);
            costs.sharers += users[gpu];
        }
    free(users);
    return costs;
}

bool gpus_are_as_good(const struct plan *plan, const struct plan *other)
{
    struct gpu_costs own = costs_of(plan), others = costs_of(other);

    return own.distance <= others.distance && own.sharers <= others.sharers;
}
