#include "config.h"

#include "judge/trial.h"

enum { RANGES_QUOTED = 8 };

/* One thread too many makes a CPU's worth of waiting. */
bool node_had_cpus_to_spare(const struct node *node)
{
    double waiting = 0;

    FOR_EACH_WORKER (node, local, worker) {
        const struct sched_stats *stats = worker->stats;

        if (!stats || stats->wall_ns <= 0 || stats->wait_ns < 0)
            return false;
        waiting += (double)stats->wait_ns / (double)stats->wall_ns;
    }
    return waiting < 0.1;
}

/* All that a node rule may read of a node. Nodes that agree in it get the same
 * findings, so a large job costs little more than its distinct nodes. */
static void add_layout(struct buf *key, const struct node *node,
                       const void *context)
{
    (void)context;
    KEY_ADD(key, node->topo);
    KEY_ADD(key, node->allocation);
    KEY_ADD(key, node->isolated);
    KEY_ADD(key, node->nforeign ? node : NULL);
    KEY_ADD(key, node_had_cpus_to_spare(node));
    KEY_ADD(key, node_has_several_names(node));
    for (int i = 0; i < node->nranks; i++) {
        const struct rank *rank = node->ranks[i];

        KEY_ADD(key, rank->setup);
        KEY_ADD(key, rank->nworkers);
        for (int t = 0; t < rank->nthreads; t++)
            if (rank->threads[t].role == ROLE_WORKER)
                KEY_ADD(key, rank->threads[t].cpus);
    }
}

struct node_groups trial_layouts(const struct job *job)
{
    return node_groups_make(job, add_layout, NULL);
}

static void leave(struct trial *trial)
{
    hwloc_bitmap_t *owned[] = {&trial->usable, &trial->idle, &trial->picked,
                               &trial->oversubscribed, &trial->split};

    for (int i = 0; i < COUNT_OF(owned); i++) {
        hwloc_bitmap_free(*owned[i]);
        *owned[i] = NULL;
    }
    plan_free(&trial->plan);
    trial->planned = trial->narrows = false;
}

static hwloc_bitmap_t find_idle(const struct trial *trial)
{
    const struct node *node = trial->node;
    hwloc_bitmap_t held = xbitmap(NULL);

    FOR_EACH_WORKER (node, local, worker)
        hwloc_bitmap_or(held, held, worker->cpus->bits);
    /* A rank that was not seen to work may yet use what it was given. */
    for (int i = 0; i < node->nranks; i++)
        if (node->ranks[i]->nworkers == 0)
            hwloc_bitmap_or(held, held, node->ranks[i]->cpus->bits);

    hwloc_bitmap_t busy = topo_widen(trial->topo, LEVEL_CORE, held);
    hwloc_bitmap_t idle = bitmap_without(trial->usable, busy);

    hwloc_bitmap_and(idle, idle, trial->topo->cpus->bits);
    hwloc_bitmap_free(held);
    hwloc_bitmap_free(busy);
    return idle;
}

void trial_enter(struct trial *trial, const struct node_group *group)
{
    leave(trial);
    trial->group = group;
    trial->node = group ? group->nodes[0] : NULL;
    if (!group)
        return;
    trial->topo = trial->node->topo;
    trial->usable = node_usable_cpus(trial->node);
    trial->idle = find_idle(trial);
    trial->picked = xbitmap(NULL);
    trial->oversubscribed = xbitmap(NULL);
    trial->split = xbitmap(NULL);
}

void trial_accuse(struct trial *trial, struct claim *claim)
{
    struct ranges *ranks = docket_file(&trial->docket, trial->rule, claim);

    for (int i = 0; i < trial->group->count; i++)
        FOR_EACH_BIT (local, trial->picked) {
            int id = trial->group->nodes[i]->ranks[local]->id;

            ranges_add(ranks, id, id);
        }
    hwloc_bitmap_zero(trial->picked);
}

void trial_accuse_nodes(struct trial *trial, struct claim *claim,
                        const struct node *const *nodes, int count)
{
    struct ranges *ranks = docket_file(&trial->docket, trial->rule, claim);

    for (int i = 0; i < count; i++)
        for (int local = 0; local < nodes[i]->nranks; local++)
            ranges_add(ranks, nodes[i]->ranks[local]->id,
                       nodes[i]->ranks[local]->id);
}

const struct rank *trial_first_picked(const struct trial *trial)
{
    int local = hwloc_bitmap_first(trial->picked);

    return local < 0 ? NULL : trial->node->ranks[local];
}

int trial_count_picked(const struct trial *trial)
{
    return hwloc_bitmap_weight(trial->picked);
}

void trial_add_example(struct buf *out, const struct trial *trial)
{
    const struct mask *cpus = trial_first_picked(trial)->cpus;

    FOR_EACH_BIT (local, trial->picked)
        if (trial->node->ranks[local]->cpus != cpus) {
            buf_puts(out, "for one, ");
            break;
        }
    trial_add_cpus(out, cpus->bits);
}

bool trial_masks_are_final(const struct trial *trial)
{
    return !trial->policy->app_binds ||
           source_is_application(trial->job->info.source);
}

bool trial_sees_all_ranks(const struct trial *trial)
{
    const struct job *job = trial->job;

    return job->info.launched <= 1 && job->nranks >= job->info.size;
}

bool trial_is_everything(const struct trial *trial, const struct mask *cpus)
{
    return cpus->count > 0 &&
           hwloc_bitmap_isincluded(trial->usable, cpus->bits);
}

void trial_add_objects(struct buf *out, const struct topo *topo,
                       enum level level, hwloc_const_bitmap_t cpus)
{
    hwloc_bitmap_t numbers = topo_labels(topo, level, cpus);

    text_add_count(out, hwloc_bitmap_weight(numbers), level_noun(level));
    if (!hwloc_bitmap_iszero(numbers)) {
        buf_puts(out, " (");
        bitmap_format(out, numbers, RANGES_QUOTED);
        buf_putc(out, ')');
    }
    hwloc_bitmap_free(numbers);
}

void trial_add_cpus(struct buf *out, hwloc_const_bitmap_t cpus)
{
    buf_printf(out, "CPU%s ", text_plural(hwloc_bitmap_weight(cpus)));
    bitmap_format(out, cpus, RANGES_QUOTED);
    buf_puts(out, hwloc_bitmap_iszero(cpus) ? "unknown" : "");
}
