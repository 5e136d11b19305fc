#include "config.h"

#include "render/remarks.h"

#include "render/cells.h"
#include "util/text.h"

#include <stdlib.h>

enum { MOST_GAPS = 6, MOST_NODES_SUMMED = 8 };

struct gap {
    const char *prefix, *what;
    struct ranges ranks;
};

struct gaps {
    struct dict known;
    int count;
    struct gap *items;
};

static void add_gap(struct gaps *gaps, const char *prefix, const char *what,
                    int rank)
{
    if (!what)
        return;

    int at = dict_put(&gaps->known, &what, sizeof(what))->number;

    APPEND_IF_NEW(gaps->items, gaps->count, at,
                  ((struct gap){.prefix = prefix, .what = what}));
    ranges_add(&gaps->items[at].ranks, rank, rank);
}

void remarks_on_gaps(const struct job *job, remark_fn *take, void *context)
{
    struct gaps gaps = {0};
    struct buf text = {0};

    if (job->info.caveat)
        take("caveat", job->info.caveat, context);
    for (const struct rank *rank = job->ranks; rank < job->ranks + job->nranks;
         rank++) {
        add_gap(&gaps, "", rank->setup->unknown, rank->id);
        add_gap(&gaps, "GPUs, as ", rank->setup->gpu_doubt, rank->id);
        add_gap(&gaps, "the node's ", job->nodes[rank->node].unknown, rank->id);
    }
    for (int i = 0; i < gaps.count; i++) {
        text.length = 0;
        buf_puts(&text, "for ");
        cell_add_ranks(&text, &gaps.items[i].ranks);
        buf_printf(&text, ": %s%s", gaps.items[i].prefix, gaps.items[i].what);
        if (i == MOST_GAPS - 1 && gaps.count > MOST_GAPS)
            buf_printf(&text, " (and %d more such gaps)",
                       gaps.count - MOST_GAPS);
        if (i < MOST_GAPS)
            take("unknown", buf_text(&text), context);
        ranges_free(&gaps.items[i].ranks);
    }
    free(gaps.items);
    dict_free(&gaps.known);
    buf_free(&text);
}

static void take_sum(const char *name, struct sched_stats sum, int64_t outside,
                     remark_fn *take, void *context)
{
    double wall = (double)sum.wall_ns;
    struct buf text = {0};

    if (sum.wall_ns <= 0 || sum.run_ns < 0)
        return;
    buf_printf(&text, "%s used %.2f CPUs over %.1f s", name,
               (double)sum.run_ns / wall, wall / 1e9);
    if (sum.wait_ns >= 0)
        buf_printf(&text, " and waited for %.2f", (double)sum.wait_ns / wall);
    if (sum.migrations >= 0) {
        buf_puts(&text, "; ");
        text_add_count(&text, sum.migrations, "migration");
    }
    if (outside >= 0)
        buf_printf(&text, "; other programs used %.2f", (double)outside / 1000);
    take("measured", buf_text(&text), context);
    buf_free(&text);
}

void remarks_on_scheduling(const struct job *job, bool all, remark_fn *take,
                           void *context)
{
    bool each = job->nnodes > 1 && (all || job->nnodes <= MOST_NODES_SUMMED);
    int64_t outside = -1;

    for (const struct node *node = job->nodes; node < job->nodes + job->nnodes;
         node++) {
        if (each)
            take_sum(node->host, node_stats(node), node->outside_millicpus,
                     take, context);
        if (node->outside_millicpus >= 0)
            outside = (outside < 0 ? 0 : outside) + node->outside_millicpus;
    }
    take_sum("the job", job_stats(job), outside, take, context);
}
