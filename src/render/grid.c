#include "config.h"

#include "render/grid.h"

#include "model/bitmap.h"

#include <string.h>

enum { ZONE_GAP = 2, LEAST_TEXT_WIDTH = 24 };

/* Widths are the same throughout a node, so that its zones line up. */
struct grid {
    const struct floorplan *plan;
    const struct style *style;
    int label_width, mark_width;
    int ruler_width; /* of a row's CPU numbers */
};

/* Cores that are drawn side by side. */
struct strip {
    const struct mask *const *cores;
    int count;
};

static int larger(int a, int b)
{
    return a > b ? a : b;
}

/* Red and yellow are kept for faults. */
static const char *color_of(enum cpu_state state, int hue)
{
    static const char *const hues[HUE_COUNT] = {"36", "32", "35", "94", "92"};
    static const char *const colors[CPU_STATE_COUNT] = {
        [CPU_SHARED] = "1",       [CPU_CONTESTED] = "1;97;41",
        [CPU_INTRUDED] = "30;43", [CPU_CRAMPED] = "30;43",
        [CPU_SPARE] = "2",        [CPU_IDLE] = "2",
        [CPU_ISOLATED] = "4",     [CPU_UNAVAILABLE] = "2"};

    return state == CPU_OWN ? hues[hue] : colors[state];
}

void grid_put_cpu(struct block *block, const char *label, enum cpu_state state,
                  int hue, const struct style *style)
{
    struct buf text = {0};

    buf_printf(&text, "%s%s", label, cpu_states[state].mark);
    block_put(block, buf_text(&text),
              style->color ? color_of(state, hue) : NULL);
    buf_free(&text);
}

/* The OS number of a core's CPU in some row, or -1. */
static int cpu_in_row(const struct mask *core, int row)
{
    int cpu = hwloc_bitmap_first(core->bits);

    for (; row > 0 && cpu >= 0; row--)
        cpu = hwloc_bitmap_next(core->bits, cpu);
    return cpu;
}

static int count_rows(struct strip strip)
{
    int rows = 0;

    for (int i = 0; i < strip.count; i++)
        rows = larger(rows, strip.cores[i]->count);
    return rows;
}

/* "0-7", "0-14:2" with a stride, or "0..21" if the steps are unequal. */
static void add_ruler(struct buf *out, struct strip strip, int row)
{
    int first = -1, last = -1, step = 0;
    bool even = true;

    for (int i = 0; i < strip.count; i++) {
        int cpu = cpu_in_row(strip.cores[i], row);

        if (cpu < 0)
            continue;
        if (first < 0)
            first = cpu;
        else if (step == 0)
            step = cpu - last;
        else
            even &= cpu - last == step;
        last = cpu;
    }
    if (step == 0)
        buf_int(out, first);
    else if (step > 1 && last == first + step)
        buf_printf(out, "%d,%d", first, last);
    else if (!even || step < 0)
        buf_printf(out, "%d..%d", first, last);
    else
        buf_printf(out, step > 1 ? "%d-%d:%d" : "%d-%d", first, last, step);
}

static int pitch(const struct grid *grid)
{
    return grid->label_width + grid->mark_width + 1;
}

/* Labels end in one column, and a mark without a label takes its place. */
static void draw_cpu(struct block *block, const struct grid *grid, int cpu,
                     int column)
{
    const struct seat *seat = &grid->plan->seats[cpu];
    const struct holder *holder = seat->holder;

    block_fill(block, ' ',
               column + grid->label_width -
                   (holder ? (int)strlen(holder->label) : 1));
    grid_put_cpu(block, holder ? holder->label : "", seat->state,
                 holder ? holder->hue : 0, grid->style);
}

static void draw_row(struct block *block, const struct grid *grid,
                     struct strip strip, int row)
{
    int left = grid->ruler_width + 2;
    struct buf ruler = {0};

    add_ruler(&ruler, strip, row);
    block_break(block);
    block_fill(block, ' ', grid->ruler_width - (int)ruler.length);
    block_put(block, buf_text(&ruler), grid->style->color ? "2" : NULL);
    block_put(block, " [", NULL);
    for (int i = 0; i < strip.count; i++) {
        int cpu = cpu_in_row(strip.cores[i], row);

        if (cpu >= 0)
            draw_cpu(block, grid, cpu, left + i * pitch(grid));
    }
    block_fill(block, ' ', left + strip.count * pitch(grid) - 1);
    block_put(block, "]", NULL);
    buf_free(&ruler);
}

/* The strip that starts at some core. A zone's strips are about equally
 * long. */
static struct strip strip_at(const struct grid *grid, const struct zone *zone,
                             int start)
{
    int room = grid->style->width - grid->ruler_width - 2;
    int most = larger(room / pitch(grid), 1);
    int strips = (zone->ncores + most - 1) / most;
    int count = (zone->ncores + strips - 1) / strips;

    return (struct strip){zone->cores + start, start + count < zone->ncores
                                                   ? count
                                                   : zone->ncores - start};
}

/* Does it have blank lines? Without them, a strip would pass for SMT siblings
 * of the one above. */
static bool has_gaps(const struct grid *grid, const struct zone *zone)
{
    return floorplan_has_smt(grid->plan) &&
           strip_at(grid, zone, 0).count < zone->ncores;
}

static void draw_cores(struct block *block, const struct grid *grid,
                       const struct zone *zone)
{
    for (int start = 0; start < zone->ncores;) {
        struct strip strip = strip_at(grid, zone, start);

        if (start > 0 && has_gaps(grid, zone))
            block_break(block);
        for (int row = 0; row < count_rows(strip); row++)
            draw_row(block, grid, strip, row);
        start += strip.count;
    }
}

/* How wide a zone's words may be: as its cores, but within reason. */
static int text_width(const struct grid *grid, const struct block *body)
{
    int width = larger(body->width, LEAST_TEXT_WIDTH);

    return width < grid->style->width ? width : grid->style->width;
}

static void draw_gpus(struct block *body, const struct grid *grid,
                      const struct zone *zone)
{
    int width = text_width(grid, body);
    struct buf text = {0};

    for (int i = 0; i < zone->ngpus; i++) {
        text.length = 0;
        floorplan_add_gpu(&text, grid->plan, zone->gpus[i]);
        block_flow_text(body, buf_text(&text), i == 0, width);
    }
    buf_free(&text);
}

/* The more levels a zone has within it, the heavier its rule. */
static char rule_of(const struct zone *zone)
{
    int levels = 0;

    for (; zone->nzones > 0; zone = &zone->zones[0])
        levels++;
    return levels > 2 ? '#' : levels > 1 ? '=' : '-';
}

/* The title of an innermost zone stands over its first core if there is room.
 * Any other has a rule that shows how far the zone reaches. */
static void draw_title(struct block *block, const struct grid *grid,
                       const struct zone *zone, int width)
{
    int indent = grid->ruler_width + 1,
        spare = width - (int)strlen(zone->title);

    if (!*zone->title)
        return;
    if (zone->nzones == 0 && indent <= spare)
        block_fill(block, ' ', indent);
    block_put_wrapped(block, zone->title, 0, grid->style->width);
    if (zone->nzones > 0 && spare > 1) {
        block_put(block, " ", NULL);
        block_fill(block, rule_of(zone), width);
    }
}

static struct block draw_zone(const struct grid *grid, const struct zone *zone);

/* Side by side as far as there is room. */
static void draw_inner_zones(struct block *body, const struct grid *grid,
                             const struct zone *zone)
{
    struct block shelf = {0};

    for (int i = 0; i < zone->nzones; i++) {
        struct block part = draw_zone(grid, &zone->zones[i]);

        if (i > 0 && shelf.width + ZONE_GAP + part.width > grid->style->width) {
            block_add_below(body, &shelf);
            if (zone->zones[i].nzones > 0 || has_gaps(grid, &zone->zones[i]))
                block_break(body);
        }
        block_add_beside(&shelf, &part, ZONE_GAP);
    }
    block_add_below(body, &shelf);
}

static struct block draw_zone(const struct grid *grid, const struct zone *zone)
{
    struct block block = {0}, body = {0};

    if (zone->nzones > 0)
        draw_inner_zones(&body, grid, zone);
    else
        draw_cores(&body, grid, zone);
    draw_gpus(&body, grid, zone);
    draw_title(&block, grid, zone, body.width);
    block_add_below(&block, &body);
    return block;
}

static int longest_ruler(const struct grid *grid, const struct zone *zone)
{
    struct buf ruler = {0};
    int longest = 0;

    for (int i = 0; i < zone->nzones; i++)
        longest = larger(longest, longest_ruler(grid, &zone->zones[i]));
    for (int start = 0; start < zone->ncores && zone->nzones == 0;) {
        struct strip strip = strip_at(grid, zone, start);

        for (int row = 0; row < count_rows(strip); row++) {
            ruler.length = 0;
            add_ruler(&ruler, strip, row);
            longest = larger(longest, (int)ruler.length);
        }
        start += strip.count;
    }
    buf_free(&ruler);
    return longest;
}

struct block grid_draw(const struct floorplan *plan, const struct style *style)
{
    struct grid grid = {.plan = plan, .style = style, .label_width = 1};

    FOR_EACH_BIT (cpu, plan->whole.cpus) {
        const struct seat *seat = &plan->seats[cpu];

        if (seat->holder) {
            grid.label_width =
                larger(grid.label_width, (int)strlen(seat->holder->label));
            grid.mark_width |= *cpu_states[seat->state].mark != '\0';
        }
    }
    /* Wider rulers leave room for fewer cores, which changes the rulers. */
    while (longest_ruler(&grid, &plan->whole) > grid.ruler_width)
        grid.ruler_width++;
    return draw_zone(&grid, &plan->whole);
}
