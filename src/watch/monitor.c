#include "config.h"

#include "watch/monitor.h"

#include "model/wire.h"
#include "observe/procfs.h"
#include "observe/terms.h"
#include "util/clock.h"
#include "util/status.h"
#include "watch/bystanders.h"
#include "watch/stop.h"
#include "watch/tracker.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FIRST_LOOK_MS = 20,
    WARM_UP_MS = 250, /* what a program does before that is not evidence */
    SHORTEST_PAUSE_MS = 250,
    LONGEST_PAUSE_MS = 5000,
    FIRST_POST_MS = 1000,
    LONGEST_POST_GAP_MS = 60000,
    /* However many threads there are, looking takes at most 1/this of a CPU. */
    PAUSE_PER_COST = 100,
    /* A rank that cannot start says so at once. */
    REFUSALS_MS = 30000,
    STOP_POLL_MS = 250,
    TERM_TO_KILL_MS = 1000,
    CRASH_PATIENCE_MS = 1000,
    OVERTIME_MS = 4000, /* past --after, and within rank 0's patience */
    STARVED_MS = 50,
    STARVED_RATIO = 8, /* of waiting to running */
};

struct monitor {
    const struct monitor_plan *plan;
    const struct ward *ward;
    struct env env;
    struct exchange *exchange;
    struct tracker *tracker;
    struct bystanders *bystanders; /* if this rank speaks for the node */
    int64_t start_ns;
    int stop_status; /* that some rank has called for, or 0 */
};

static int64_t elapsed_ms(const struct monitor *monitor)
{
    return (clock_now_ns() - monitor->start_ns) / NS_PER_MS;
}

static bool verdict_decides(const struct policy *policy)
{
    return policy->fail_on == FAIL_ON_ERROR ||
           policy->fail_on == FAIL_ON_WARNING;
}

int monitor_status_unchecked(const struct policy *policy)
{
    return verdict_decides(policy) ? STATUS_TROUBLE : STATUS_PASSED;
}

static void post(struct monitor *monitor, int flags)
{
    struct job *job = job_create(SOURCE_RUN);
    struct buf records = {0};

    if (monitor->bystanders) {
        bystanders_add_records(&records, monitor->bystanders);
        exchange_post_node(monitor->exchange, &records);
        records.length = 0;
    }
    job->info.size = tracker_add_records(&records, monitor->tracker);
    terms_of_job(job, monitor->plan->launch, &monitor->env);
    wire_put(&records, RECORD_INFO, &job->info);
    exchange_post(monitor->exchange, &records, monitor->plan->policy, flags);
    buf_free(&records);
    job_destroy(job);
}

/* Like ward_wait(), but it also returns when some rank calls a stop. */
static enum ward_news pause_until(struct monitor *monitor, int64_t due_ms,
                                  bool listens)
{
    enum ward_news news;

    do {
        int64_t left = due_ms - elapsed_ms(monitor);

        news = ward_wait(
            monitor->ward,
            (listens && left > STOP_POLL_MS ? STOP_POLL_MS : left) * NS_PER_MS);
        if (listens)
            monitor->stop_status = exchange_stop_status(monitor->exchange);
    } while (news == WARD_RUNS && !monitor->stop_status &&
             elapsed_ms(monitor) < due_ms);
    return news;
}

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* We start on the rank's CPUs, so as to disturb no other. But behind hundreds
 * of its threads, one look would take longer than most programs run. */
static void leave_if_starved(void)
{
    struct sched_stats own;

    if (procfs_sched_times(getpid(), getpid(), &own) == 0 &&
        own.wait_ns > STARVED_MS * NS_PER_MS &&
        own.wait_ns > STARVED_RATIO * own.run_ns)
        procfs_unbind_self();
}

/* Returns how long to pause: looks thin out as the program settles. */
static int64_t look(struct monitor *monitor, bool thorough, bool evidence)
{
    int64_t before = procfs_cpu_ns(0);

    leave_if_starved();
    tracker_look(monitor->tracker, thorough, evidence);
    if (thorough && monitor->bystanders)
        bystanders_look(monitor->bystanders);

    int64_t cost_ms = (procfs_cpu_ns(0) - before) * PAUSE_PER_COST / NS_PER_MS;
    int64_t pause =
        clamp(elapsed_ms(monitor) / 3, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS);

    /* A short program must be judged on a slow node too. */
    if (!tracker_has_evidence(monitor->tracker))
        return pause;
    return clamp(cost_ms, pause, 4 * pause);
}

/* Until the application ends, the verdict is due, or a stop is called. */
static enum ward_news watch(struct monitor *monitor)
{
    int64_t after_ms = monitor->plan->after_ns
                           ? monitor->plan->after_ns / NS_PER_MS
                           : INT64_MAX;
    int64_t due = FIRST_LOOK_MS, post_due = FIRST_POST_MS, looked = 0;

    for (post(monitor, 0);;) {
        enum ward_news news = pause_until(
            monitor, due < after_ms || looked >= after_ms ? due : after_ms,
            monitor->plan->launch->size != 1 && looked < REFUSALS_MS);
        int64_t now = elapsed_ms(monitor);

        if (news != WARD_RUNS || monitor->stop_status)
            return news;
        due = now + look(monitor, now >= post_due || now >= after_ms,
                         looked >= WARM_UP_MS &&
                             now - looked >= SHORTEST_PAUSE_MS / 2);
        looked = now;
        /* On a crowded node, the looks may not yet be enough. */
        if (now >= after_ms && (tracker_has_evidence(monitor->tracker) ||
                                now - after_ms >= OVERTIME_MS))
            return WARD_RUNS;
        if (now >= post_due) {
            post(monitor, 0);
            post_due = now + clamp(now * 2 / 3, 0, LONGEST_POST_GAP_MS);
        }
    }
}

static void end_application(struct monitor *monitor, int status)
{
    ward_overrule(monitor->ward, status);
    tracker_look(monitor->tracker, false, false);
    tracker_signal(monitor->tracker, SIGTERM);
    ward_wait(monitor->ward, TERM_TO_KILL_MS * NS_PER_MS);
    tracker_look(monitor->tracker, false, false);
    tracker_signal(monitor->tracker, SIGKILL);
}

static void say(const char *text, const char *detail)
{
    struct errmsg note;

    errmsg_set(&note, "%s%s", text, detail);
    errmsg_print(&note);
}

static int report(struct monitor *monitor, enum ward_news news)
{
    const struct monitor_plan *plan = monitor->plan;
    struct job *job = job_create(SOURCE_RUN);
    struct errmsg err;
    /* After a crash, other ranks may be waiting for the launcher to end
     * them. */
    int result = exchange_collect(
        monitor->exchange, job,
        news == WARD_KILLED ? CRASH_PATIENCE_MS * NS_PER_MS : plan->patience_ns,
        &err);

    if (exchange_fault(monitor->exchange) &&
        (plan->dir || exchange_saw_trouble(monitor->exchange)))
        say("", exchange_fault(monitor->exchange));
    if (result == 0)
        result = plan->report(job, plan->context, &err);
    if (result < 0)
        errmsg_print(&err);
    job_destroy(job);
    return result;
}

static int conclude_as_rank_0(struct monitor *monitor, enum ward_news news)
{
    const struct monitor_plan *plan = monitor->plan;
    struct exchange *exchange = monitor->exchange;
    int result = report(monitor, news);

    if (result == STATUS_FAILED && verdict_decides(plan->policy) &&
        ward_wait(monitor->ward, 0) == WARD_RUNS) {
        say("ending the job, which failed the check", "");
        exchange_call_stop(exchange, STATUS_FAILED);
        end_application(monitor, STATUS_FAILED);
        stop_lead(exchange, plan->launch, STATUS_FAILED);
        return STATUS_FAILED;
    }
    if (result < 0 || exchange_saw_trouble(exchange))
        say("the records are kept; to judge them again: bindcheck report ",
            exchange_path(exchange));
    else
        exchange_remove(exchange);
    exchange_leave(exchange);
    if (result < 0)
        return monitor_status_unchecked(plan->policy);
    return verdict_decides(plan->policy) ? result : STATUS_PASSED;
}

/* Rank 0 either calls a stop or clears the records away. */
static void await_verdict(struct monitor *monitor)
{
    int64_t limit =
        elapsed_ms(monitor) + 3 * monitor->plan->patience_ns / NS_PER_MS;

    while (elapsed_ms(monitor) < limit && !monitor->stop_status &&
           !exchange_is_over(monitor->exchange) &&
           pause_until(monitor, elapsed_ms(monitor) + STOP_POLL_MS, true) ==
               WARD_RUNS)
        continue;
}

static int conclude(struct monitor *monitor, enum ward_news news)
{
    const struct monitor_plan *plan = monitor->plan;

    if (!monitor->stop_status) {
        post(monitor, ENTRY_FINAL | (news == WARD_KILLED ? ENTRY_CRASHED : 0));
        if (plan->launch->rank == 0)
            return conclude_as_rank_0(monitor, news);
        if (news == WARD_RUNS && verdict_decides(plan->policy))
            await_verdict(monitor);
        if (news == WARD_SUCCEEDED)
            exchange_linger(monitor->exchange, plan->patience_ns);
    }
    if (monitor->stop_status) {
        end_application(monitor, monitor->stop_status);
        stop_follow(monitor->exchange);
    } else
        exchange_leave(monitor->exchange);
    return monitor->stop_status;
}

int monitor_run(const struct ward *ward, void *context)
{
    const struct monitor_plan *plan = context;
    struct monitor monitor = {plan, ward, env_of_self(),
                              .start_ns = clock_now_ns()};
    struct errmsg err;

    monitor.exchange = exchange_join(plan->launch, &monitor.env, ward->wrapper,
                                     plan->dir, &err);
    if (!monitor.exchange) {
        if (plan->launch->rank != 0)
            return STATUS_PASSED;
        errmsg_print(&err);
        return monitor_status_unchecked(plan->policy);
    }
    monitor.tracker = tracker_of_wrapper(ward->wrapper, ward->child,
                                         plan->program, plan->launch);
    if (exchange_speaks_for_node(monitor.exchange)) {
        int daemon = launch_daemon(plan->launch, &monitor.env, ward->wrapper);

        monitor.bystanders =
            bystanders_create(daemon > 1 ? daemon : ward->wrapper);
    }

    int status = conclude(&monitor, watch(&monitor));

    bystanders_destroy(monitor.bystanders);
    tracker_destroy(monitor.tracker);
    env_free(&monitor.env);
    return status;
}
