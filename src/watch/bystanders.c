#include "config.h"

#include "watch/bystanders.h"

#include "model/wire.h"
#include "observe/foreign.h"
#include "observe/process.h"
#include "observe/procfs.h"
#include "util/clock.h"

#include <stdlib.h>

struct bystanders {
    int ancestor;
    struct pool pool;
    struct node node;
    struct topo topo;
    struct census census; /* from the last look */
    struct pool foreign;  /* holds the node's foreign threads */
    double watched_ns, intruded_ns, outside_ns;
};

struct bystanders *bystanders_create(int ancestor)
{
    struct bystanders *bystanders = xcalloc(1, sizeof(*bystanders));

    bystanders->ancestor = ancestor;
    host_observe(&bystanders->node, &bystanders->topo, &bystanders->pool);
    bystanders->census = census_take();
    return bystanders;
}

void bystanders_destroy(struct bystanders *bystanders)
{
    if (!bystanders)
        return;
    census_free(&bystanders->census);
    pool_free(&bystanders->pool);
    pool_free(&bystanders->foreign);
    free(bystanders);
}

static bool is_ours(int pid, const void *ancestor)
{
    return procfs_descends_from(pid, *(const int *)ancestor);
}

void bystanders_look(struct bystanders *bystanders)
{
    double window = (double)(clock_now_ns() - bystanders->census.taken_ns);
    struct node seen = {0};
    struct pool pool = {0};

    foreign_observe(&seen, &pool, &bystanders->census, is_ours,
                    &bystanders->ancestor);
    census_free(&bystanders->census);
    bystanders->census = census_take();
    bystanders->watched_ns += window;
    bystanders->outside_ns += window * seen.outside_millicpus / 1000;
    bystanders->node.outside_millicpus =
        (int)(1000 * bystanders->outside_ns / bystanders->watched_ns);
    if (seen.nforeign == 0) {
        pool_free(&pool);
        return;
    }
    bystanders->intruded_ns += window;
    pool_free(&bystanders->foreign);
    bystanders->foreign = pool;
    bystanders->node.foreign = seen.foreign;
    bystanders->node.nforeign = seen.nforeign;
}

void bystanders_add_records(struct buf *records,
                            const struct bystanders *bystanders)
{
    struct node node = bystanders->node;

    /* A cron job that we once caught at work does not "keep running". */
    if (2 * bystanders->intruded_ns <= bystanders->watched_ns)
        node.nforeign = 0;
    wire_put(records, RECORD_NODE, &node);
    wire_put(records, RECORD_TOPOLOGY, &bystanders->topo);
}
