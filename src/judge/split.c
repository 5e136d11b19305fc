/* Rules on ranks that straddle NUMA domains, packages or caches. */
#include "config.h"

#include "judge/fix.h"

#include <stdlib.h>

/* The objects of a level, clipped to the allocation. */
struct boundaries {
    const struct topo *topo;
    enum level level;
    int *cores;   /* of each object */
    int *largest; /* the same numbers, in falling order */
};

static int falling(const void *a, const void *b)
{
    return *(const int *)b - *(const int *)a;
}

static int cores_within(const struct topo *topo, enum level level, int object,
                        hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t inside = bitmap_and(cpus, topo_cpus_of(topo, level, object));
    int cores = topo_count(topo, LEVEL_CORE, inside);

    hwloc_bitmap_free(inside);
    return cores;
}

static struct boundaries boundaries_of(const struct trial *trial,
                                       enum level level)
{
    size_t count = (size_t)trial->topo->levels[level].count;
    struct boundaries bounds = {trial->topo, level, xcalloc(count, sizeof(int)),
                                xcalloc(count, sizeof(int))};

    for (size_t i = 0; i < count; i++)
        bounds.cores[i] = bounds.largest[i] =
            cores_within(trial->topo, level, (int)i, trial->usable);
    qsort(bounds.largest, count, sizeof(int), falling);
    return bounds;
}

/* If 'cpus' are split, how few objects would do; otherwise 0. */
static int fewer_would_do(const struct boundaries *bounds,
                          hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t objects = topo_touched(bounds->topo, bounds->level, cpus);
    int touched = hwloc_bitmap_weight(objects), cores = 0, needed = 0;
    bool whole = true;

    if (touched > 1)
        FOR_EACH_BIT (object, objects) {
            int held = cores_within(bounds->topo, bounds->level, object, cpus);

            whole &= held >= bounds->cores[object];
            cores += held;
        }
    hwloc_bitmap_free(objects);
    while (cores > 0 && needed < touched)
        cores -= bounds->largest[needed++];
    return !whole && needed < touched ? needed : 0;
}

/* The size of each distinct mask: in cores, or in CPUs where ranks share
 * cores. Ranks that float over everything hold no place of their own. */
static int list_sizes(const struct trial *trial, enum level unit, int **sizes)
{
    struct dict seen = {0};
    int count = 0;

    for (int i = 0; i < trial->node->nranks; i++) {
        const struct mask *cpus = trial->node->ranks[i]->cpus;
        int size = topo_count(trial->topo, unit, cpus->bits);

        if (size > 0 && !trial_is_everything(trial, cpus) &&
            dict_put(&seen, &cpus, sizeof(const void *))->number == count)
            APPEND(*sizes, count, size);
    }
    dict_free(&seen);
    return count;
}

static int count_split_masks(const struct trial *trial)
{
    struct dict seen = {0};

    FOR_EACH_BIT (local, trial->picked)
        dict_put(&seen, &trial->node->ranks[local]->cpus, sizeof(const void *));

    int count = seen.count;

    dict_free(&seen);
    return count;
}

/* How many masks of these sizes the planner has to split, or 0 if they overlap
 * too much to be planned. */
static int count_forced_splits(const struct trial *trial,
                               const struct boundaries *bounds, enum level unit)
{
    struct plan_request request = {.topo = trial->topo,
                                   .allowed = trial->usable};
    int *sizes = NULL, splits = -1;
    int64_t total = 0;
    struct errmsg err;
    struct plan plan;

    request.nranks = list_sizes(trial, unit, &sizes);
    request.threads = sizes;
    for (int i = 0; i < request.nranks; i++)
        total += sizes[i];
    if (total <= topo_count(trial->topo, unit, trial->usable) &&
        plan_make(&plan, &request, &err) == 0) {
        splits = 0;
        for (int i = 0; i < request.nranks; i++)
            splits += fewer_would_do(bounds, plan.cpus[i]) > 0;
        plan_free(&plan);
    }
    free(sizes);
    if (splits < 0 && unit == LEVEL_CORE)
        return count_forced_splits(trial, bounds, LEVEL_HWTHREAD);
    return splits < 0 ? 0 : splits;
}

static void describe_split(struct claim *claim, const struct trial *trial,
                           const struct boundaries *bounds)
{
    hwloc_const_bitmap_t cpus = trial_first_picked(trial)->cpus->bits;

    buf_printf(&claim->text,
               "more %ss than needed: ", level_noun(bounds->level));
    trial_add_example(&claim->text, trial);
    buf_puts(&claim->text, " are ");
    text_add_count(&claim->text, topo_count(trial->topo, LEVEL_CORE, cpus),
                   "core");
    buf_puts(&claim->text, " in ");
    trial_add_objects(&claim->text, trial->topo, bounds->level, cpus);
    buf_printf(&claim->text, ", where %d would do",
               fewer_would_do(bounds, cpus));
}

/* A split that cannot be avoided is a note, or for a rule of notes, nothing. */
static void accuse_of_split(struct trial *trial,
                            const struct boundaries *bounds)
{
    struct claim claim = {.verb = "spans|span"};
    bool forced = count_split_masks(trial) <=
                      count_forced_splits(trial, bounds, LEVEL_CORE) ||
                  replan_changes_nothing(trial);

    if (forced && trial->rule->severity == SEVERITY_NOTE) {
        hwloc_bitmap_zero(trial->picked);
        return;
    }
    describe_split(&claim, trial, bounds);
    if (forced) {
        claim.severity = SEVERITY_NOTE;
        buf_puts(&claim.cause,
                 "ranks of this size do not divide the allocation");
        buf_printf(&claim.fix,
                   "choose a number of cores for each rank that "
                   "divides the %d of a %s",
                   bounds->largest[0], level_noun(bounds->level));
    } else {
        fix_relaunch(&claim.fix, trial);
        hwloc_bitmap_or(trial->split, trial->split, trial->picked);
    }
    trial_accuse(trial, &claim);
}

static void check_split(struct trial *trial, enum level level)
{
    const struct node *node = trial->node;

    if (trial->topo->levels[level].count < 2)
        return;

    struct boundaries bounds = boundaries_of(trial, level);

    for (int i = 0; i < node->nranks; i++)
        if (!bitmap_has(trial->split, i) &&
            fewer_would_do(&bounds, node->ranks[i]->cpus->bits))
            bitmap_set(trial->picked, i);
    if (trial_first_picked(trial))
        accuse_of_split(trial, &bounds);
    free(bounds.cores);
    free(bounds.largest);
}

void check_split_numa(struct trial *trial)
{
    /* A rank that is alone may want every domain's bandwidth. */
    if (trial->node->nranks < 2)
        return;
    check_split(trial, LEVEL_NUMA);
    if (!topo_levels_coincide(trial->topo, LEVEL_NUMA, LEVEL_PACKAGE))
        check_split(trial, LEVEL_PACKAGE);
}

void check_split_cache(struct trial *trial)
{
    check_split(trial, LEVEL_L3);
}
