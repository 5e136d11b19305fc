#include "config.h"

#include "render/rows.h"

#include "model/bitmap.h"
#include "util/text.h"

const struct column_facts columns[COLUMN_COUNT] = {
    {"HOST", false}, {"RANK", true},   {"PID", true},      {"TID", true},
    {"ON", true},    {"CPUS", false},  {"CORES", false},   {"L3", false},
    {"NUMA", false}, {"PKG", false},   {"MEM", false},     {"GPU", false},
    {"NIC", false},  {"CPU%", true},   {"WAIT%", true},    {"MIGR", true},
    {"VOL", true},   {"FORCED", true}, {"THREADS", false},
};

static void show_for_machines(bool *shown, const struct job *job)
{
    for (int i = 0; i < job->ntopos; i++) {
        const struct partition *levels = job->topos[i]->levels;

        shown[COLUMN_L3] |=
            levels[LEVEL_L3].count > levels[LEVEL_NUMA].count &&
            levels[LEVEL_L3].count > levels[LEVEL_PACKAGE].count;
        shown[COLUMN_GPUS] |= job->topos[i]->ngpus > 0;
    }
}

void row_init(struct row *row, const struct verdict *verdict, bool all)
{
    static const enum column always[] = {
        COLUMN_HOST, COLUMN_RANK,    COLUMN_CPUS,   COLUMN_CORES,
        COLUMN_NUMA, COLUMN_PACKAGE, COLUMN_THREADS};
    const struct job *job = verdict->job;
    bool *shown = row->shown, measured = job_stats(job).wall_ns > 0;

    *row = (struct row){.verdict = verdict, .places.abridged = !all};
    for (int i = 0; i < COUNT_OF(always); i++)
        shown[always[i]] = true;
    shown[COLUMN_PID] = shown[COLUMN_ON] = job->info.source != SOURCE_PREVIEW;
    shown[COLUMN_TID] = all && shown[COLUMN_PID];
    shown[COLUMN_RUN] = shown[COLUMN_WAIT] = shown[COLUMN_MIGRATIONS] =
        measured;
    shown[COLUMN_VOLUNTARY] = shown[COLUMN_FORCED] = measured && all;
    show_for_machines(shown, job);
    for (int i = 0; i < job->nranks; i++) {
        shown[COLUMN_MEMORY] |=
            job->ranks[i].setup->memory_policy > MEMORY_DEFAULT;
        shown[COLUMN_NICS] |= job->ranks[i].setup->nics != NULL;
    }
}

void row_free(struct row *row)
{
    for (int i = 0; i < COLUMN_COUNT; i++)
        buf_free(&row->cells[i]);
    places_free(&row->places);
    pool_free(&row->unions);
}

static void clear(struct row *row)
{
    row->alarm = SEVERITY_NONE;
    row->node = NULL;
    row->cpus = NULL;
    for (int i = 0; i < COLUMN_COUNT; i++)
        row->cells[i].length = 0;
}

void row_of_titles(struct row *row)
{
    clear(row);
    for (int i = 0; i < COLUMN_COUNT; i++)
        buf_puts(&row->cells[i], columns[i].title);
}

static void put_number(struct row *row, enum column column, int64_t number)
{
    if (number >= 0)
        buf_int(&row->cells[column], number);
    else
        buf_putc(&row->cells[column], '?');
}

static const struct topo *topo_of(const struct row *row,
                                  const struct rank *rank)
{
    return row->verdict->job->nodes[rank->node].topo;
}

static void put_place(struct row *row, const struct rank *rank,
                      const struct mask *cpus)
{
    static const struct {
        enum column column;
        enum level level;
    } pairs[] = {{COLUMN_CPUS, LEVEL_HWTHREAD},
                 {COLUMN_CORES, LEVEL_CORE},
                 {COLUMN_L3, LEVEL_L3},
                 {COLUMN_NUMA, LEVEL_NUMA},
                 {COLUMN_PACKAGE, LEVEL_PACKAGE}};
    const struct place *place =
        places_get(&row->places, topo_of(row, rank), cpus);
    const char *missing = *place->lists[LEVEL_CORE] ? "-" : "?";

    row->node = &row->verdict->job->nodes[rank->node];
    row->cpus = cpus;
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        const char *list = place->lists[pairs[i].level];

        buf_puts(&row->cells[pairs[i].column], *list ? list : missing);
    }
}

static int64_t percent(int64_t part, int64_t whole)
{
    double share = 100.0 * (double)part / (double)whole + 0.5;

    return part < 0 || share > 1e15 ? -1 : (int64_t)share;
}

static void put_stats(struct row *row, const struct sched_stats *stats)
{
    if (!stats || stats->wall_ns <= 0)
        return;
    put_number(row, COLUMN_RUN, percent(stats->run_ns, stats->wall_ns));
    put_number(row, COLUMN_WAIT, percent(stats->wait_ns, stats->wall_ns));
    put_number(row, COLUMN_MIGRATIONS, stats->migrations);
    put_number(row, COLUMN_VOLUNTARY, stats->voluntary_switches);
    put_number(row, COLUMN_FORCED, stats->forced_switches);
}

/* What all ranks of a set have in common. */
static void start_rank(struct row *row, const struct rank *rank)
{
    clear(row);
    row->alarm = rank_alarm(row->verdict, rank);
    buf_puts(&row->cells[COLUMN_HOST], rank->host);
    if (row->shown[COLUMN_MEMORY])
        setup_add_memory(&row->cells[COLUMN_MEMORY], rank->setup);
    cell_add_gpus(&row->cells[COLUMN_GPUS], topo_of(row, rank), rank->setup);
    cell_add_nics(&row->cells[COLUMN_NICS], topo_of(row, rank), rank->setup);
}

void row_of_rank(struct row *row, const struct rank *rank)
{
    struct sched_stats sum = rank_stats(rank);

    start_rank(row, rank);
    put_number(row, COLUMN_RANK, rank->id);
    put_number(row, COLUMN_PID, rank->pid);
    put_number(row, COLUMN_ON, rank->cpu);
    put_place(row, rank, rank->cpus);
    put_stats(row, &sum);
    cell_add_threads(&row->cells[COLUMN_THREADS], rank);
}

void row_of_thread(struct row *row, const struct rank *rank,
                   const struct thread *thread)
{
    struct buf *name = &row->cells[COLUMN_THREADS];
    bool helper = thread->role == ROLE_HELPER;

    clear(row);
    put_number(row, COLUMN_TID, thread->tid);
    put_number(row, COLUMN_ON, thread->cpu);
    put_place(row, rank, thread->cpus);
    put_stats(row, thread->stats);
    buf_puts(name, "  ");
    buf_int(name, thread->id);
    buf_puts(name, helper ? ": (" : ": ");
    buf_puts(name, thread->name);
    buf_puts(name, helper ? ")" : "");
}

/* A folded table has no rows for workers. */
static void add_pinning(struct buf *out, const struct rank_set *set)
{
    hwloc_bitmap_t used = rank_worker_cpus(set->first);

    buf_puts(out, "; pinned");
    if (set->count == 1 && !hwloc_bitmap_iszero(used) &&
        !hwloc_bitmap_isequal(used, set->cpus)) {
        struct ranges cpus = bitmap_ranges(used);

        buf_puts(out, " to ");
        cell_add_brief(out, &cpus);
        ranges_free(&cpus);
    }
    hwloc_bitmap_free(used);
}

void row_of_set(struct row *row, const struct rank_set *set)
{
    const struct rank *rank = set->first;
    struct buf *threads = &row->cells[COLUMN_THREADS];

    if (set->count == 1)
        row_of_rank(row, rank);
    else {
        start_rank(row, rank);
        cell_add_brief(&row->cells[COLUMN_RANK], &set->ids);
        put_place(row, rank, pool_mask(&row->unions, set->cpus));
        buf_printf(threads, "%d ranks of ", set->count);
        text_add_count(threads, rank->cpus->count, "CPU");
        buf_puts(threads, ": ");
        cell_add_threads(threads, rank);
    }
    if (rank_has_pinned_workers(rank))
        add_pinning(threads, set);
}
