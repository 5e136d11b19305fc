#include "config.h"

#include "judge/crowd.h"

#include "model/bitmap.h"

#include <stdlib.h>

/* Threads with one mask are interchangeable, so they are matched as one. */
struct demand {
    const struct mask *cpus;
    int64_t threads;
    hwloc_bitmap_t places;
    bool is_short;
    /* The present search reached it through 'via', a place that it holds and
     * that demand 'from' could use. */
    int search, via, from;
};

struct matching {
    struct demand *demands;
    int *holder; /* of each place that is not vacant */
    hwloc_bitmap_t vacant;
    hwloc_bitmap_t hopeless; /* full, and no shuffle can ever free them */
    hwloc_bitmap_t seen, fresh;
    int *queue;
    int search;
};

void crowd_add(struct crowd *crowd, const struct mask *cpus, int threads)
{
    int index = dict_put(&crowd->masks, &cpus, sizeof(const void *))->number;

    APPEND_IF_NEW(crowd->demands, crowd->count, index,
                  ((struct demand){.cpus = cpus}));
    crowd->demands[index].threads += threads;
}

/* Each demand along the path moves up one place, which frees one for the
 * demand that began the search. */
static void shift(struct matching *matching, int index, int place)
{
    hwloc_bitmap_clr(matching->vacant, (unsigned)place);
    for (; index >= 0; index = matching->demands[index].from) {
        matching->holder[place] = index;
        place = matching->demands[index].via;
    }
}

static int reach(struct matching *matching, int length, int index, int via,
                 int from)
{
    struct demand *demand = &matching->demands[index];

    if (demand->search == matching->search)
        return length;
    demand->search = matching->search;
    demand->via = via;
    demand->from = from;
    matching->queue[length] = index;
    return length + 1;
}

/* Find one more place for a demand, breadth first. If there is none, whoever
 * the search reached could as well be the one to go without. */
static bool augment(struct matching *matching, int start)
{
    matching->search++;
    hwloc_bitmap_copy(matching->seen, matching->hopeless);

    int length = reach(matching, 0, start, -1, -1);

    for (int next = 0; next < length; next++) {
        int index = matching->queue[next];
        hwloc_const_bitmap_t places = matching->demands[index].places;

        hwloc_bitmap_and(matching->fresh, places, matching->vacant);
        if (!hwloc_bitmap_iszero(matching->fresh)) {
            shift(matching, index, hwloc_bitmap_first(matching->fresh));
            return true;
        }
        hwloc_bitmap_andnot(matching->fresh, places, matching->seen);
        hwloc_bitmap_or(matching->seen, matching->seen, places);
        FOR_EACH_BIT (place, matching->fresh)
            length =
                reach(matching, length, matching->holder[place], place, index);
    }
    hwloc_bitmap_copy(matching->hopeless, matching->seen);
    for (int i = 0; i < length; i++)
        matching->demands[matching->queue[i]].is_short = true;
    return false;
}

static void solve(struct demand *demands, int count)
{
    struct matching matching = {.demands = demands,
                                .vacant = xbitmap(NULL),
                                .hopeless = xbitmap(NULL),
                                .seen = xbitmap(NULL),
                                .fresh = xbitmap(NULL),
                                .queue = xcalloc((size_t)count, sizeof(int))};

    for (int i = 0; i < count; i++)
        hwloc_bitmap_or(matching.vacant, matching.vacant, demands[i].places);
    matching.holder =
        xcalloc((size_t)hwloc_bitmap_last(matching.vacant) + 1, sizeof(int));
    for (int i = 0; i < count; i++)
        for (int64_t placed = 0; placed < demands[i].threads; placed++)
            if (!augment(&matching, i))
                break;
    hwloc_bitmap_free(matching.vacant);
    hwloc_bitmap_free(matching.hopeless);
    hwloc_bitmap_free(matching.seen);
    hwloc_bitmap_free(matching.fresh);
    free(matching.holder);
    free(matching.queue);
}

static hwloc_bitmap_t places_of(const struct mask *mask,
                                const struct topo *topo, enum level level,
                                hwloc_const_bitmap_t only)
{
    hwloc_bitmap_t cpus = bitmap_and(mask->bits, only ? only : mask->bits);

    if (level == LEVEL_HWTHREAD)
        return cpus;

    hwloc_bitmap_t objects = topo_touched(topo, level, cpus);

    hwloc_bitmap_free(cpus);
    return objects;
}

bool crowd_match(struct crowd *crowd, const struct topo *topo, enum level level,
                 hwloc_const_bitmap_t only)
{
    for (int i = 0; i < crowd->count; i++)
        crowd->demands[i].places =
            places_of(crowd->demands[i].cpus, topo, level, only);
    solve(crowd->demands, crowd->count);
    crowd->short_cpus = xbitmap(NULL);
    for (int i = 0; i < crowd->count; i++)
        if (crowd->demands[i].is_short) {
            crowd->short_threads += crowd->demands[i].threads;
            hwloc_bitmap_or(crowd->short_cpus, crowd->short_cpus,
                            crowd->demands[i].cpus->bits);
        }
    return crowd->short_threads == 0;
}

bool crowd_is_short(const struct crowd *crowd, const struct mask *cpus)
{
    const struct dict_entry *entry =
        dict_get(&crowd->masks, &cpus, sizeof(const void *));

    return entry && crowd->demands[entry->number].is_short;
}

void crowd_free(struct crowd *crowd)
{
    for (int i = 0; i < crowd->count; i++)
        hwloc_bitmap_free(crowd->demands[i].places);
    free(crowd->demands);
    hwloc_bitmap_free(crowd->short_cpus);
    dict_free(&crowd->masks);
    *crowd = (struct crowd){0};
}
