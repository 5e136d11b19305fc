/* Rules on which cores the ranks got: how many, and of what kind. */
#include "config.h"

#include "judge/crowd.h"
#include "judge/fix.h"

#include <stdlib.h>

/* Call 'check' with the local ranks of each program on the node. */
static void for_each_program(struct trial *trial,
                             void (*check)(struct trial *,
                                           hwloc_const_bitmap_t))
{
    const struct node *node = trial->node;
    hwloc_bitmap_t *programs = NULL;
    struct dict known = {0};
    int count = 0;

    for (int i = 0; i < node->nranks; i++) {
        int at = dict_put(&known, &node->ranks[i]->setup->program, sizeof(int))
                     ->number;

        APPEND_IF_NEW(programs, count, at, xbitmap(NULL));
        bitmap_set(programs[at], i);
    }
    for (int i = 0; i < count; i++) {
        check(trial, programs[i]);
        hwloc_bitmap_free(programs[i]);
    }
    free(programs);
    dict_free(&known);
}

static void compare_cpus(struct trial *trial, hwloc_const_bitmap_t ranks)
{
    struct claim claim = {.verb = "has|have"};
    int fewest = 0, most = 0;

    FOR_EACH_BIT (local, ranks) {
        int count = trial->node->ranks[local]->cpus->count;

        fewest = count > 0 && (fewest == 0 || count < fewest) ? count : fewest;
        most = count > most ? count : most;
    }
    if (fewest == most)
        return;
    FOR_EACH_BIT (local, ranks)
        if (trial->node->ranks[local]->cpus->count == fewest)
            bitmap_set(trial->picked, local);
    text_add_count(&claim.text, fewest, "CPU");
    buf_printf(&claim.text, ", where other ranks of the program have up to %d",
               most);
    trial_accuse(trial, &claim);
}

void check_uneven_cpus(struct trial *trial)
{
    for_each_program(trial, compare_cpus);
}

void check_idle_cores(struct trial *trial)
{
    struct claim claim = {
        .subject = SUBJECT_HOSTS, .verb = "leaves|leave", .per_node = true};

    if (hwloc_bitmap_iszero(trial->idle))
        return;
    trial_add_objects(&claim.text, trial->topo, LEVEL_CORE, trial->idle);
    buf_printf(&claim.text, " of %d idle",
               topo_count(trial->topo, LEVEL_CORE, trial->usable));
    trial_accuse_nodes(trial, &claim, trial->group->nodes, trial->group->count);
}

/* A worker that may use either kind is slow only if the fast ones are full. */
static void compare_kinds(struct trial *trial, hwloc_const_bitmap_t ranks)
{
    hwloc_const_bitmap_t slow = trial->topo->efficiency_cpus->bits;
    hwloc_bitmap_t fast = bitmap_without(trial->topo->cpus->bits, slow);
    struct claim claim = {.verb = "runs|run", .per_node = true};
    struct crowd crowd = {0};
    bool any_fast = false;

    FOR_EACH_WORKER (trial->node, local, worker)
        if (bitmap_has(ranks, local) &&
            !trial_is_everything(trial, worker->cpus)) {
            crowd_add(&crowd, worker->cpus, 1);
            any_fast |= hwloc_bitmap_intersects(worker->cpus->bits, fast);
        }
    crowd_match(&crowd, trial->topo, LEVEL_CORE, fast);
    FOR_EACH_WORKER (trial->node, local, worker)
        if (any_fast && bitmap_has(ranks, local) &&
            crowd_is_short(&crowd, worker->cpus) &&
            hwloc_bitmap_intersects(worker->cpus->bits, slow))
            bitmap_set(trial->picked, local);
    if (trial_first_picked(trial)) {
        hwloc_bitmap_and(crowd.short_cpus, crowd.short_cpus, slow);
        buf_puts(&claim.text, "on efficiency cores (");
        trial_add_cpus(&claim.text, crowd.short_cpus);
        buf_puts(&claim.text, ") while other workers have performance cores");
        fix_performance_cores(&claim.fix, trial);
        trial_accuse(trial, &claim);
    }
    crowd_free(&crowd);
    hwloc_bitmap_free(fast);
}

void check_mixed_cores(struct trial *trial)
{
    if (trial->topo->efficiency_cpus)
        for_each_program(trial, compare_kinds);
}

/* The isolated CPUs that are in the masks of several floating workers. */
static hwloc_bitmap_t find_contested(const struct node *node)
{
    struct overlap masks = overlap_create();

    FOR_EACH_WORKER (node, local, worker)
        if (worker->cpus->count > 1)
            overlap_add(&masks, worker->cpus->bits);

    hwloc_bitmap_t contested = bitmap_and(masks.twice, node->isolated->bits);

    overlap_free(&masks);
    return contested;
}

void check_isolated_cpus(struct trial *trial)
{
    struct claim claim = {.verb = "lets|let", .per_node = true};
    int workers = 0;

    if (!trial->node->isolated)
        return;

    hwloc_bitmap_t contested = find_contested(trial->node);

    FOR_EACH_WORKER (trial->node, local, worker)
        if (worker->cpus->count > 1 &&
            hwloc_bitmap_intersects(worker->cpus->bits, contested)) {
            bitmap_set(trial->picked, local);
            workers++;
        }
    if (workers > 0) {
        buf_printf(&claim.text, "%d threads float over isolated ", workers);
        trial_add_cpus(&claim.text, contested);
        buf_puts(&claim.text, ", where the kernel does not spread them");
        fix_relaunch(&claim.fix, trial);
        trial_accuse(trial, &claim);
    }
    hwloc_bitmap_free(contested);
}
