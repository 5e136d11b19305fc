/* Rank 0's work for a job too large to launch: decode, judge and render.
 *
 * scale-bench NODES FORMAT   128 ranks a node, with 1% of the nodes misbound
 * scale-bench wide FORMAT    1,536 CPUs and 10,000 threads in overlapping masks
 *
 * The report goes to stdout, and "SECONDS WIRE_BYTES_A_RANK" to stderr. Making
 * up the records is not timed. */
#include "config.h"

#include "model/schema.h"
#include "model/wire.h"
#include "observe/machine.h"
#include "render/render.h"
#include "util/clock.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    CORES = 128,
    ODD_EVERY = 100,
    WIDE_CPUS = 1536,
    WIDE_RANKS = 1250,
    WIDE_TEAM = 8
};
/* As many parts as rank 0 has children in the gather. */
enum { PARTS = 32 };

struct bench {
    struct pool pool; /* the senders' */
    struct machine machine;
    struct buf wire;
    struct job *job;
    int nranks;
    int64_t elapsed_ns, bytes;
    struct errmsg err;
};

static void require(const struct bench *bench, int result)
{
    if (result < 0) {
        errmsg_print(&bench->err);
        exit(EXIT_FAILURE);
    }
}

static const struct mask *cpu_range(struct bench *bench, int first, int last)
{
    char list[32];

    snprintf(list, sizeof(list), "%d-%d", first, last);
    return pool_parse_mask(&bench->pool, list, &bench->err);
}

/* What a rank sends under Slurm, MPI's helper thread included. */
static void send_rank(struct bench *bench, int node, const struct mask *cpus,
                      int workers)
{
    struct variable team = {"OMP_NUM_THREADS", workers > 1 ? "8" : "1"};
    struct thread threads[WIDE_TEAM + 1];
    struct setup setup;
    char host[32];
    int pid = 20000 + bench->nranks % 1000003,
        cpu = hwloc_bitmap_first(cpus->bits);

    schema_clear(&setup_schema, &setup);
    setup.launcher = LAUNCHER_SLURM;
    setup.launch = setup.after_init = setup.promised = cpus;
    setup.cpuset = bench->machine.allowed;
    setup.granted_cpus = setup.cpuset->count;
    setup.memory_policy = MEMORY_DEFAULT;
    setup.memory_allowed =
        cpu_range(bench, 0, bench->machine.topo.nnuma_nodes - 1);
    setup.variables = &team;
    setup.nvariables = 1;
    for (int i = 0; i <= workers; i++)
        threads[i] = (struct thread){i < workers ? "bindcheck" : "async",
                                     cpus,
                                     NULL,
                                     -1,
                                     pid + i,
                                     cpu,
                                     i < workers ? ROLE_WORKER : ROLE_HELPER};
    snprintf(host, sizeof(host), "nid%06d", node + 1);
    wire_put(&bench->wire, RECORD_RANK,
             &(struct rank){bench->nranks++, pid, cpu, workers + 1,
                            INT64_MAX - node, host, &setup, threads});
}

static void send_node(struct bench *bench, int index)
{
    struct node node;

    schema_clear(&node_schema, &node);
    node.key = INT64_MAX - index;
    node.topology = bench->machine.topo.key;
    wire_put(&bench->wire, RECORD_NODE, &node);
}

/* No two odd nodes are alike, until there are hundreds of them. */
static const struct mask *mask_of(struct bench *bench, int node, int local)
{
    int odd = node / ODD_EVERY, victim = 1 + odd / 4 % (CORES - 2);

    if (node % ODD_EVERY != ODD_EVERY / 2 || local != victim)
        return cpu_range(bench, local, local);
    switch (odd % 4) {
    case 0: /* on another rank's CPU */
        return cpu_range(bench, 0, 0);
    case 1: /* on its sibling */
        return cpu_range(bench, CORES, CORES);
    case 2:
        return bench->machine.allowed;
    default: /* across the packages */
        return cpu_range(bench, CORES / 2 - 1, CORES / 2);
    }
}

static void receive(struct bench *bench)
{
    int64_t start = clock_now_ns();

    require(bench,
            wire_read(bench->job, cursor_over(&bench->wire), &bench->err));
    bench->elapsed_ns += clock_now_ns() - start;
    bench->bytes += (int64_t)bench->wire.length;
    bench->wire.length = 0;
}

static void gather_many(struct bench *bench, int nodes)
{
    require(bench,
            machine_load(&bench->machine, &bench->pool,
                         "pack:2 numa:4 l3:2 core:8 pu:2(indexes=2*128:1*2)",
                         &bench->err));
    for (int node = 0; node < nodes; node++) {
        for (int local = 0; local < CORES; local++)
            send_rank(bench, node, mask_of(bench, node, local), 1);
        send_node(bench, node);
        if (node % (nodes / PARTS + 1) == 0)
            receive(bench);
    }
}

static void gather_wide(struct bench *bench)
{
    require(bench,
            machine_load(&bench->machine, &bench->pool,
                         "pack:16 numa:2 l3:3 core:8 pu:2", &bench->err));
    for (int local = 0; local < WIDE_RANKS; local++) {
        int first = local * 7 % (WIDE_CPUS - 300);

        send_rank(bench, 0, cpu_range(bench, first, first + local % 300),
                  WIDE_TEAM);
    }
    send_node(bench, 0);
}

static void report(struct bench *bench, const struct format *format)
{
    int64_t start = clock_now_ns();
    struct policy policy = {0};

    bench->job->info.size = bench->nranks;
    require(bench, job_finish(bench->job, NULL, &bench->err));
    struct verdict *verdict = verdict_reach(bench->job, &policy);
    format->render(stdout, verdict, &(struct style){.width = 100});
    fflush(stdout);
    verdict_destroy(verdict);
    bench->elapsed_ns += clock_now_ns() - start;
}

int main(int argc, char **argv)
{
    struct bench bench = {0};
    int format = argc == 3 ? text_find_word(argv[2], format_names) : -1;

    if (format < 0)
        require(&bench,
                errmsg_set(&bench.err, "usage: scale-bench NODES|wide FORMAT"));
    bench.job = job_create(SOURCE_PROBE);
    if (strcmp(argv[1], "wide") == 0)
        gather_wide(&bench);
    else
        gather_many(&bench, text_to_int(argv[1]));
    wire_put(&bench.wire, RECORD_TOPOLOGY, &bench.machine.topo);
    receive(&bench);
    report(&bench, &formats[format]);
    fprintf(stderr, "%.4f %d\n", (double)bench.elapsed_ns / NS_PER_SECOND,
            (int)(bench.bytes / bench.nranks));
    job_destroy(bench.job);
    pool_free(&bench.pool);
    buf_free(&bench.wire);
    return EXIT_SUCCESS;
}
