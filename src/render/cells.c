#include "config.h"

#include "render/cells.h"

#include "model/bitmap.h"
#include "util/text.h"

#include <stdlib.h>

enum { LONGEST_PLAIN_LIST = 24, LONGEST_LIST = 44, NAMES_SHOWN = 5 };

/* How many single numbers from 'start' on are evenly spaced. */
static int stride_length(const struct ranges *set, int start)
{
    const struct range *items = set->items + start;
    int length = 0;

    while (start + length < set->count &&
           items[length].first == items[length].last &&
           (length < 2 || items[length].first - items[length - 1].first ==
                              items[1].first - items[0].first))
        length++;
    return length;
}

/* Add the range at 'start', or the stride that begins there. Returns how many
 * ranges that covers. */
static int add_term(struct buf *out, const struct ranges *set, int start)
{
    struct range *first = &set->items[start];
    int length = stride_length(set, start);

    if (length <= 2) {
        ranges_format(out, &(struct ranges){first, 1}, 0);
        return 1;
    }
    buf_printf(out, "%d-%d:%d", first->first, first[length - 1].first,
               first[1].first - first->first);
    return length;
}

static void add_within(struct buf *out, const struct ranges *set,
                       size_t longest)
{
    size_t start = out->length;

    ranges_format(out, set, LONGEST_PLAIN_LIST);
    if (out->length - start <= LONGEST_PLAIN_LIST)
        return;
    out->length = start;
    for (int i = add_term(out, set, 0); i < set->count;) {
        size_t end = out->length;

        buf_putc(out, ',');
        i += add_term(out, set, i);
        if (out->length - start > longest) {
            out->length = end;
            buf_puts(out, ",...");
            return;
        }
    }
}

void cell_add_abridged(struct buf *out, const struct ranges *set)
{
    add_within(out, set, LONGEST_LIST);
}

void cell_add_brief(struct buf *out, const struct ranges *set)
{
    add_within(out, set, LONGEST_PLAIN_LIST);
}

void cell_add_ranks(struct buf *out, const struct ranges *ranks)
{
    buf_printf(out, "rank%s ", text_plural(ranges_size(ranks)));
    cell_add_abridged(out, ranks);
}

static const char *spell_level(struct places *places, const struct topo *topo,
                               enum level level, const struct mask *cpus)
{
    hwloc_bitmap_t numbers = topo_labels(topo, level, cpus->bits);
    struct ranges set = bitmap_ranges(numbers);
    struct buf text = {0};

    if (places->abridged)
        cell_add_abridged(&text, &set);
    else
        ranges_format(&text, &set, 0);

    const char *list = arena_copy(&places->arena, text.data, text.length);

    buf_free(&text);
    ranges_free(&set);
    hwloc_bitmap_free(numbers);
    return list;
}

const struct place *places_get(struct places *places, const struct topo *topo,
                               const struct mask *cpus)
{
    const void *key[] = {topo, cpus};
    struct dict_entry *entry = dict_put(&places->known, key, sizeof(key));

    if (!entry->value) {
        struct place *place = arena_alloc(&places->arena, sizeof(*place));

        for (enum level level = 0; level < LEVEL_COUNT; level++)
            place->lists[level] =
                cpus ? spell_level(places, topo, level, cpus) : "";
        entry->value = place;
    }
    return entry->value;
}

void places_free(struct places *places)
{
    dict_free(&places->known);
    arena_free(&places->arena);
}

struct name_count {
    const struct thread *first;
    int count;
};

/* Workers come first. Returns how many threads had no room. */
static int count_names(const struct rank *rank, struct name_count *names,
                       int *used)
{
    int unnamed = 0;

    for (int role = ROLE_WORKER; role >= ROLE_HELPER; role--)
        for (int t = 0; t < rank->nthreads; t++) {
            const struct thread *thread = &rank->threads[t];
            int i = 0;

            if ((int)thread->role != role)
                continue;
            while (i < *used && (names[i].first->name != thread->name ||
                                 names[i].first->role != thread->role))
                i++;
            if (i == *used && i < NAMES_SHOWN)
                names[(*used)++] = (struct name_count){thread, 0};
            if (i < NAMES_SHOWN)
                names[i].count++;
            else
                unnamed++;
        }
    return unnamed;
}

void cell_add_threads(struct buf *out, const struct rank *rank)
{
    struct name_count names[NAMES_SHOWN];
    int used = 0, unnamed = count_names(rank, names, &used);

    for (int i = 0; i < used; i++) {
        bool helper = names[i].first->role == ROLE_HELPER;

        buf_puts(out, i ? ", " : "");
        buf_puts(out, helper ? "(" : "");
        buf_puts(out, names[i].first->name);
        if (names[i].count > 1) {
            buf_puts(out, " x");
            buf_int(out, names[i].count);
        }
        buf_puts(out, helper ? ")" : "");
    }
    if (unnamed > 0)
        buf_printf(out, " and %d more", unnamed);
}

static void add_devices(struct buf *out, const struct device *devices,
                        const struct mask *set, const struct mask *starred)
{
    FOR_EACH_BIT (i, set->bits) {
        buf_puts(out, i == hwloc_bitmap_first(set->bits) ? "" : ",");
        buf_puts(out, devices[i].name);
        buf_puts(out, starred && bitmap_has(starred->bits, i) ? "*" : "");
    }
    buf_puts(out, set->count == 0 ? "none" : "");
}

const struct mask *setup_own_gpus(const struct setup *setup,
                                  const struct topo *topo)
{
    const struct mask *gpus = setup_gpus(setup);
    bool own = gpus && (gpus->count < topo->ngpus || gpus->count == 1 ||
                        gpus == setup->used_gpus);

    return own ? gpus : NULL;
}

void cell_add_gpus(struct buf *out, const struct topo *topo,
                   const struct setup *setup)
{
    const struct mask *gpus = setup_own_gpus(setup, topo);

    if (gpus)
        add_devices(out, topo->gpus, gpus, setup->used_gpus);
    else if (topo->ngpus > 0)
        buf_puts(out, setup->gpu_doubt ? "?" : "all");
}

void cell_add_nics(struct buf *out, const struct topo *topo,
                   const struct setup *setup)
{
    if (setup->nics)
        add_devices(out, topo->nics, setup->nics, NULL);
    else if (topo->nnics > 0)
        buf_puts(out, "all");
}

bool rank_has_pinned_workers(const struct rank *rank)
{
    for (int i = 0; i < rank->nthreads; i++)
        if (rank->threads[i].role == ROLE_WORKER &&
            rank->threads[i].cpus != rank->cpus)
            return true;
    return false;
}
