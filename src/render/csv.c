/* CSV: a row for each thread, with its rank's columns before its own. */
#include "config.h"

#include "render/cells.h"
#include "render/render.h"
#include "util/text.h"

#define HEADER                                                                 \
    "rank,host,node,pid,cpu,cpus,cores,l3,numa,package,memory,gpus,nics,"      \
    "severity,thread,tid,name,role,thread_cpu,thread_cpus,wall_ns,run_ns,"     \
    "wait_ns,migrations,voluntary_switches,forced_switches\n"

static void add_number(struct buf *out, int64_t number)
{
    buf_putc(out, ',');
    if (number >= 0)
        buf_int(out, number);
}

static void add_text(struct buf *out, const char *text)
{
    buf_putc(out, ',');
    text_add_csv(out, text);
}

/* Add 'cell', and empty it. */
static void move_text(struct buf *out, struct buf *cell)
{
    add_text(out, buf_text(cell));
    cell->length = 0;
}

static void add_rank(struct buf *out, const struct verdict *verdict, int index,
                     struct places *places, struct buf *cell)
{
    static const enum level levels[] = {LEVEL_HWTHREAD, LEVEL_CORE, LEVEL_L3,
                                        LEVEL_NUMA, LEVEL_PACKAGE};
    const struct rank *rank = &verdict->job->ranks[index];
    const struct topo *topo = verdict->job->nodes[rank->node].topo;
    const struct place *place = places_get(places, topo, rank->cpus);

    buf_int(out, rank->id);
    add_text(out, rank->host);
    add_number(out, rank->node);
    add_number(out, rank->pid);
    add_number(out, rank->cpu);
    for (int i = 0; i < COUNT_OF(levels); i++)
        add_text(out, place->lists[levels[i]]);
    setup_add_memory(cell, rank->setup);
    move_text(out, cell);
    cell_add_gpus(cell, topo, rank->setup);
    move_text(out, cell);
    cell_add_nics(cell, topo, rank->setup);
    move_text(out, cell);
    add_text(out, severity_name((enum severity)verdict->worst[index]));
}

static void add_thread(struct buf *out, const struct thread *thread)
{
    static const struct sched_stats unmeasured = {-1, -1, -1, -1, -1, -1};
    const struct sched_stats *stats =
        thread->stats ? thread->stats : &unmeasured;

    add_number(out, thread->id);
    add_number(out, thread->tid);
    add_text(out, thread->name);
    add_text(out, thread->id < 0 ? "" : role_names[thread->role]);
    add_number(out, thread->cpu);
    add_text(out, thread->cpus ? thread->cpus->list : "");
    add_number(out, stats->wall_ns);
    add_number(out, stats->run_ns);
    add_number(out, stats->wait_ns);
    add_number(out, stats->migrations);
    add_number(out, stats->voluntary_switches);
    add_number(out, stats->forced_switches);
    buf_putc(out, '\n');
}

void render_csv(FILE *stream, const struct verdict *verdict,
                const struct style *style)
{
    static const struct thread no_thread = {
        .name = "", .id = -1, .tid = -1, .cpu = -1};
    struct buf out = {0}, start = {0}, cell = {0};
    struct places places = {0};

    (void)style;
    buf_puts(&out, HEADER);
    for (int i = 0; i < verdict->job->nranks; i++) {
        const struct rank *rank = &verdict->job->ranks[i];

        start.length = 0;
        add_rank(&start, verdict, i, &places, &cell);
        for (int t = 0; t == 0 || t < rank->nthreads; t++) {
            buf_add(&out, start.data, start.length);
            add_thread(&out, rank->nthreads ? &rank->threads[t] : &no_thread);
            render_spill(&out, stream);
        }
    }
    render_finish(&out, stream);
    places_free(&places);
    buf_free(&start);
    buf_free(&cell);
}
