#include "config.h"

#include "probe/tree.h"

/* A rank heads the ranks from itself up to 'end', which its children divide
 * among them, 'step' each. */
struct branch {
    int parent, end, step;
};

static struct branch branch_of(const struct world *world)
{
    struct branch branch = {.parent = -1, .end = world->size};

    for (int head = 0;;) {
        branch.step = (branch.end - head - 1 + FANOUT - 1) / FANOUT;
        if (head == world->rank)
            return branch;
        branch.parent = head;
        head += 1 + (world->rank - head - 1) / branch.step * branch.step;
        branch.end =
            head + branch.step < branch.end ? head + branch.step : branch.end;
    }
}

static void pack_order(struct buf *out, const struct order *order, int first,
                       int end)
{
    varint_put(out, (uint64_t)order->kind);
    varint_put(out, order->word);
    for (int i = 0; i < order->chosen.count; i++) {
        const struct range *range = &order->chosen.items[i];

        if (range->last >= first && range->first < end) {
            varint_put(out, (uint64_t)range->first);
            varint_put(out, (uint64_t)range->last);
        }
    }
}

static void unpack_order(struct order *order, struct cursor in)
{
    uint64_t kind, first, last;

    *order = (struct order){0};
    varint_get(&in, &kind);
    varint_get(&in, &order->word);
    order->kind = (int)kind;
    while (varint_get(&in, &first) && varint_get(&in, &last))
        ranges_add(&order->chosen, (int)first, (int)last);
}

static void pass_down(const struct world *world, const struct branch *branch,
                      const struct order *order)
{
    struct letter letters[FANOUT] = {0};
    int count = 0;

    for (int child = world->rank + 1; child < branch->end;
         child += branch->step) {
        letters[count].peer = child;
        pack_order(&letters[count++].message, order, child,
                   child + branch->step);
    }
    world_send_all(world, letters, count);
    for (int i = 0; i < count; i++)
        buf_free(&letters[i].message);
}

void tree_spread(const struct world *world, struct order *order)
{
    struct branch branch = branch_of(world);
    struct buf message = {0};

    if (branch.parent >= 0) {
        world_receive(world, branch.parent, &message);
        unpack_order(order, cursor_over(&message));
    }
    pass_down(world, &branch, order);
    buf_free(&message);
}

void tree_gather(const struct world *world, struct buf *records,
                 tree_sink *sink, void *context)
{
    struct branch branch = branch_of(world);

    for (int child = world->rank + 1; child < branch.end;
         child += branch.step) {
        if (branch.parent < 0) {
            sink(cursor_over(records), context);
            records->length = 0;
        }
        world_receive(world, child, records);
    }
    if (branch.parent < 0)
        sink(cursor_over(records), context);
    else
        world_send(world, branch.parent, records);
    buf_free(records);
}
