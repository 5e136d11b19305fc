/* The keys on where ranks and workers are. */
#include "config.h"

#include "judge/keys.h"

#include "judge/trial.h"

static enum level level_of(const struct inquiry *inquiry)
{
    return inquiry->expectation->level;
}

/* How many objects of the level the allocation has. */
static int count_available(const struct inquiry *inquiry)
{
    return topo_count(inquiry->node->topo, level_of(inquiry),
                      inquiry->node->allocation->bits);
}

/* The one object that holds all of 'cpus', or -1. */
static int enclosing(const struct inquiry *inquiry, const struct mask *cpus)
{
    const struct topo *topo = inquiry->node->topo;
    enum level level = level_of(inquiry);
    int object = topo_object_of(topo, level, hwloc_bitmap_first(cpus->bits));

    return object >= 0 && hwloc_bitmap_isincluded(
                              cpus->bits, topo_cpus_of(topo, level, object))
               ? object
               : -1;
}

static void add_whereabouts(struct buf *found, const struct inquiry *inquiry,
                            const struct mask *cpus)
{
    const struct topo *topo = inquiry->node->topo;
    enum level level =
        level_of(inquiry) == LEVEL_OTHER ? LEVEL_CORE : level_of(inquiry);

    if (!found)
        return;
    trial_add_cpus(found, cpus->bits);
    if (level == LEVEL_HWTHREAD)
        return;
    buf_puts(found, ", in ");
    trial_add_objects(found, topo, level, cpus->bits);
    if (topo_count(topo, level, cpus->bits) > 0 &&
        !topo_covers(topo, level, cpus->bits))
        buf_puts(found, " and partly in none");
}

void test_within(struct inquiry *inquiry)
{
    inquiry->could_fail = count_available(inquiry) > 1;
    for (int i = 0; i < inquiry->nranks; i++)
        if (enclosing(inquiry, inquiry->ranks[i]->cpus) < 0)
            add_whereabouts(inquiry_fail(inquiry, i), inquiry,
                            inquiry->ranks[i]->cpus);
}

static void test_unbound(struct inquiry *inquiry)
{
    hwloc_bitmap_t usable = node_usable_cpus(inquiry->node);

    inquiry->could_fail = hwloc_bitmap_weight(usable) > 1;
    for (int i = 0; i < inquiry->nranks; i++) {
        const struct mask *cpus = inquiry->ranks[i]->cpus;
        struct buf *found = hwloc_bitmap_isincluded(usable, cpus->bits)
                                ? NULL
                                : inquiry_fail(inquiry, i);

        if (found) {
            trial_add_cpus(found, cpus->bits);
            buf_printf(found, " of %s", inquiry->node->allocation->list);
        }
    }
    hwloc_bitmap_free(usable);
}

static bool holds_whole(const struct inquiry *inquiry, const struct mask *cpus,
                        int object)
{
    hwloc_bitmap_t allowed = bitmap_and(
        inquiry->node->allocation->bits,
        topo_cpus_of(inquiry->node->topo, level_of(inquiry), object));
    bool whole = hwloc_bitmap_isincluded(allowed, cpus->bits);

    hwloc_bitmap_free(allowed);
    return whole;
}

void test_bind(struct inquiry *inquiry)
{
    if (level_of(inquiry) == LEVEL_OTHER) {
        test_unbound(inquiry);
        return;
    }
    inquiry->could_fail = count_available(inquiry) > 1;
    for (int i = 0; i < inquiry->nranks; i++) {
        const struct mask *cpus = inquiry->ranks[i]->cpus;
        int object = enclosing(inquiry, cpus);
        struct buf *found = object >= 0 && holds_whole(inquiry, cpus, object)
                                ? NULL
                                : inquiry_fail(inquiry, i);

        if (object < 0 || !found) {
            add_whereabouts(found, inquiry, cpus);
            continue;
        }
        trial_add_cpus(found, cpus->bits);
        buf_printf(found, ", only part of one %s (within=%s allows that)",
                   level_noun(level_of(inquiry)),
                   level_keywords[level_of(inquiry)]);
    }
}

void test_thread_bind(struct inquiry *inquiry)
{
    inquiry->could_fail = count_available(inquiry) > 1;
    for (int i = 0; i < inquiry->nranks; i++)
        for (int t = 0; t < inquiry->ranks[i]->nthreads; t++) {
            const struct thread *thread = &inquiry->ranks[i]->threads[t];
            struct buf *found = thread_works_in_mask(thread) &&
                                        enclosing(inquiry, thread->cpus) < 0
                                    ? inquiry_fail(inquiry, i)
                                    : NULL;

            if (found)
                buf_puts(found, "a worker on ");
            add_whereabouts(found, inquiry, thread->cpus);
        }
}

static void tally_mask(struct overlap *tally, const struct inquiry *inquiry,
                       const struct mask *cpus)
{
    hwloc_bitmap_t objects =
        topo_widen(inquiry->node->topo, level_of(inquiry), cpus->bits);

    overlap_add(tally, objects);
    hwloc_bitmap_free(objects);
}

/* The CPUs of the objects that one mask touches, and that several do. */
static struct overlap tally_masks(const struct inquiry *inquiry,
                                  bool of_workers)
{
    struct overlap tally = overlap_create();

    for (int i = 0; i < inquiry->nranks; i++) {
        const struct rank *rank = inquiry->ranks[i];

        if (!of_workers)
            tally_mask(&tally, inquiry, rank->cpus);
        for (int t = 0; t < rank->nthreads && of_workers; t++)
            if (thread_works_in_mask(&rank->threads[t]))
                tally_mask(&tally, inquiry, rank->threads[t].cpus);
    }
    return tally;
}

static void test_sharing(struct inquiry *inquiry, bool of_workers)
{
    struct overlap tally = tally_masks(inquiry, of_workers);

    inquiry->could_fail = tally.sets > 1;
    for (int i = 0; i < inquiry->nranks; i++) {
        const struct rank *rank = inquiry->ranks[i];
        hwloc_bitmap_t cpus =
            of_workers ? rank_worker_cpus(rank) : xbitmap(rank->cpus->bits);

        if (hwloc_bitmap_intersects(cpus, tally.twice))
            inquiry_fail(inquiry, i);
        hwloc_bitmap_free(cpus);
    }
    trial_add_objects(&inquiry->found, inquiry->node->topo, level_of(inquiry),
                      tally.twice);
    buf_puts(&inquiry->found, " shared");
    overlap_free(&tally);
}

void test_exclusive(struct inquiry *inquiry)
{
    test_sharing(inquiry, false);
}

void test_thread_exclusive(struct inquiry *inquiry)
{
    test_sharing(inquiry, true);
}

void test_cover(struct inquiry *inquiry)
{
    struct overlap tally = tally_masks(inquiry, true);
    hwloc_bitmap_t bare =
        bitmap_without(inquiry->node->allocation->bits, tally.once);

    inquiry->could_fail = count_available(inquiry) > 1;
    if (topo_count(inquiry->node->topo, level_of(inquiry), bare) > 0) {
        trial_add_objects(inquiry_fail_all(inquiry), inquiry->node->topo,
                          level_of(inquiry), bare);
        buf_puts(&inquiry->found, " without a worker");
    }
    hwloc_bitmap_free(bare);
    overlap_free(&tally);
}

/* Ranks may share a mask that they fit, but unbound ones have no order. */
static void test_compact(struct inquiry *inquiry)
{
    const struct topo *topo = inquiry->node->topo;
    int available =
        topo_count(topo, LEVEL_CORE, inquiry->node->allocation->bits);
    int reached = 0, sharers = 0;

    inquiry->could_fail = inquiry->nranks > 1 && available > 1;
    for (int i = 0; i < inquiry->nranks; i++) {
        const struct mask *cpus = inquiry->ranks[i]->cpus;
        hwloc_bitmap_t cores = topo_touched(topo, LEVEL_CORE, cpus->bits);
        sharers =
            i > 0 && cpus == inquiry->ranks[i - 1]->cpus ? sharers + 1 : 1;
        bool repeats = sharers > 1;
        bool unbound =
            inquiry->could_fail && hwloc_bitmap_weight(cores) == available;
        struct buf *found =
            unbound || sharers > cpus->count ||
                    (!repeats && hwloc_bitmap_first(cores) < reached)
                ? inquiry_fail(inquiry, i)
                : NULL;

        add_whereabouts(found, inquiry, cpus);
        if (found && !unbound)
            buf_printf(found, ", after a rank on core %d", reached);
        reached = hwloc_bitmap_last(cores);
        hwloc_bitmap_free(cores);
    }
}

void test_map(struct inquiry *inquiry)
{
    const struct topo *topo = inquiry->node->topo;
    enum level level = level_of(inquiry);

    if (level == LEVEL_OTHER) {
        test_compact(inquiry);
        return;
    }

    hwloc_bitmap_t objects =
        topo_touched(topo, level, inquiry->node->allocation->bits);

    inquiry->could_fail = hwloc_bitmap_weight(objects) > 1;
    for (int i = 0, due = -1; i < inquiry->nranks; i++) {
        due = hwloc_bitmap_next(objects, due);
        due = due < 0 ? hwloc_bitmap_first(objects) : due;

        struct buf *found = enclosing(inquiry, inquiry->ranks[i]->cpus) != due
                                ? inquiry_fail(inquiry, i)
                                : NULL;

        add_whereabouts(found, inquiry, inquiry->ranks[i]->cpus);
        if (found)
            buf_printf(found, ", where %s %d was due", level_noun(level),
                       topo_label(topo, level, due));
    }
    hwloc_bitmap_free(objects);
}

void test_cpus(struct inquiry *inquiry)
{
    const struct masklist *wanted = &inquiry->expectation->masks;

    if (wanted->count != inquiry->nranks) {
        text_add_count(inquiry_fail_all(inquiry), inquiry->nranks, "rank");
        buf_printf(&inquiry->found, " on the node, not %d", wanted->count);
        return;
    }
    for (int i = 0; i < inquiry->nranks; i++) {
        hwloc_const_bitmap_t cpus = inquiry->ranks[i]->cpus->bits;
        struct buf *found = hwloc_bitmap_isequal(cpus, wanted->masks[i]->bits)
                                ? NULL
                                : inquiry_fail(inquiry, i);

        if (found) {
            trial_add_cpus(found, cpus);
            buf_printf(found, " in place of %s", wanted->masks[i]->list);
        }
    }
}

/* Launchers make memory local by naming the local nodes. */
static bool names_local_nodes(const struct topo *topo, const struct rank *rank)
{
    const struct setup *setup = rank->setup;
    hwloc_bitmap_t local = topo_local_nodes(topo, rank->cpus->bits);
    bool is_local = setup->memory_nodes &&
                    setup->memory_policy != MEMORY_INTERLEAVE &&
                    hwloc_bitmap_isincluded(setup->memory_nodes->bits, local);

    hwloc_bitmap_free(local);
    return is_local;
}

void test_memory(struct inquiry *inquiry)
{
    enum memory_policy wanted = inquiry->expectation->memory;

    for (int i = 0; i < inquiry->nranks; i++) {
        const struct setup *setup = inquiry->ranks[i]->setup;
        bool holds =
            setup->memory_policy == wanted ||
            (wanted == MEMORY_LOCAL &&
             names_local_nodes(inquiry->node->topo, inquiry->ranks[i]));
        struct buf *found = holds ? NULL : inquiry_fail(inquiry, i);

        if (found)
            setup_add_memory(found, setup);
    }
}
