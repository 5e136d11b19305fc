/* The rule on how ranks are spread over packages and NUMA domains. */
#include "config.h"

#include "judge/fix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Sums of thirds and the like must not tip a comparison. */
#define SLACK 1e-6

/* A rank that spans several objects counts in each, by its cores there. */
struct holding {
    double ranks, workers;
    double share; /* of the ranks, that the object should hold */
    int cores;
};

static bool some_rank_has_kind(const struct node *node, const char *kind)
{
    for (int i = 0; i < node->nranks; i++) {
        const struct mask *gpus = setup_gpus(node->ranks[i]->setup);

        if (gpus)
            FOR_EACH_BIT (gpu, gpus->bits)
                if (strcmp(node->topo->gpus[gpu].kind, kind) == 0)
                    return true;
    }
    return false;
}

/* The GPUs that ranks could be given in place of theirs; the caller frees
 * it. */
static hwloc_bitmap_t comparable_gpus(const struct node *node)
{
    hwloc_bitmap_t gpus = node_usable_gpus(node);

    FOR_EACH_BIT (gpu, gpus)
        if (!some_rank_has_kind(node, node->topo->gpus[gpu].kind))
            hwloc_bitmap_clr(gpus, (unsigned)gpu);
    return gpus;
}

static void add_holdings(struct holding *holdings, const struct topo *topo,
                         enum level level, const struct rank *rank)
{
    hwloc_bitmap_t cores = topo_touched(topo, LEVEL_CORE, rank->cpus->bits);
    double count = hwloc_bitmap_weight(cores);

    FOR_EACH_BIT (core, cores) {
        int cpu = hwloc_bitmap_first(topo_cpus_of(topo, LEVEL_CORE, core));
        int object = topo_object_of(topo, level, cpu);

        if (object >= 0) {
            holdings[object].ranks += 1 / count;
            holdings[object].workers += rank->nworkers / count;
        }
    }
    hwloc_bitmap_free(cores);
}

/* If ranks are given GPUs, only objects with one deserve any. */
static void set_shares(struct holding *holdings, const struct trial *trial,
                       enum level level, bool by_gpus)
{
    const struct topo *topo = trial->topo;
    hwloc_bitmap_t gpus = comparable_gpus(trial->node);
    double weight = 0, ranks = 0;

    for (int i = 0; i < topo->levels[level].count; i++) {
        hwloc_bitmap_t cpus =
            bitmap_and(trial->usable, topo_cpus_of(topo, level, i));
        int beside = 0;

        FOR_EACH_BIT (gpu, gpus)
            beside += hwloc_bitmap_intersects(topo->gpus[gpu].cpus->bits, cpus);
        holdings[i].share = holdings[i].cores =
            topo_count(topo, LEVEL_CORE, cpus);
        if (!hwloc_bitmap_iszero(gpus) && (by_gpus || beside == 0))
            holdings[i].share = beside;
        weight += holdings[i].share;
        ranks += holdings[i].share > 0 ? holdings[i].ranks : 0;
        hwloc_bitmap_free(cpus);
    }
    for (int i = 0; i < topo->levels[level].count && weight > 0; i++)
        holdings[i].share *= ranks / weight;
    hwloc_bitmap_free(gpus);
}

/* The tail of a rank that lives next door is not one rank too many. */
static bool is_crowded(const struct holding *holding)
{
    return holding->share > 0 &&
           round(holding->ranks + SLACK) > ceil(holding->share - SLACK);
}

/* One that a few large ranks fill could take no more. */
static bool is_starved(const struct holding *holding)
{
    return holding->ranks < holding->share / 2 - SLACK &&
           holding->workers < holding->cores - SLACK;
}

static int find_first(const struct holding *holdings, int count,
                      bool (*test)(const struct holding *))
{
    for (int i = 0; i < count; i++)
        if (test(&holdings[i]))
            return i;
    return -1;
}

static void add_holding(struct buf *out, const struct topo *topo,
                        enum level level, const struct holding *holdings,
                        int object)
{
    buf_printf(out, "%s %d has %.4g (its share is %.4g)", level_noun(level),
               topo_label(topo, level, object),
               round(100 * holdings[object].ranks) / 100,
               round(100 * holdings[object].share) / 100);
}

static void accuse_of_imbalance(struct trial *trial, enum level level,
                                const struct holding *holdings)
{
    const struct topo *topo = trial->topo;
    int count = topo->levels[level].count;
    struct claim claim = {.verb = "crowds|crowd"};

    for (int object = 0; object < count; object++)
        for (int i = 0;
             is_crowded(&holdings[object]) && i < trial->node->nranks; i++)
            if (hwloc_bitmap_intersects(trial->node->ranks[i]->cpus->bits,
                                        topo_cpus_of(topo, level, object)))
                bitmap_set(trial->picked, i);
    buf_printf(&claim.text, "part of the node: of its %d ranks, ",
               trial->node->nranks);
    add_holding(&claim.text, topo, level, holdings,
                find_first(holdings, count, is_crowded));
    buf_puts(&claim.text, " and ");
    add_holding(&claim.text, topo, level, holdings,
                find_first(holdings, count, is_starved));
    if (replan_changes_nothing(trial))
        claim.severity = SEVERITY_NOTE;
    else
        fix_relaunch(&claim.fix, trial);
    trial_accuse(trial, &claim);
}

/* Ranks may follow the cores or the GPUs; it is a fault to follow neither. */
static bool check_level(struct trial *trial, enum level level)
{
    int count = trial->topo->levels[level].count;
    bool uneven = true;

    if (count < 2)
        return false;

    struct holding *holdings = xcalloc((size_t)count, sizeof(*holdings));

    for (int i = 0; i < trial->node->nranks; i++)
        add_holdings(holdings, trial->topo, level, trial->node->ranks[i]);
    for (int by_gpus = 1; by_gpus >= 0 && uneven; by_gpus--) {
        set_shares(holdings, trial, level, by_gpus);
        uneven = find_first(holdings, count, is_crowded) >= 0 &&
                 find_first(holdings, count, is_starved) >= 0;
    }
    if (uneven)
        accuse_of_imbalance(trial, level, holdings);
    free(holdings);
    return uneven;
}

void check_imbalance(struct trial *trial)
{
    /* Ranks may be crowding beside GPUs that we cannot tell. */
    for (int i = 0; i < trial->node->nranks; i++)
        if (trial->node->ranks[i]->setup->gpu_doubt &&
            !setup_gpus(trial->node->ranks[i]->setup))
            return;
    if (!check_level(trial, LEVEL_PACKAGE))
        check_level(trial, LEVEL_NUMA);
}
