/* bindcheck-probe-no-mpi: the main job with no launcher, or with --no-mpi. */
#include "config.h"

#include "cli/deliver.h"
#include "cli/help.h"
#include "model/wire.h"
#include "observe/terms.h"
#include "probe/self.h"
#include "util/clock.h"
#include "watch/exchange.h"

#include <unistd.h>

enum { PATIENCE_SECONDS = 10 };

static struct self self;

static int report_alone(struct buf *records, struct errmsg *err)
{
    struct job *job = self.job;

    job->info.size = 1;
    terms_of_job(job, &self.launch, &self.env);
    self_add_node(records, records, &self);
    if (wire_read(job, cursor_over(records), err) < 0)
        return -1;
    return deliver_report(job, &self.policy, &self.options, err);
}

static int64_t patience_ns(void)
{
    return self.options.timeout_ns ? self.options.timeout_ns
                                   : PATIENCE_SECONDS * NS_PER_SECOND;
}

static int collect(struct exchange *exchange, struct errmsg *err)
{
    struct job *job = job_create(SOURCE_PROBE_NO_MPI);
    int result = exchange_collect(exchange, job, patience_ns(), err);

    if (result == 0)
        result = deliver_report(job, &self.policy, &self.options, err);
    exchange_remove(exchange);
    job_destroy(job);
    return result;
}

static int report_together(struct buf *records, struct errmsg *err)
{
    struct exchange *exchange =
        exchange_join(&self.launch, &self.env, getpid(), self.options.dir, err);
    struct buf node = {0};
    int result = STATUS_PASSED;

    if (!exchange)
        return self.launch.local_rank <= 0 ? -1 : STATUS_TROUBLE;
    if (exchange_speaks_for_node(exchange)) {
        self_add_node(&node, &node, &self);
        exchange_post_node(exchange, &node);
    }
    self.job->info.source = SOURCE_PROBE_NO_MPI;
    self.job->info.size = self.launch.size;
    terms_of_job(self.job, &self.launch, &self.env);
    wire_put(records, RECORD_INFO, &self.job->info);
    exchange_post(exchange, records, &self.policy, ENTRY_FINAL);
    if (self.launch.rank == 0)
        result = collect(exchange, err);
    else
        exchange_linger(exchange, patience_ns());
    exchange_leave(exchange);
    buf_free(&node);
    return result;
}

static int report(struct buf *records)
{
    struct errmsg err;
    int result = self.launch.size == 1 ? report_alone(records, &err)
                                       : report_together(records, &err);

    buf_free(records);
    return deliver_status(result, &err);
}

static void rescue(struct buf *records)
{
    _exit(report(records));
}

int main(int argc, char **argv)
{
    struct buf records = {0};
    int status = STATUS_PASSED;

    self_init(&self, argc, argv);
    if (!self_only_asks(&self)) {
        self_add_rank(&records, &self, self.launch.rank, -1, false, rescue);
        status = report(&records);
    } else if (self.launch.rank == 0)
        status =
            deliver_status(help_print(&self.options, &self.err), &self.err);
    self_free(&self);
    return status;
}
