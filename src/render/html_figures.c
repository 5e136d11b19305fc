/* The HTML report's drawing of each distinct node. */
#include "config.h"

#include "model/bitmap.h"
#include "render/cells.h"
#include "render/floorplan.h"
#include "render/page.h"

enum { MOST_RANKS_OPEN = 32, MOST_RANKS_LISTED = 512 };

struct figure {
    struct page *page;
    int number;
    struct floorplan plan;
};

static void put_cpu_tooltip(struct page *page, const struct topo *topo, int cpu,
                            const struct seat *seat)
{
    int core = topo_object_of(topo, LEVEL_CORE, cpu);

    buf_printf(&page->text, "CPU %d", cpu);
    if (core >= 0)
        buf_printf(&page->text, ", core %d", core);
    buf_puts(&page->text, ": ");
    if (seat->holder)
        cell_add_ranks(&page->text, &seat->holder->ranks);
    if (seat->state != CPU_OWN)
        buf_printf(&page->text, "%s%s", seat->holder ? ", " : "",
                   cpu_states[seat->state].name);
    page_move_text(page, " title=\"", "\"");
}

static void put_cpu(struct figure *figure, int cpu)
{
    const struct seat *seat = &figure->plan.seats[cpu];
    const struct holder *holder = seat->holder;
    struct page *page = figure->page;

    buf_printf(&page->out, "<i class=\"%s", cpu_states[seat->state].name);
    if (holder && !holder->several)
        buf_printf(&page->out, " hue%d\" data-rank=\"%s", holder->hue,
                   holder->label);
    buf_printf(&page->out, "\" data-cpu=\"%d\"", cpu);
    put_cpu_tooltip(page, figure->plan.node->topo, cpu, seat);
    buf_printf(&page->text, "%s%s", holder ? holder->label : "",
               cpu_states[seat->state].mark);
    page_move_text(page, ">", "</i>");
}

static void put_cores(struct figure *figure, const struct zone *zone)
{
    page_put(figure->page, "<div class=\"cores\">");
    for (int i = 0; i < zone->ncores; i++) {
        page_put(figure->page, "<span>");
        FOR_EACH_BIT (cpu, zone->cores[i]->bits)
            put_cpu(figure, cpu);
        page_put(figure->page, "</span>");
    }
    page_put(figure->page, "</div>\n");
}

static void put_gpus(struct figure *figure, const struct zone *zone)
{
    struct page *page = figure->page;

    page_put(page, "<ul class=\"gpus\">");
    for (int i = 0; i < zone->ngpus; i++) {
        const struct rank_set *users = &figure->plan.gpu_holders[zone->gpus[i]];

        page_put(page, users->count > 0 ? "<li class=\"taken\"" : "<li");
        page_put_lights(page, &(struct light){figure->number, users->cpus},
                        users->count > 0);
        floorplan_add_gpu(&page->text, &figure->plan, zone->gpus[i]);
        page_move_text(page, ">", "</li>");
    }
    page_put(page, "</ul>\n");
}

static void put_zone(struct figure *figure, const struct zone *zone)
{
    struct page *page = figure->page;

    page_put(page, "<div class=\"zone\">");
    if (*zone->title)
        page_put_text(page, "<h4>", zone->title, "</h4>");
    if (zone->nzones > 0) {
        page_put(page, "<div class=\"zones\">\n");
        for (int i = 0; i < zone->nzones; i++)
            put_zone(figure, &zone->zones[i]);
        page_put(page, "</div>");
    } else
        put_cores(figure, zone);
    if (zone->ngpus > 0)
        put_gpus(figure, zone);
    page_put(page, "</div>\n");
}

static void put_rank(struct figure *figure, int local)
{
    const struct rank *rank = figure->plan.node->ranks[local];
    struct page *page = figure->page;

    buf_printf(&page->out, "<li class=\"hue%d\" data-rank=\"%d\"",
               local % HUE_COUNT, rank->id);
    page_put_lights(page, &(struct light){figure->number, rank->cpus->bits},
                    rank->cpus->count > 0);
    buf_printf(&page->out, ">%d</li>", rank->id);
}

/* Where CPUs are shared, only this list lets one point at a single rank. */
static void put_ranks(struct figure *figure)
{
    struct page *page = figure->page;
    int count = figure->plan.node->nranks;
    int listed =
        page->all || count < MOST_RANKS_LISTED ? count : MOST_RANKS_LISTED;

    if (count > MOST_RANKS_OPEN)
        buf_printf(&page->out, "<details><summary>%d ranks</summary>", count);
    page_put(page, "<ul class=\"ranks\" aria-label=\"ranks\">");
    for (int i = 0; i < listed; i++)
        put_rank(figure, i);
    if (listed < count)
        buf_printf(&page->out, "<li>and %d more</li>", count - listed);
    page_put(page, count > MOST_RANKS_OPEN ? "</ul></details>\n" : "</ul>\n");
}

static void put_letters(struct figure *figure)
{
    struct page *page = figure->page;

    page_put(page, "<ul class=\"letters\">");
    for (int i = 0; i < figure->plan.nholders; i++)
        if (figure->plan.holders[i]->several) {
            holder_add_key(&page->text, figure->plan.holders[i]);
            page_move_text(page, "<li>", "</li>");
        }
    page_put(page, "</ul>\n");
}

static void put_legend(struct page *page, unsigned states)
{
    page_put(page, "<ul class=\"legend\">");
    for (enum cpu_state state = 0; state < CPU_STATE_COUNT; state++) {
        const struct cpu_state_facts *facts = &cpu_states[state];

        if (!(states >> state & 1))
            continue;
        buf_printf(&page->out, "<li><i class=\"%s hue0\">%s", facts->name,
                   facts->sample);
        page_put_text(page, "", facts->mark, "</i> ");
        page_put_text(page, "", facts->meaning, "</li>");
    }
    page_put(page, "</ul>\n");
}

static void put_caption(struct figure *figure, const struct layout *layout)
{
    struct page *page = figure->page;
    const char *severity = severity_name(layout->alarm);

    page_put(page, "<figcaption><h3>");
    if (page->folding.count > 1)
        buf_printf(&page->out, "<small>Layout %d</small> ", figure->number);
    layout_add_hosts(&page->text, layout, page->all);
    page_move_text(page, "<bdi>", "</bdi>");
    if (layout->alarm != SEVERITY_NONE)
        buf_printf(&page->out, " <b class=\"badge %s\">%s</b>", severity,
                   severity);
    fold_add_machine(&page->text, figure->plan.node);
    buf_puts(&page->text, ". ");
    layout_add_caption(&page->text, layout);
    page_move_text(page, "</h3><p>", ".</p></figcaption>\n");
}

static void put_figure(struct page *page, int index)
{
    const struct layout *layout = &page->folding.layouts[index];
    struct figure figure = {.page = page, .number = index + 1};

    floorplan_make(&figure.plan, &page->folding.strains,
                   layout->group->nodes[0]);
    buf_printf(&page->out, "<figure id=\"layout-%d\">\n", figure.number);
    put_caption(&figure, layout);
    if (figure.plan.whole.ncores > 0)
        put_zone(&figure, &figure.plan.whole);
    put_ranks(&figure);
    put_letters(&figure);
    floorplan_remarks(&figure.plan, page_put_remark, page);
    put_legend(page, figure.plan.states);
    page_put(page, "</figure>\n");
    floorplan_free(&figure.plan);
}

void html_figures(struct page *page)
{
    page_put(page, "<section id=\"nodes\">\n<h2>Nodes</h2>\n"
                   "<p class=\"hint\">Each column is a core and each square a "
                   "CPU, with its number above the rank that holds it.</p>\n");
    for (int i = 0; i < page->drawn; i++)
        put_figure(page, i);
    page_put_cut_layouts(page, page->drawn);
    if (page->drawn < page->folding.count)
        page_put(page, "<p class=\"hint\"><code>--all</code> draws every "
                       "layout.</p>\n");
    page_put(page, "</section>\n");
}
