#include "config.h"

#include "render/fold.h"

#include "model/bitmap.h"
#include "render/cells.h"

#include <stdlib.h>

enum { MOST_RANGES_UNCOUNTED = 4 };

static void add_machine_key(struct buf *key, const struct node *node,
                            const void *context)
{
    (void)context;
    KEY_ADD(key, node->topo);
    KEY_ADD(key, node->allocation);
    KEY_ADD(key, node->isolated);
}

/* What the formats show of a rank, apart from its masks. Helpers come and go,
 * and must not make a node look odd. */
static void add_rank_key(struct buf *key, const struct verdict *verdict,
                         const struct rank *rank)
{
    const struct setup *setup = rank->setup;
    const uintptr_t traits[] = {
        rank_alarm(verdict, rank),    (uintptr_t)rank->nworkers,
        setup->memory_policy,         (uintptr_t)setup->memory_nodes,
        (uintptr_t)setup_gpus(setup), (uintptr_t)setup->nics,
        (uintptr_t)setup->program};

    buf_add(key, traits, sizeof(traits));
}

static void add_node_key(struct buf *key, const struct node *node,
                         const void *context)
{
    const struct strains *strains = context;
    bool intruded = false;

    add_machine_key(key, node, NULL);
    for (int i = 0; i < node->nranks; i++) {
        const struct rank *rank = node->ranks[i];

        add_rank_key(key, strains->verdict, rank);
        KEY_ADD(key, rank->cpus);
        KEY_ADD(key, strains->of_ranks[rank - strains->verdict->job->ranks]);
        for (int t = 0; t < rank->nthreads; t++)
            if (rank->threads[t].role == ROLE_WORKER)
                KEY_ADD(key, rank->threads[t].cpus);
        intruded |= strains_name(strains, rank, STRAIN_FOREIGN_LOAD);
    }
    for (int i = 0; i < node->nforeign && intruded; i++)
        KEY_ADD(key, node->foreign[i].cpus);
}

struct node_groups fold_nodes(const struct strains *strains)
{
    return node_groups_make(strains->verdict->job, add_node_key, strains);
}

struct node_groups fold_machines(const struct job *job)
{
    return node_groups_make(job, add_machine_key, NULL);
}

/* A list that is cut says little without a count. */
static void add_some_cpus(struct buf *out, const struct mask *cpus)
{
    struct ranges set = bitmap_ranges(cpus->bits);

    if (set.count > MOST_RANGES_UNCOUNTED) {
        buf_printf(out, "%d CPUs (", cpus->count);
        cell_add_brief(out, &set);
        buf_putc(out, ')');
    } else
        buf_puts(out, cpus->list);
    ranges_free(&set);
}

void fold_add_machine(struct buf *out, const struct node *node)
{
    topo_describe(out, node->topo);
    if (node->allocation->count < node->topo->cpus->count) {
        buf_puts(out, "; the job may use ");
        add_some_cpus(out, node->allocation);
    }
    if (node->isolated && node->isolated->count > 0) {
        buf_puts(out, "; isolated: ");
        add_some_cpus(out, node->isolated);
    }
}

enum severity rank_alarm(const struct verdict *verdict, const struct rank *rank)
{
    return verdict_flags(verdict, rank)
               ? (enum severity)verdict->worst[rank - verdict->job->ranks]
               : SEVERITY_NONE;
}

enum severity node_alarm(const struct verdict *verdict, const struct node *node)
{
    enum severity worst = SEVERITY_NONE;

    for (int i = 0; i < node->nranks; i++)
        if (rank_alarm(verdict, node->ranks[i]) > worst)
            worst = rank_alarm(verdict, node->ranks[i]);
    return worst;
}

void rank_set_add(struct rank_set *set, const struct rank *rank)
{
    if (set->count++ == 0) {
        set->first = rank;
        set->cpus = xbitmap(NULL);
    }
    ranges_add(&set->ids, rank->id, rank->id);
    hwloc_bitmap_or(set->cpus, set->cpus, rank->cpus->bits);
}

void rank_set_free(struct rank_set *set)
{
    ranges_free(&set->ids);
    hwloc_bitmap_free(set->cpus);
}

static void add_set_key(struct buf *key, const struct verdict *verdict,
                        const struct node *node, const struct rank *rank)
{
    add_rank_key(key, verdict, rank);
    KEY_ADD(key, rank->host);
    KEY_ADD(key, rank->cpus->count);
    KEY_ADD(key, rank_has_pinned_workers(rank));
    for (enum level level = LEVEL_NUMA; level <= LEVEL_PACKAGE; level++) {
        hwloc_bitmap_t objects =
            topo_touched(node->topo, level, rank->cpus->bits);

        bitmap_format(key, objects, 0);
        buf_putc(key, ' ');
        hwloc_bitmap_free(objects);
    }
}

struct rank_sets fold_ranks(const struct verdict *verdict,
                            const struct node *node, bool merge)
{
    struct rank_sets sets = {0};
    struct dict known = {0};
    struct buf key = {0};

    for (int i = 0; i < node->nranks; i++) {
        const struct rank *rank = node->ranks[i];
        int at = i;

        if (merge) {
            key.length = 0;
            add_set_key(&key, verdict, node, rank);
            at = dict_put(&known, key.data, key.length)->number;
        }
        APPEND_IF_NEW(sets.items, sets.count, at, (struct rank_set){0});
        rank_set_add(&sets.items[at], rank);
    }
    dict_free(&known);
    buf_free(&key);
    return sets;
}

void rank_sets_free(struct rank_sets *sets)
{
    for (int i = 0; i < sets->count; i++)
        rank_set_free(&sets->items[i]);
    free(sets->items);
    *sets = (struct rank_sets){0};
}
