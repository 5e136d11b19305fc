/* job_finish(): from loose records to a linked job. */
#include "config.h"

#include "model/bitmap.h"
#include "model/job.h"

#include <inttypes.h>
#include <stdlib.h>

static int by_id(const void *a, const void *b)
{
    return ((const struct rank *)a)->id - ((const struct rank *)b)->id;
}

static int order_ranks(struct job *job, struct errmsg *err)
{
    bool sorted = true;

    if (job->nranks == 0)
        return errmsg_set(err, "there are no ranks");
    for (int i = 1; i < job->nranks && sorted; i++)
        sorted = job->ranks[i - 1].id < job->ranks[i].id;
    if (!sorted)
        qsort(job->ranks, (size_t)job->nranks, sizeof(*job->ranks), by_id);
    for (int i = 1; i < job->nranks && !sorted; i++)
        if (job->ranks[i - 1].id == job->ranks[i].id)
            return errmsg_set(err, "rank %d appears twice", job->ranks[i].id);
    return 0;
}

static void keep_first(struct dict *dict, int64_t key, void *value)
{
    struct dict_entry *entry = dict_put(dict, &key, sizeof(key));

    if (!entry->value)
        entry->value = value;
}

/* The value that 'known' has for a key, and in '*key' its place among those
 * that were asked for. */
static void *renumber(const struct dict *known, struct dict *used, int64_t *key)
{
    const struct dict_entry *entry = dict_get(known, key, sizeof(*key));

    if (!entry)
        return NULL;
    *key = dict_put(used, key, sizeof(*key))->number;
    return entry->value;
}

static int link_nodes(struct job *job, struct errmsg *err)
{
    struct dict known = {0}, used = {0};
    struct node *nodes = xcalloc((size_t)job->nnodes, sizeof(*nodes));
    int count = 0, result = 0;

    for (int i = 0; i < job->nnodes; i++)
        keep_first(&known, job->nodes[i].key, &job->nodes[i]);
    for (int i = 0; i < job->nranks; i++) {
        struct rank *rank = &job->ranks[i];
        const struct node *node = renumber(&known, &used, &rank->node);

        if (!node) {
            result = errmsg_set(
                err, "rank %d is on node %" PRId64 ", which is not listed",
                rank->id, rank->node);
            break;
        }
        if (rank->node == count)
            nodes[count++] = *node;
        if (nodes[rank->node].nranks++ == 0) {
            nodes[rank->node].key = rank->node;
            nodes[rank->node].host = rank->host;
        }
    }
    free(job->nodes);
    job->nodes = nodes;
    job->nnodes = count;
    dict_free(&known);
    dict_free(&used);
    return result;
}

static int link_topos(struct job *job, struct errmsg *err)
{
    struct dict known = {0}, used = {0};
    int result = 0;

    for (int i = 0; i < job->ntopos; i++)
        keep_first(&known, job->topos[i]->key, job->topos[i]);
    for (int i = 0; i < job->nnodes; i++) {
        struct node *node = &job->nodes[i];
        struct topo *topo = renumber(&known, &used, &node->topology);

        if (!topo) {
            result =
                errmsg_set(err, "the topology of %s is not listed", node->host);
            break;
        }
        topo->key = node->topology;
        node->topo = job->topos[topo->key] = topo;
    }
    job->ntopos = used.count;
    dict_free(&known);
    dict_free(&used);
    return result;
}

static void list_ranks_of_nodes(struct job *job)
{
    struct dict hosts = {0};

    for (int i = 0; i < job->nnodes; i++) {
        struct node *node = &job->nodes[i];

        node->ranks = arena_alloc(&job->pool.arena,
                                  (size_t)node->nranks * sizeof(struct rank *));
        node->nranks = 0;
    }
    for (int i = 0; i < job->nranks; i++) {
        struct rank *rank = &job->ranks[i];
        struct node *node = &job->nodes[rank->node];

        node->ranks[node->nranks++] = rank;
        if (i == 0 || rank->host != rank[-1].host)
            dict_put(&hosts, &rank->host, sizeof(rank->host));
    }
    job->nhosts = hosts.count;
    dict_free(&hosts);
}

/* A worker left the launch mask, or the workers were squeezed onto fewer CPUs
 * than they number and were given. */
static void find_rebinding(struct job *job, struct rank *rank)
{
    const struct mask *launch = rank->setup->launch;
    hwloc_bitmap_t used = rank_worker_cpus(rank);
    int count = hwloc_bitmap_weight(used);

    rank->rebound = launch && count > 0 &&
                    (!hwloc_bitmap_isincluded(used, launch->bits) ||
                     (count < rank->nworkers && count < launch->count));
    if (rank->rebound || !launch)
        rank->cpus = pool_mask(&job->pool, used);
    hwloc_bitmap_free(used);
}

static int derive_rank(struct job *job, struct rank *rank, struct errmsg *err)
{
    const struct mask *claimed = rank->cpus;
    bool moved = !rank->setup->launch;

    rank->cpus = rank->setup->launch;
    for (int i = 0; i < rank->nthreads; i++)
        if (rank->threads[i].role == ROLE_WORKER) {
            rank->nworkers++;
            moved |= rank->threads[i].cpus != rank->setup->launch;
        }
    if (moved)
        find_rebinding(job, rank);
    if (claimed && claimed != rank->cpus)
        return errmsg_set(err,
                          "rank %d has cpus %s, but its launch mask and "
                          "threads give %s",
                          rank->id, claimed->list, rank->cpus->list);
    return 0;
}

static bool within(const struct mask *devices, int count)
{
    return !devices || hwloc_bitmap_last(devices->bits) < count;
}

static int check_devices(const struct rank *rank, const struct topo *topo,
                         struct errmsg *err)
{
    const struct setup *setup = rank->setup;

    if (within(setup->usable_gpus, topo->ngpus) &&
        within(setup->gpus, topo->ngpus) &&
        within(setup->used_gpus, topo->ngpus) &&
        within(setup->nics, topo->nnics))
        return 0;
    return errmsg_set(err, "rank %d has a device that its node lacks",
                      rank->id);
}

/* Without a cpuset, all that shows which part of a node a scheduler granted is
 * where it put the ranks. */
static bool granted_in_part(const struct setup *setup, const struct topo *topo)
{
    return setup->granted_cpus >= 0 &&
           setup->granted_cpus < topo->cpus->count &&
           (!setup->cpuset ||
            hwloc_bitmap_isincluded(topo->cpus->bits, setup->cpuset->bits));
}

static void add_allocation(hwloc_bitmap_t cpus, const struct setup *setup,
                           const struct topo *topo)
{
    const struct mask *part = setup->cpuset ? setup->cpuset : topo->cpus;

    if (setup->launch)
        hwloc_bitmap_or(cpus, cpus, setup->launch->bits);
    if (!setup->launch || !granted_in_part(setup, topo))
        hwloc_bitmap_or(cpus, cpus, part->bits);
}

static int derive_allocation(struct job *job, struct node *node,
                             const struct mask *allowed, struct errmsg *err)
{
    hwloc_bitmap_t cpus = xbitmap(allowed ? allowed->bits : NULL);

    for (int i = 0; i < node->nranks && !allowed; i++)
        add_allocation(cpus, node->ranks[i]->setup, node->topo);
    if (node->topo->cpus->count > 0)
        hwloc_bitmap_and(cpus, cpus, node->topo->cpus->bits);
    node->allocation = pool_mask(&job->pool, cpus);
    hwloc_bitmap_free(cpus);
    if (allowed && node->allocation->count == 0)
        return errmsg_set(err, "--allowed %s: %s has none of these CPUs",
                          allowed->list, node->host);
    return 0;
}

int job_finish(struct job *job, const char *allowed, struct errmsg *err)
{
    const struct mask *limit =
        allowed ? pool_parse_mask(&job->pool, allowed, err) : NULL;

    if (allowed && !limit)
        return errmsg_prefix(err, "--allowed %s", allowed);
    if (order_ranks(job, err) < 0 || link_nodes(job, err) < 0 ||
        link_topos(job, err) < 0)
        return -1;
    list_ranks_of_nodes(job);
    for (int i = 0; i < job->nranks; i++) {
        struct rank *rank = &job->ranks[i];

        if (derive_rank(job, rank, err) < 0 ||
            check_devices(rank, job->nodes[rank->node].topo, err) < 0)
            return -1;
    }
    for (int i = 0; i < job->nnodes; i++)
        if (derive_allocation(job, &job->nodes[i], limit, err) < 0)
            return -1;
    return 0;
}
