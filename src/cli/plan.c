/* bindcheck plan: from a machine and a job's shape to a launch line. */
#include "config.h"

#include "plan/plan.h"

#include "cli/commands.h"
#include "cli/deliver.h"
#include "cli/sketch.h"
#include "model/limits.h"

#include <string.h>

/* In the order of plan_launcher_names. */
static const enum launcher targets[] = {LAUNCHER_NONE, LAUNCHER_SLURM,
                                        LAUNCHER_OPENMPI4, LAUNCHER_HYDRA,
                                        LAUNCHER_PALS};

/* A thread count for each rank tells how many ranks there are. */
static int count_ranks(const struct options *options, struct errmsg *err)
{
    int count = 1;

    for (const char *at = options->threads; at && (at = strchr(at, ':')); at++)
        count++;
    if (options->ranks_per_node == 0 && count == 1)
        return errmsg_set(err, "plan needs --ranks-per-node");
    count = options->ranks_per_node > 0 ? options->ranks_per_node : count;
    if (count > MAX_NODE_RANKS)
        return errmsg_set(err,
                          "%d ranks on a node are more than the limit of %d",
                          count, MAX_NODE_RANKS);
    return count;
}

static int print_plan(const struct plan_request *request,
                      const struct options *options, struct errmsg *err)
{
    struct plan_target target = {
        .launcher = targets[options->launcher],
        .nodes = sketch_nodes(options, request->nranks, err)};
    struct buf line = {0};
    struct plan plan;

    if (target.nodes < 0 || plan_make(&plan, request, err) < 0)
        return -1;
    target.total_ranks = target.nodes * request->nranks;
    if (target.launcher == LAUNCHER_NONE)
        plan_add_preview_options(&line, &plan);
    else
        plan_add_launch_line(&line, &plan, &target);
    buf_putc(&line, '\n');
    plan_free(&plan);
    return deliver_text(&line, err);
}

int command_plan(const struct options *options, struct errmsg *err)
{
    struct plan_request request = {.nranks = count_ranks(options, err),
                                   .gpus_per_rank = options->gpus_per_rank};
    struct machine machine;
    struct pool pool = {0};
    int result = -1;

    if (request.nranks > 0)
        request.threads = sketch_threads(&pool, options, request.nranks, err);
    if (request.threads &&
        sketch_machine(&machine, &pool, options, options->allowed, err) == 0) {
        request.topo = &machine.topo;
        request.allowed = machine.allowed->bits;
        result = print_plan(&request, options, err);
    }
    pool_free(&pool);
    return result;
}
