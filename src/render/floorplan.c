#include "config.h"

#include "render/floorplan.h"

#include "model/bitmap.h"
#include "render/cells.h"

#include <stdlib.h>

const struct cpu_state_facts cpu_states[CPU_STATE_COUNT] = {
    {"own", "", "N", "held by rank N"},
    {"shared", "", "A", "shared by several ranks (no fault in itself)"},
    {"contested", "!", "", "contested: more workers than CPUs"},
    {"intruded", "&", "", "contested by other programs"},
    {"cramped", "*", "", "workers share a core while another is idle"},
    {"spare", ".", "N", "in rank N's mask, but in no worker's"},
    {"idle", ".", "", "idle"},
    {"isolated", "~", "", "isolated"},
    {"unavailable", "x", "", "not available to the job"},
};

/* What it takes to fill the seats. */
struct survey {
    struct floorplan *plan;
    hwloc_bitmap_t *worked; /* for each of the node's ranks, by its workers */
    hwloc_bitmap_t strained[STRAIN_COUNT];
    struct dict holders;
    int lettered;
};

/* A worker whose mask is unknown may be anywhere in its rank's. */
static hwloc_bitmap_t worked_cpus(const struct rank *rank)
{
    for (int i = 0; i < rank->nthreads; i++)
        if (rank->threads[i].role == ROLE_WORKER && !rank->threads[i].cpus)
            return xbitmap(rank->cpus->bits);
    return rank_worker_cpus(rank);
}

/* As a spreadsheet names its columns, without letters that pass for digits or
 * marks, or the legend's N. */
static void add_letters(struct buf *out, int number)
{
    static const char letters[] = "ABCDEFGHJKLMPQRSTUVWYZ";
    int base = (int)sizeof(letters) - 1;

    if (number >= base)
        add_letters(out, number / base - 1);
    buf_putc(out, letters[number % base]);
}

/* Takes over 'ranks'. */
static struct holder *add_holder(struct survey *survey, struct ranges ranks,
                                 int first_local)
{
    struct holder *holder = xcalloc(1, sizeof(*holder));
    struct buf label = {0};

    *holder = (struct holder){.ranks = ranks,
                              .several = ranges_size(&ranks) > 1,
                              .hue = first_local % HUE_COUNT};
    if (holder->several)
        add_letters(&label, survey->lettered++);
    else
        buf_int(&label, ranks.items[0].first);
    snprintf(holder->label, sizeof(holder->label), "%s", buf_text(&label));
    buf_free(&label);
    APPEND(survey->plan->holders, survey->plan->nholders, holder);
    return holder;
}

static const struct holder *find_holder(struct survey *survey, int cpu,
                                        bool by_workers)
{
    const struct node *node = survey->plan->node;
    struct ranges ranks = {0};
    int first = -1;

    for (int i = 0; i < node->nranks; i++)
        if (bitmap_has(by_workers ? survey->worked[i]
                                  : node->ranks[i]->cpus->bits,
                       cpu)) {
            ranges_add(&ranks, node->ranks[i]->id, node->ranks[i]->id);
            first = first < 0 ? i : first;
        }
    if (first < 0)
        return NULL;

    struct dict_entry *known =
        dict_put(&survey->holders, ranks.items,
                 (size_t)ranks.count * sizeof(*ranks.items));

    if (known->value)
        ranges_free(&ranks);
    else
        known->value = add_holder(survey, ranks, first);
    return known->value;
}

static bool is_isolated(const struct node *node, int cpu)
{
    return node->isolated && bitmap_has(node->isolated->bits, cpu);
}

static enum cpu_state busy_state(const struct survey *survey, int cpu,
                                 const struct holder *holder)
{
    if (bitmap_has(survey->strained[STRAIN_OVERSUBSCRIBED], cpu))
        return CPU_CONTESTED;
    if (bitmap_has(survey->strained[STRAIN_FOREIGN_LOAD], cpu))
        return CPU_INTRUDED;
    if (bitmap_has(survey->strained[STRAIN_SMT_SHARING], cpu))
        return CPU_CRAMPED;
    if (is_isolated(survey->plan->node, cpu))
        return CPU_ISOLATED;
    return holder->several ? CPU_SHARED : CPU_OWN;
}

static struct seat find_seat(struct survey *survey, int cpu)
{
    const struct node *node = survey->plan->node;
    const struct holder *holder = find_holder(survey, cpu, true);

    if (holder)
        return (struct seat){busy_state(survey, cpu, holder), holder};
    holder = find_holder(survey, cpu, false);
    if (holder)
        return (struct seat){CPU_SPARE, holder};
    if (!bitmap_has(node->allocation->bits, cpu))
        return (struct seat){CPU_UNAVAILABLE};
    return (struct seat){is_isolated(node, cpu) ? CPU_ISOLATED : CPU_IDLE};
}

/* Zone by zone, so that letters ascend as the picture is read. */
static void seat_zone(struct survey *survey, const struct zone *zone)
{
    struct floorplan *plan = survey->plan;

    for (int i = 0; i < zone->nzones; i++)
        seat_zone(survey, &zone->zones[i]);
    for (int i = 0; i < zone->ncores && zone->nzones == 0; i++)
        FOR_EACH_BIT (cpu, zone->cores[i]->bits) {
            plan->seats[cpu] = find_seat(survey, cpu);
            plan->states |= 1U << plan->seats[cpu].state;
        }
}

static void fill_seats(struct floorplan *plan, const struct strains *strains)
{
    const struct node *node = plan->node;
    int end = hwloc_bitmap_last(plan->whole.cpus) + 1;
    struct survey survey = {
        .plan = plan,
        .worked = xcalloc((size_t)node->nranks, sizeof(hwloc_bitmap_t))};

    for (int i = 0; i < node->nranks; i++)
        survey.worked[i] = worked_cpus(node->ranks[i]);
    for (enum strain strain = 0; strain < STRAIN_COUNT; strain++)
        survey.strained[strain] = strains_cpus(strains, node, strain);
    plan->seats = xcalloc((size_t)end, sizeof(*plan->seats));
    seat_zone(&survey, &plan->whole);
    for (int i = 0; i < node->nranks; i++)
        hwloc_bitmap_free(survey.worked[i]);
    for (enum strain strain = 0; strain < STRAIN_COUNT; strain++)
        hwloc_bitmap_free(survey.strained[strain]);
    free(survey.worked);
    dict_free(&survey.holders);
}

static void find_gpu_holders(struct floorplan *plan)
{
    const struct node *node = plan->node;

    plan->gpu_holders =
        xcalloc((size_t)node->topo->ngpus, sizeof(*plan->gpu_holders));
    for (int i = 0; i < node->nranks; i++) {
        const struct mask *gpus =
            setup_own_gpus(node->ranks[i]->setup, node->topo);

        if (gpus)
            FOR_EACH_BIT (gpu, gpus->bits)
                rank_set_add(&plan->gpu_holders[gpu], node->ranks[i]);
    }
}

void floorplan_make(struct floorplan *plan, const struct strains *strains,
                    const struct node *node)
{
    *plan = (struct floorplan){.node = node};
    plan->whole = zones_make(node, &plan->pool);
    fill_seats(plan, strains);
    find_gpu_holders(plan);
}

void floorplan_free(struct floorplan *plan)
{
    for (int i = 0; i < plan->nholders; i++) {
        ranges_free(&plan->holders[i]->ranks);
        free(plan->holders[i]);
    }
    for (int i = 0; i < plan->node->topo->ngpus; i++)
        rank_set_free(&plan->gpu_holders[i]);
    free(plan->holders);
    free(plan->gpu_holders);
    free(plan->seats);
    zones_free(&plan->whole);
    pool_free(&plan->pool);
}

bool floorplan_has_smt(const struct floorplan *plan)
{
    return hwloc_bitmap_weight(plan->whole.cpus) > plan->whole.ncores;
}

void floorplan_add_gpu(struct buf *out, const struct floorplan *plan, int gpu)
{
    buf_printf(out, "GPU %s", plan->node->topo->gpus[gpu].name);
    if (plan->gpu_holders[gpu].count > 0) {
        buf_puts(out, ": ");
        cell_add_ranks(out, &plan->gpu_holders[gpu].ids);
    }
}

void holder_add_key(struct buf *out, const struct holder *holder)
{
    buf_printf(out, "%s = ", holder->label);
    cell_add_ranks(out, &holder->ranks);
}

/* Also frees 'ranks'. */
static void remark(const char *label, struct ranges *ranks, remark_fn *take,
                   void *context)
{
    struct buf text = {0};

    if (ranks->count > 0) {
        cell_add_ranks(&text, ranks);
        take(label, buf_text(&text), context);
    }
    buf_free(&text);
    ranges_free(ranks);
}

void floorplan_remarks(const struct floorplan *plan, remark_fn *take,
                       void *context)
{
    struct ranges unplaced = {0}, resting = {0};

    for (int i = 0; i < plan->node->nranks; i++) {
        const struct rank *rank = plan->node->ranks[i];

        if (!hwloc_bitmap_intersects(rank->cpus->bits, plan->whole.cpus))
            ranges_add(&unplaced, rank->id, rank->id);
        else if (rank->nworkers == 0)
            ranges_add(&resting, rank->id, rank->id);
    }
    remark("not drawn, CPUs unknown", &unplaced, take, context);
    remark("no workers", &resting, take, context);
}
