#include "config.h"

#include "probe/gather.h"

#include "cli/deliver.h"
#include "cli/handover.h"
#include "cli/help.h"
#include "model/wire.h"
#include "observe/terms.h"
#include "probe/tree.h"

enum { ASK_RANKS, ASK_NODES, ASK_TOPOLOGIES, DISMISS };

struct talk {
    const struct world *world;
    struct self *self;
    struct buf topology; /* this node's, until it is asked for */
    /* On rank 0: the first thing that went wrong. */
    bool failed;
    struct errmsg err;
};

/* For rescue(), which is reached through exit(). */
static struct talk *interrupted;

static uint64_t policy_word(const struct policy *policy)
{
    struct buf text = {0};

    policy_format(&text, policy);

    uint64_t word = text.length ? dict_hash(text.data, text.length) : 0;

    buf_free(&text);
    return word;
}

static void take_records(struct cursor records, void *context)
{
    struct talk *talk = context;

    if (!talk->failed)
        talk->failed = wire_read(talk->self->job, records, &talk->err) < 0;
}

static void answer(struct buf *records, struct talk *talk, int kind)
{
    if (kind == ASK_NODES)
        self_add_node(records, &talk->topology, talk->self);
    else
        buf_add(records, talk->topology.data, talk->topology.length);
}

/* The first rank of each node. */
static struct ranges choose_for_nodes(const struct job *job,
                                      struct dict *leaders)
{
    struct ranges chosen = {0};

    for (struct rank *rank = job->ranks; rank < job->ranks + job->nranks;
         rank++) {
        struct dict_entry *entry =
            dict_put(leaders, &rank->node, sizeof(rank->node));

        if (!entry->value) {
            entry->value = rank;
            ranges_add(&chosen, rank->id, rank->id);
        }
    }
    return chosen;
}

/* The first of those with each topology. Nodes arrived in their order. */
static struct ranges choose_for_topologies(const struct job *job,
                                           const struct dict *leaders)
{
    struct ranges chosen = {0};
    struct dict seen = {0};

    for (const struct node *node = job->nodes; node < job->nodes + job->nnodes;
         node++) {
        const struct dict_entry *leader =
            dict_get(leaders, &node->key, sizeof(node->key));
        int known = seen.count;

        if (leader &&
            dict_put(&seen, &node->topology, sizeof(node->topology))->number ==
                known) {
            const struct rank *rank = leader->value;

            ranges_add(&chosen, rank->id, rank->id);
        }
    }
    dict_free(&seen);
    return chosen;
}

/* Rank 0 is always among the chosen, and often alone. Frees 'chosen'. */
static void ask(struct talk *talk, int kind, struct ranges chosen)
{
    struct order order = {.kind = kind, .chosen = chosen};
    bool alone = ranges_size(&chosen) <= 1;
    struct buf records = {0};

    if (!alone)
        tree_spread(talk->world, &order);
    answer(&records, talk, kind);
    if (alone)
        take_records(cursor_over(&records), talk);
    else
        tree_gather(talk->world, &records, take_records, talk);
    buf_free(&records);
    ranges_free(&chosen);
}

static int report(struct talk *talk)
{
    struct self *self = talk->self;
    struct job *job = self->job;
    struct dict leaders = {0};

    if (self_only_asks(self))
        return help_print(&self->options, &talk->err);
    job->info.size = talk->world->size;
    if (talk->world->size == 1 && self->launch.size > 1)
        job->info.launched = self->launch.size;
    terms_of_job(job, &self->launch, &self->env);
    handover_list_settings(job);
    if (!talk->failed)
        ask(talk, ASK_NODES, choose_for_nodes(job, &leaders));
    if (!talk->failed)
        ask(talk, ASK_TOPOLOGIES, choose_for_topologies(job, &leaders));
    dict_free(&leaders);
    return talk->failed
               ? -1
               : deliver_report(job, &self->policy, &self->options, &talk->err);
}

static void serve(struct talk *talk)
{
    struct order order;

    for (tree_spread(talk->world, &order); order.kind != DISMISS;
         tree_spread(talk->world, &order)) {
        struct buf records = {0};

        if (ranges_contain(&order.chosen, talk->world->rank))
            answer(&records, talk, order.kind);
        tree_gather(talk->world, &records, NULL, NULL);
        ranges_free(&order.chosen);
    }
}

/* The others sleep until rank 0 has printed: MPI_Finalize would spin. */
static int carry_on(struct talk *talk, struct buf *records)
{
    int status = STATUS_PASSED;

    tree_gather(talk->world, records, take_records, talk);
    if (talk->world->rank == 0) {
        status = deliver_status(report(talk), &talk->err);
        tree_spread(talk->world, &(struct order){.kind = DISMISS});
    } else
        serve(talk);
    buf_free(&talk->topology);
    world_finish(talk->world, status);
    return status;
}

static void rescue(struct buf *records)
{
    world_exit(carry_on(interrupted, records));
}

int gather_run(const struct world *world, struct self *self)
{
    struct talk talk = {.world = world, .self = self};
    uint64_t own_policy = policy_word(&self->policy);
    struct order order = {.kind = ASK_RANKS, .word = own_policy};
    struct buf records = {0};

    tree_spread(world, &order);
    if (!self->misused && own_policy != 0 && own_policy != order.word) {
        self->misused = true;
        errmsg_set(&self->err, POLICY_DIFFERS);
    }
    interrupted = &talk;
    self_add_rank(&records, self, world->rank, world->program, true, rescue);
    interrupted = NULL;
    return carry_on(&talk, &records);
}
