/* bindcheck ps: judge processes that are already running. */
#include "config.h"

#include "cli/commands.h"
#include "cli/deliver.h"
#include "cli/intent.h"
#include "model/wire.h"
#include "observe/foreign.h"
#include "observe/process.h"
#include "util/clock.h"
#include "watch/select.h"
#include "watch/tracker.h"

#include <stdlib.h>

enum { LOOKS = 4 };

static int choose(struct selection *selection, const struct options *options,
                  struct errmsg *err)
{
    for (int i = 0; i < options->noperands; i++)
        if (select_pid(selection, options->operands[i], err) < 0)
            return -1;
    for (int i = 0; i < options->names.count; i++)
        if (select_named(selection, options->names.items[i], err) < 0)
            return -1;
    return selection->count > 0 ? 0 : select_ranks(selection, err);
}

static bool is_tracked(int pid, const void *tracker)
{
    return tracker_has(tracker, pid);
}

static int observe(struct job *job, const struct selection *selection,
                   int64_t window_ns, struct errmsg *err)
{
    struct tracker *tracker =
        tracker_of_processes(selection->pids, selection->count);
    struct buf records = {0};
    struct node node;
    struct topo topo;

    host_observe(&node, &topo, &job->pool);
    tracker_look(tracker, true, false);

    struct census census = census_take();

    for (int i = 1; i <= LOOKS && !tracker_is_empty(tracker); i++) {
        clock_sleep_ns(window_ns / LOOKS);
        tracker_look(tracker, i % 2 == 0, true);
    }
    foreign_observe(&node, &job->pool, &census, is_tracked, tracker);
    job_add_node(job, &node);
    job_add_topo(job, &topo);
    job->info.size = tracker_add_records(&records, tracker);

    int result =
        records.length > 0
            ? wire_read(job, cursor_over(&records), err)
            : errmsg_set(err, "the processes ended before they could be seen");

    if (job->info.size < job->nranks)
        job->info.size = job->nranks;
    census_free(&census);
    buf_free(&records);
    tracker_destroy(tracker);
    return result;
}

int command_ps(const struct options *options, struct errmsg *err)
{
    struct job *job = job_create(SOURCE_PS);
    struct selection selection = {0};
    struct policy policy = {0};
    int result = -1;

    if (intent_for_job(&policy, options, err) == 0 &&
        choose(&selection, options, err) == 0 &&
        observe(job, &selection,
                options->measure_ns ? options->measure_ns : NS_PER_SECOND,
                err) == 0)
        result = deliver_report(job, &policy, options, err);
    free(selection.pids);
    policy_free(&policy);
    job_destroy(job);
    return result;
}
