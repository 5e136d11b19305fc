#include "config.h"

#include "cli/sketch.h"

#include "model/bitmap.h"
#include "model/limits.h"
#include "util/text.h"

#include <string.h>

int sketch_check_cpus(const struct topo *topo, const struct mask *cpus,
                      struct errmsg *err)
{
    if (hwloc_bitmap_isincluded(cpus->bits, topo->cpus->bits))
        return 0;

    hwloc_bitmap_t missing = bitmap_without(cpus->bits, topo->cpus->bits);

    errmsg_set(err, "this machine has no CPU %d%s%s%s; its CPUs are %s",
               hwloc_bitmap_first(missing), cpus->count > 1 ? " (of " : "",
               cpus->count > 1 ? cpus->list : "", cpus->count > 1 ? ")" : "",
               topo->cpus->list);
    hwloc_bitmap_free(missing);
    return -1;
}

int sketch_machine(struct machine *machine, struct pool *pool,
                   const struct options *options, const char *allowed,
                   struct errmsg *err)
{
    if (machine_load(machine, pool, options->topology, err) < 0)
        return -1;
    if (!allowed)
        return 0;
    machine->allowed = pool_parse_mask(pool, allowed, err);
    if (!machine->allowed ||
        sketch_check_cpus(&machine->topo, machine->allowed, err) < 0)
        return errmsg_prefix(err, "--allowed");
    return 0;
}

const char **sketch_split(struct pool *pool, const char *option,
                          const char *value, int nranks, struct errmsg *err)
{
    const char **items =
        arena_alloc(&pool->arena, (size_t)nranks * sizeof(*items));
    char *rest = arena_copy(&pool->arena, value, strlen(value));
    int count = 0;

    for (char *item; (item = strsep(&rest, ":")); count++)
        if (count < nranks)
            items[count] = text_trim(item);
    if (count != 1 && count != nranks) {
        errmsg_set(
            err,
            "%s has %d values for %d rank%s; give one, or one for each rank",
            option, count, nranks, text_plural(nranks));
        return NULL;
    }
    for (; count < nranks; count++)
        items[count] = items[0];
    return items;
}

int *sketch_threads(struct pool *pool, const struct options *options,
                    int nranks, struct errmsg *err)
{
    const char **items =
        sketch_split(pool, "--threads",
                     options->threads ? options->threads : "1", nranks, err);
    int *threads = arena_alloc(&pool->arena, (size_t)nranks * sizeof(*threads));
    int64_t total = 0;

    for (int i = 0; i < nranks && items; i++) {
        threads[i] = text_to_int(items[i]);
        if (threads[i] < 1 || threads[i] > MAX_THREADS) {
            errmsg_set(err, "--threads takes numbers from 1 to %d, not '%s'",
                       MAX_THREADS, items[i]);
            return NULL;
        }
        total += threads[i];
    }
    if (total <= MAX_PREVIEW_THREADS)
        return items ? threads : NULL;
    errmsg_set(err, "--threads %.40s: a node may have at most %d threads",
               options->threads, MAX_PREVIEW_THREADS);
    return NULL;
}

int sketch_nodes(const struct options *options, int nranks, struct errmsg *err)
{
    int nodes = options->nodes > 0 ? options->nodes : 1;

    if ((int64_t)nodes * nranks > MAX_RANKS)
        return errmsg_set(
            err, "%d nodes of %d ranks are more than the limit of %d ranks",
            nodes, nranks, MAX_RANKS);
    return nodes;
}
