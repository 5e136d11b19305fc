#include "config.h"

#include "plan/spell.h"

#include "model/bitmap.h"

#include <stdlib.h>

void spell_cpu_list(struct buf *out, const struct plan *plan, int rank)
{
    bitmap_format(out, plan->cpus[rank], 0);
}

void spell_cpu_sum(struct buf *out, const struct plan *plan, int rank)
{
    bitmap_format_sum(out, plan->cpus[rank]);
}

void spell_cpu_hex(struct buf *out, const struct plan *plan, int rank)
{
    bitmap_format_hex(out, plan->cpus[rank]);
}

void spell_threads(struct buf *out, const struct plan *plan, int rank)
{
    buf_int(out, plan->threads[rank]);
}

void spell_gpus(struct buf *out, const struct plan *plan, int rank)
{
    const char *separator = "";

    FOR_EACH_BIT (gpu, plan->gpus[rank]) {
        buf_printf(out, "%s%d", separator, plan->request.topo->gpus[gpu].index);
        separator = ",";
    }
}

void spell_each(struct buf *out, const struct plan *plan, spell_fn *spell,
                const char *separator)
{
    for (int rank = 0; rank < plan->request.nranks; rank++) {
        buf_puts(out, rank ? separator : "");
        spell(out, plan, rank);
    }
}

static int common(const int *numbers, int count)
{
    for (int i = 1; i < count; i++)
        if (numbers[i] != numbers[0])
            return 0;
    return numbers[0];
}

int plan_common_threads(const struct plan *plan)
{
    return common(plan->threads, plan->request.nranks);
}

int plan_common_size(const struct plan *plan)
{
    return common(plan->sizes, plan->request.nranks);
}

static bool holds_whole_cores(const struct plan *plan, int rank, int cores)
{
    const struct topo *topo = plan->request.topo;
    hwloc_bitmap_t whole = topo_widen(topo, LEVEL_CORE, plan->cpus[rank]);
    bool holds = hwloc_bitmap_isequal(whole, plan->cpus[rank]) &&
                 topo_count(topo, LEVEL_CORE, whole) == cores;

    hwloc_bitmap_free(whole);
    return holds;
}

/* Given more siblings than it was planned, a team would crowd the first cores.
 */
int plan_common_cores(const struct plan *plan)
{
    if (!plan->uses_smt)
        return plan_common_size(plan);

    int cores = topo_count(plan->request.topo, LEVEL_CORE, plan->cpus[0]);

    for (int rank = 0; rank < plan->request.nranks; rank++)
        if (!holds_whole_cores(plan, rank, cores))
            return 0;
    return cores;
}

bool plan_has_rank_on_each_cpu(const struct plan *plan)
{
    return plan->uses_smt &&
           plan->request.nranks == plan->request.topo->cpus->count;
}

/* Do 'count' ranks from 'first' take the first cores of 'cpus' in order, 'each'
 * apiece? */
static bool fills_in_order(const struct plan *plan, hwloc_const_bitmap_t cpus,
                           int first, int count, int each)
{
    const struct topo *topo = plan->request.topo;
    hwloc_bitmap_t cores = topo_touched(topo, LEVEL_CORE, cpus);
    int core = -1;
    bool fills = true;

    for (int rank = first; rank < first + count && fills; rank++)
        for (int i = 0; i < each && fills; i++) {
            core = hwloc_bitmap_next(cores, core);
            fills = core >= 0 &&
                    hwloc_bitmap_intersects(
                        plan->cpus[rank], topo_cpus_of(topo, LEVEL_CORE, core));
        }
    hwloc_bitmap_free(cores);
    return fills;
}

/* Launchers count NUMA nodes, which are not always our domains. */
static bool launchers_see(const struct topo *topo, enum level level)
{
    return level != LEVEL_NUMA ||
           topo->nnuma_nodes == topo->levels[LEVEL_NUMA].count;
}

bool plan_is_regular(const struct plan *plan, enum level level)
{
    const struct plan_request *request = &plan->request;
    const struct topo *topo = request->topo;
    int objects = level == LEVEL_COUNT ? 1 : topo->levels[level].count;
    int cores = plan_common_cores(plan);

    if (cores == 0 || objects == 0 || request->nranks % objects != 0 ||
        !launchers_see(topo, level) ||
        !hwloc_bitmap_isincluded(topo->cpus->bits, request->allowed))
        return false;

    int each = request->nranks / objects;

    for (int i = 0; i < objects; i++)
        if (!fills_in_order(plan,
                            level == LEVEL_COUNT ? topo->cpus->bits
                                                 : topo_cpus_of(topo, level, i),
                            i * each, each, cores))
            return false;
    return true;
}
