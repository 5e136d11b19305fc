/* The rule on cgroup CPU quotas. */
#include "config.h"

#include "judge/trial.h"

#include <inttypes.h>
#include <stdlib.h>

struct cgroup_load {
    const struct quota *quota;
    int64_t workers;
    hwloc_bitmap_t ranks;
};

static int list_cgroups(const struct node *node, struct cgroup_load **loads)
{
    struct dict known = {0};
    int count = 0;

    for (int local = 0; local < node->nranks; local++) {
        const struct rank *rank = node->ranks[local];

        for (int i = 0; i < rank->setup->nquotas; i++) {
            const struct quota *quota = &rank->setup->quotas[i];
            int at = dict_put(&known, &quota->cgroup, sizeof(int64_t))->number;

            APPEND_IF_NEW(*loads, count, at,
                          ((struct cgroup_load){quota, 0, xbitmap(NULL)}));
            (*loads)[at].workers += rank->nworkers;
            bitmap_set((*loads)[at].ranks, local);
        }
    }
    dict_free(&known);
    return count;
}

static enum severity severity_of(const struct cgroup_load *load)
{
    int64_t shortfall = 1000 * load->workers - load->quota->millicpus;

    if (load->quota->millicpus <= 0 || shortfall <= 0)
        return SEVERITY_NONE;
    return shortfall >= 1000 ? SEVERITY_ERROR : SEVERITY_WARNING;
}

/* The gravest first, then the outermost, then the tightest. */
static int by_importance(const void *a, const void *b)
{
    const struct cgroup_load *x = a, *y = b;

    if (severity_of(x) != severity_of(y))
        return (int)severity_of(y) - (int)severity_of(x);
    if (x->workers != y->workers)
        return x->workers > y->workers ? -1 : 1;
    return (x->quota->millicpus > y->quota->millicpus) -
           (x->quota->millicpus < y->quota->millicpus);
}

static void accuse(struct trial *trial, const struct cgroup_load *load)
{
    struct claim claim = {
        .severity = severity_of(load), .verb = "runs|run", .per_node = true};
    int millicpus = load->quota->millicpus;

    text_add_count(&claim.text, load->workers, "thread");
    buf_printf(&claim.text, " under a quota of %g CPU%s, set on cgroup '%s'",
               millicpus / 1000.0, millicpus == 1000 ? "" : "s",
               load->quota->name);
    buf_printf(&claim.fix,
               "raise the container's or service's CPU limit to %" PRId64,
               load->workers);
    if (millicpus >= 1000) {
        buf_puts(&claim.fix, ", or run at most ");
        text_add_count(&claim.fix, millicpus / 1000, "thread");
        buf_puts(&claim.fix, " in it");
    }
    hwloc_bitmap_copy(trial->picked, load->ranks);
    trial_accuse(trial, &claim);
}

void check_quota(struct trial *trial)
{
    struct cgroup_load *loads = NULL;
    int count = list_cgroups(trial->node, &loads);

    if (count == 0)
        return;

    /* A container and its pod often have the same limit: report one. */
    hwloc_bitmap_t reported = xbitmap(NULL);

    qsort(loads, (size_t)count, sizeof(*loads), by_importance);
    for (int i = 0; i < count; i++) {
        if (severity_of(&loads[i]) != SEVERITY_NONE &&
            !hwloc_bitmap_isincluded(loads[i].ranks, reported)) {
            accuse(trial, &loads[i]);
            hwloc_bitmap_or(reported, reported, loads[i].ranks);
        }
        hwloc_bitmap_free(loads[i].ranks);
    }
    hwloc_bitmap_free(reported);
    free(loads);
}
