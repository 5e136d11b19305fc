#include "config.h"

#include "judge/baseline.h"

#include "judge/trial.h"

#include <limits.h>
#include <string.h>

struct search {
    const struct job *job;
    struct node_groups layouts;
    struct buf *out;
};

/* An expectation that could not have failed says nothing worth keeping. */
static bool is_met(const struct search *search,
                   const struct expectation *expectation)
{
    bool met = true, tested = false;

    for (int i = 0; i < search->layouts.count && met; i++) {
        struct inquiry inquiry = inquiry_hold(
            expectation, search->job, search->layouts.items[i].nodes[0]);

        met = hwloc_bitmap_iszero(inquiry.failed);
        tested |= inquiry.could_fail;
        inquiry_free(&inquiry);
    }
    return met && tested;
}

static bool has_gpus(const struct job *job)
{
    for (int i = 0; i < job->ntopos; i++)
        if (job->topos[i]->ngpus > 0)
            return true;
    return false;
}

static void add_count(const struct search *search, const struct key *key)
{
    struct expectation any = {.key = key, .count = {0, INT_MAX}};
    struct range found = {INT_MAX, 0};

    if (!is_met(search, &any) ||
        (strcmp(key->name, "gpus-per-rank") == 0 && !has_gpus(search->job)))
        return;
    for (int i = 0; i < search->layouts.count; i++) {
        struct inquiry inquiry =
            inquiry_hold(&any, search->job, search->layouts.items[i].nodes[0]);

        for (int r = 0; r < inquiry.nranks; r++) {
            struct range own = key->measure(&inquiry, inquiry.ranks[r]);

            found.first = own.first < found.first ? own.first : found.first;
            found.last = own.last > found.last ? own.last : found.last;
        }
        inquiry_free(&inquiry);
    }
    buf_printf(search->out, "%s = ", key->name);
    ranges_format(search->out, &(struct ranges){&found, 1}, 0);
    buf_putc(search->out, '\n');
}

/* Of levels that coincide, people say core before hwthread or L2, and package
 * before NUMA domain before L3. */
static bool is_redundant(const struct job *job, enum level level)
{
    for (int i = 0; i < job->ntopos; i++) {
        const struct topo *topo = job->topos[i];
        bool repeats = level != LEVEL_CORE && level < LEVEL_L3
                           ? topo_levels_coincide(topo, level, LEVEL_CORE)
                           : level >= LEVEL_L3 && level < LEVEL_PACKAGE &&
                                 topo_levels_coincide(topo, level, level + 1);

        if (!repeats)
            return false;
    }
    return true;
}

static void add_level(const struct search *search, const struct key *key)
{
    static const enum level finest_first[] = {
        LEVEL_HWTHREAD, LEVEL_CORE,    LEVEL_L2,   LEVEL_L3,
        LEVEL_NUMA,     LEVEL_PACKAGE, LEVEL_OTHER};
    static const enum level widest_first[] = {LEVEL_PACKAGE,  LEVEL_NUMA,
                                              LEVEL_L3,       LEVEL_CORE,
                                              LEVEL_HWTHREAD, LEVEL_OTHER};
    bool widest = strstr(key->name, "exclusive") != NULL;
    const enum level *level = widest ? widest_first : finest_first;
    struct expectation candidate = {.key = key};

    for (; *level != LEVEL_OTHER; level++) {
        candidate.level = *level;
        if (!is_redundant(search->job, *level) && is_met(search, &candidate)) {
            buf_printf(search->out, "%s = %s\n", key->name,
                       level_keywords[*level]);
            return;
        }
    }
    candidate.level = LEVEL_OTHER;
    if (key->other_level && is_met(search, &candidate))
        buf_printf(search->out, "%s = %s\n", key->name, key->other_level);
}

static void add_memory(const struct search *search, const struct key *key)
{
    static const enum memory_policy policies[] = {MEMORY_DEFAULT, MEMORY_LOCAL,
                                                  MEMORY_INTERLEAVE};

    for (int i = 0; i < COUNT_OF(policies); i++)
        if (is_met(search,
                   &(struct expectation){.key = key, .memory = policies[i]}))
            buf_printf(search->out, "%s = %s\n", key->name,
                       memory_policy_names[policies[i]]);
}

void baseline_format(struct buf *out, const struct job *job,
                     const struct policy *judged_by)
{
    struct search search = {job, trial_layouts(job), out};
    struct policy settings = *judged_by;

    buf_puts(out,
             "# A bindcheck policy that this layout meets. Delete the lines "
             "that may vary.\n");
    /* Exact masks are left out: they would tie the policy to one numbering. */
    for (const struct key *key = keys; key < keys + key_count; key++)
        if (key->type == VALUE_COUNT)
            add_count(&search, key);
        else if (key->type == VALUE_LEVEL)
            add_level(&search, key);
        else if (key->type == VALUE_MEMORY)
            add_memory(&search, key);
    settings.nexpectations = 0;
    policy_format(out, &settings);
    node_groups_free(&search.layouts);
}
