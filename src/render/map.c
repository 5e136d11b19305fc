/* A picture of each distinct node, for a terminal or a batch log. */
#include "config.h"

#include "render/findings.h"
#include "render/folding.h"
#include "render/grid.h"

enum {
    LEAST_WIDTH = 20,
    ALWAYS_DRAWN = 2, /* layouts: the commonest, and the gravest of the rest */
    MOST_LETTERS_EXPLAINED = 32,
    CUT_LINES = 4, /* for each list of nodes that are not drawn */
    /* Those two lists, the legend, and a few lines around them. */
    CLOSING_LINES = 2 * CUT_LINES + CPU_STATE_COUNT + 4,
};

/* What the legend has to explain. */
struct sights {
    unsigned states; /* a bit for each */
    bool smt;
};

struct map {
    struct style style;
    struct folding folding;
    struct block block; /* what is not written yet */
    struct sights seen;
};

/* Also empties 'text'. */
static void put_paragraph(struct map *map, struct buf *text)
{
    block_break(&map->block);
    block_put_wrapped(&map->block, buf_text(text), 2, map->style.width);
    buf_free(text);
}

static void put_heading(struct map *map, const struct layout *layout)
{
    struct buf text = {0};

    block_break(&map->block);
    if (layout->alarm != SEVERITY_NONE) {
        block_put(&map->block, "!", findings_color(layout->alarm, &map->style));
        block_put(&map->block, " ", NULL);
    }
    layout_add_hosts(&text, layout, map->style.all);
    buf_puts(&text, ": ");
    fold_add_machine(&text, layout->group->nodes[0]);
    block_put_wrapped(&map->block, buf_text(&text), 2, map->style.width);
    buf_free(&text);
    if (layout->group->count > 1) {
        layout_add_caption(&text, layout);
        put_paragraph(map, &text);
    }
}

static void explain_letters(struct map *map, const struct floorplan *plan)
{
    struct buf text = {0};
    int count = 0;

    for (int i = 0; i < plan->nholders; i++) {
        const struct holder *holder = plan->holders[i];

        if (!holder->several ||
            (count++ >= MOST_LETTERS_EXPLAINED && !map->style.all))
            continue;
        text.length = 0;
        holder_add_key(&text, holder);
        block_flow_text(&map->block, buf_text(&text), count == 1,
                        map->style.width);
    }
    buf_free(&text);
    if (count > MOST_LETTERS_EXPLAINED && !map->style.all) {
        buf_printf(&text, "... and %d more; --all lists them",
                   count - MOST_LETTERS_EXPLAINED);
        put_paragraph(map, &text);
    }
}

static void put_remark(const char *label, const char *text, void *map)
{
    struct buf line = {0};

    buf_printf(&line, "%s: %s", label, text);
    put_paragraph(map, &line);
}

static void add_sights(struct sights *seen, const struct floorplan *plan)
{
    seen->states |= plan->states;
    seen->smt |= floorplan_has_smt(plan);
    /* Rank numbers need explaining even if each of them has a mark. */
    for (int i = 0; i < plan->nholders; i++)
        if (!plan->holders[i]->several)
            seen->states |= 1U << CPU_OWN;
}

static void put_layout(struct map *map, const struct layout *layout)
{
    struct floorplan plan;

    floorplan_make(&plan, &map->folding.strains, layout->group->nodes[0]);

    struct block grid = grid_draw(&plan, &map->style);

    add_sights(&map->seen, &plan);
    put_heading(map, layout);
    block_break(&map->block);
    block_add_below(&map->block, &grid);
    explain_letters(map, &plan);
    floorplan_remarks(&plan, put_remark, map);
    block_break(&map->block);
    floorplan_free(&plan);
}

static void put_cut_layouts(struct map *map, int drawn)
{
    size_t most_bytes = (size_t)map->style.width * (CUT_LINES - 2);
    struct buf text = {0};

    for (int flagged = 1; flagged >= 0; flagged--)
        if (folding_add_cut(&text, &map->folding, drawn, flagged, most_bytes))
            put_paragraph(map, &text);
    buf_puts(&text, "--all draws every layout");
    put_paragraph(map, &text);
    block_break(&map->block);
}

static void put_legend(struct map *map)
{
    enum { INDENT = 5 };
    struct buf text = {0};

    buf_puts(&text, "Each row starts with its CPU numbers");
    buf_puts(&text, map->seen.smt ? "; the CPUs of a core are stacked." : ".");
    put_paragraph(map, &text);
    for (enum cpu_state state = 0; state < CPU_STATE_COUNT; state++)
        if (map->seen.states >> state & 1) {
            block_break(&map->block);
            block_fill(&map->block, ' ', 2);
            grid_put_cpu(&map->block, cpu_states[state].sample, state, 0,
                         &map->style);
            block_fill(&map->block, ' ', INDENT);
            block_put_wrapped(&map->block, cpu_states[state].meaning, INDENT,
                              map->style.width);
        }
    block_break(&map->block);
}

static void write_block(struct map *map, FILE *stream)
{
    struct buf out = {0};

    block_drain(&map->block, &out);
    render_finish(&out, stream);
}

/* Returns how many there was room for. */
static int write_layouts(struct map *map, FILE *stream, int lines)
{
    for (int i = 0; i < map->folding.count; i++) {
        struct sights before = map->seen;

        put_layout(map, &map->folding.layouts[i]);
        lines -= map->block.height;
        if (lines < 0 && i >= ALWAYS_DRAWN && !map->style.all) {
            block_free(&map->block);
            map->seen = before;
            return i;
        }
        write_block(map, stream);
    }
    return map->folding.count;
}

static void write_map(FILE *stream, const struct verdict *verdict,
                      const struct style *style, int lines)
{
    struct map map = {.style = *style, .folding = folding_make(verdict)};

    if (map.style.width < LEAST_WIDTH)
        map.style.width = LEAST_WIDTH;

    int drawn = write_layouts(&map, stream, lines - CLOSING_LINES);

    if (drawn < map.folding.count)
        put_cut_layouts(&map, drawn);
    if (map.seen.states)
        put_legend(&map);
    write_block(&map, stream);
    folding_free(&map.folding);
}

void render_map(FILE *stream, const struct verdict *verdict,
                const struct style *style)
{
    struct buf findings = {0};

    findings_add_text(&findings, verdict, style);
    if (!style->quiet)
        write_map(stream, verdict, style,
                  render_lines_left(MOST_TERMINAL_LINES, &findings));
    render_finish(&findings, stream);
}
