/* bindcheck run: start the application, and watch it. */
#include "config.h"

#include "cli/commands.h"
#include "cli/companion.h"
#include "cli/deliver.h"
#include "cli/intent.h"
#include "util/clock.h"
#include "watch/monitor.h"
#include "watch/stop.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    PATIENCE_SECONDS = 5,
    /* What the monitor gets, beyond that, to judge and write. */
    REPORT_SECONDS = 5,
    RANKS_PER_EXTRA_SECOND = 1000,
    /* As a shell has them. */
    STATUS_NOT_EXECUTABLE = 126,
    STATUS_NOT_FOUND = 127,
};

struct terms {
    const struct options *options;
    struct policy policy;
};

static int report(struct job *job, const void *context, struct errmsg *err)
{
    const struct terms *terms = context;

    return deliver_report(job, &terms->policy, terms->options, err);
}

/* A runtime uses the first tool in the list that accepts, so the user's
 * wins. */
static int offer_ompt_tool(struct errmsg *err)
{
    const char *others = getenv("OMP_TOOL_LIBRARIES");
    char *path = companion_path("bindcheck-ompt.so", err);

    if (!path)
        return -1;

    char *list = xasprintf("%s%s%s", others ? others : "",
                           others && *others ? ":" : "", path);

    setenv("OMP_TOOL_LIBRARIES", list, 1);
    free(list);
    free(path);
    return 0;
}

static int wrap(const struct terms *terms, const struct launch *launch)
{
    const struct options *options = terms->options;
    int64_t patience = options->timeout_ns ? options->timeout_ns
                                           : PATIENCE_SECONDS * NS_PER_SECOND;
    struct monitor_plan monitor = {
        options->operands[0], launch,   &terms->policy, options->dir,
        options->after_ns,    patience, report,         terms};
    struct wrapper_plan wrapper = {
        .argv = options->operands,
        .launch = launch,
        .patience_ns = patience + (REPORT_SECONDS +
                                   launch->size / RANKS_PER_EXTRA_SECOND) *
                                      NS_PER_SECOND,
        .status_unreported =
            launch->rank == 0 ? monitor_status_unchecked(&terms->policy) : 0,
        .monitor = monitor_run,
        .context = &monitor};

    return wrapper_run(&wrapper);
}

int command_run(const struct options *options, const struct launch *launch,
                bool misused, struct errmsg *err)
{
    struct terms terms = {.options = options};
    int status = -1, refusal = STATUS_TROUBLE;

    if (!misused && intent_for_job(&terms.policy, options, err) == 0 &&
        (!options->ompt || offer_ompt_tool(err) == 0)) {
        status = wrap(&terms, launch);
        if (status < 0) {
            refusal =
                errno == ENOENT ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
            errmsg_set(err, "cannot run %s: %s", options->operands[0],
                       strerror(errno));
        }
    }
    policy_free(&terms.policy);
    if (status >= 0)
        return status;
    stop_refusing(launch, options->dir, refusal, err);
    return refusal;
}
