/* The gather's tree, at sizes that no test machine can launch. Ranks take turns
 * here, and leave their messages in memory; tests/e2e sends them through MPI.
 */
#include "config.h"

#include "probe/tree.h"
#include "unit.h"

#include <stdlib.h>

/* For each rank, the message between it and its parent. */
static struct link {
    struct buf message;
    int parent;
} * links;

static struct link *link_to(const struct world *world, int peer)
{
    return &links[peer > world->rank ? peer : world->rank];
}

void world_send(const struct world *world, int peer, struct buf *message)
{
    struct link *link = link_to(world, peer);

    link->parent = peer < world->rank ? peer : world->rank;
    buf_add(&link->message, message->data, message->length);
}

void world_receive(const struct world *world, int peer, struct buf *message)
{
    struct link *link = link_to(world, peer);

    if (link->parent != (peer < world->rank ? peer : world->rank) ||
        link->message.length == 0)
        ck_abort_msg("rank %d waits in vain for %d", world->rank, peer);
    buf_add(message, link->message.data, link->message.length);
    buf_free(&link->message);
}

void world_send_all(const struct world *world, struct letter *letters,
                    int count)
{
    for (int i = 0; i < count; i++)
        world_send(world, letters[i].peer, &letters[i].message);
}

static void count_in_order(struct cursor records, void *context)
{
    uint64_t *next = context;

    for (uint64_t rank; varint_get(&records, &rank); (*next)++)
        if (rank != *next)
            ck_abort_msg("rank %d came in place of %d", (int)rank, (int)*next);
}

static const int sizes[] = {1, 2, 33, 34, 1057, 1058, 33826, 200003};

TEST_ROUNDS(every_rank_reaches_rank_0_once_and_in_order, COUNT_OF(sizes))
{
    struct world world = {.size = sizes[_i]};
    uint64_t arrived = 0;

    links = xcalloc((size_t)world.size, sizeof(*links));
    for (world.rank = world.size - 1; world.rank >= 0; world.rank--) {
        struct buf records = {0};

        varint_put(&records, (uint64_t)world.rank);
        tree_gather(&world, &records, count_in_order, &arrived);
    }
    ck_assert_uint_eq(arrived, (uint64_t)world.size);
    free(links);
}

TEST_ROUNDS(an_order_tells_every_rank_whether_it_is_chosen, COUNT_OF(sizes))
{
    struct world world = {.size = sizes[_i]};
    int misinformed = 0;

    links = xcalloc((size_t)world.size, sizeof(*links));
    for (; world.rank < world.size; world.rank++) {
        struct order order = {.word = world.rank == 0 ? 42 : 0};

        for (int rank = 0; rank < world.size && world.rank == 0; rank += 128)
            ranges_add(&order.chosen, rank, rank);
        tree_spread(&world, &order);
        misinformed +=
            order.word != 42 || ranges_contain(&order.chosen, world.rank) !=
                                    (world.rank % 128 == 0);
        ranges_free(&order.chosen);
    }
    ck_assert_int_eq(misinformed, 0);
    free(links);
}
