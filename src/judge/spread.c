/* Rules on the job across its nodes. */
#include "config.h"

#include "judge/fix.h"

#include <stdlib.h>

void check_singleton(struct trial *trial)
{
    const struct job *job = trial->job;
    struct claim claim = {.subject = SUBJECT_NONE};
    const struct node *node = &job->nodes[0];

    if (job->info.launched <= 1)
        return;
    buf_printf(&claim.text,
               "the launcher started %d processes, but MPI made each "
               "rank 0 of 1; only the first is shown",
               job->info.launched);
    if (job->ranks[0].setup->launcher == LAUNCHER_SLURM) {
        buf_puts(&claim.cause, "srun's --mpi does not match the MPI library");
        buf_puts(&claim.fix, "srun --mpi=pmi2 for MPICH and its kin, or srun "
                             "--mpi=pmix for Open MPI");
    } else {
        buf_puts(&claim.cause,
                 "the launcher belongs to another MPI than the one "
                 "bindcheck was built with");
        buf_puts(&claim.fix,
                 "use that MPI's own mpiexec, or a bindcheck built "
                 "with this one; --no-mpi checks the binding alone");
    }
    trial_accuse_nodes(trial, &claim, &node, 1);
}

void check_incomplete(struct trial *trial)
{
    const struct job *job = trial->job;
    struct claim claim = {.verb = "never"};

    if (!source_may_lack_ranks(job->info.source) ||
        job->nranks >= job->info.size)
        return;
    buf_printf(&claim.text, "reported; this report has %d of %d", job->nranks,
               job->info.size);
    buf_puts(&claim.cause,
             "their nodes cannot write the records' directory, or "
             "they started late or without bindcheck");

    struct ranges *missing = docket_file(&trial->docket, trial->rule, &claim);

    for (int i = 0, next = 0; i <= job->nranks && next < job->info.size; i++) {
        int present = i < job->nranks && job->ranks[i].id < job->info.size
                          ? job->ranks[i].id
                          : job->info.size;

        if (present > next)
            ranges_add(missing, next, present - 1);
        next = present + 1;
    }
}

/* The nodes that run one program, in order, and its ranks on each. */
struct program {
    int nnodes;
    struct stay {
        const struct node *node;
        int ranks;
    } * stays;
};

static void for_each_program(struct trial *trial,
                             void (*check)(struct trial *,
                                           const struct program *))
{
    struct program *programs = NULL;
    struct dict known = {0};
    int count = 0;

    for (const struct node *node = trial->job->nodes;
         node < trial->job->nodes + trial->job->nnodes; node++)
        for (int i = 0; i < node->nranks; i++) {
            int at =
                dict_put(&known, &node->ranks[i]->setup->program, sizeof(int))
                    ->number;

            APPEND_IF_NEW(programs, count, at, (struct program){0});

            struct program *program = &programs[at];

            if (program->nnodes == 0 ||
                program->stays[program->nnodes - 1].node != node)
                APPEND(program->stays, program->nnodes,
                       ((struct stay){node, 0}));
            program->stays[program->nnodes - 1].ranks++;
        }
    for (int i = 0; i < count; i++) {
        check(trial, &programs[i]);
        free(programs[i].stays);
    }
    free(programs);
    dict_free(&known);
}

static int ranks_of(const struct stay *stay, bool of_all_programs)
{
    return of_all_programs ? stay->node->nranks : stay->ranks;
}

/* The fewest and the most ranks on a node, a lighter last one aside. */
static struct range spread_of(const struct program *program,
                              bool of_all_programs)
{
    int first = ranks_of(&program->stays[0], of_all_programs);
    struct range spread = {first, first};

    for (int i = 1; i < program->nnodes; i++) {
        int ranks = ranks_of(&program->stays[i], of_all_programs);

        if (ranks < spread.first && i < program->nnodes - 1)
            spread.first = ranks;
        if (ranks > spread.last)
            spread.last = ranks;
    }
    return spread;
}

static void compare_ranks(struct trial *trial, const struct program *program)
{
    struct range own = spread_of(program, false),
                 all = spread_of(program, true);
    struct claim claim = {.subject = SUBJECT_HOSTS, .verb = "runs|run"};
    const struct node **fuller = NULL;
    int count = 0, total = 0;

    /* A program that starts on a node where another ends is short there. */
    if (own.last - own.first <= 1 || all.last - all.first <= 1)
        return;
    for (int i = 0; i < program->nnodes; i++) {
        total += program->stays[i].ranks;
        if (program->stays[i].ranks > own.first + 1)
            APPEND(fuller, count, program->stays[i].node);
    }
    buf_printf(&claim.text,
               "up to %d ranks, while another node of the program runs %d",
               own.last, own.first);
    fix_ranks_per_node(&claim.fix, trial->job->ranks[0].setup->launcher,
                       (total + program->nnodes - 1) / program->nnodes);
    trial_accuse_nodes(trial, &claim, fuller, count);
    free(fuller);
}

void check_uneven_ranks(struct trial *trial)
{
    if (trial->job->nnodes > 1 && trial_sees_all_ranks(trial))
        for_each_program(trial, compare_ranks);
}

static struct dict_entry *shape_of(struct dict *shapes, const struct topo *topo)
{
    int shape[] = {topo->levels[LEVEL_PACKAGE].count,
                   topo->levels[LEVEL_NUMA].count,
                   topo->levels[LEVEL_CORE].count, topo->cpus->count};

    return dict_put(shapes, shape, sizeof(shape));
}

static void accuse_of_differing(struct trial *trial, const struct node *node,
                                const struct topo *usual)
{
    struct claim claim = {.subject = SUBJECT_HOSTS, .verb = "has|have"};

    topo_describe(&claim.text, node->topo);
    buf_puts(&claim.text, ", where other nodes of the program have ");
    topo_describe(&claim.text, usual);
    trial_accuse_nodes(trial, &claim, &node, 1);
}

static void compare_shapes(struct trial *trial, const struct program *program)
{
    int *votes = xcalloc((size_t)program->nnodes, sizeof(*votes)), most = 0;
    const struct topo *usual = NULL;
    struct dict shapes = {0};

    for (int i = 0; i < program->nnodes; i++) {
        const struct topo *topo = program->stays[i].node->topo;

        if (topo->cpus->count > 0 &&
            ++votes[shape_of(&shapes, topo)->number] > most) {
            most++;
            usual = topo;
        }
    }
    for (int i = 0; i < program->nnodes && usual; i++) {
        const struct node *node = program->stays[i].node;

        if (node->topo->cpus->count > 0 &&
            shape_of(&shapes, node->topo) != shape_of(&shapes, usual))
            accuse_of_differing(trial, node, usual);
    }
    dict_free(&shapes);
    free(votes);
}

void check_nodes_differ(struct trial *trial)
{
    if (trial->job->ntopos > 1)
        for_each_program(trial, compare_shapes);
}

void check_idle_nodes(struct trial *trial)
{
    const struct job *job = trial->job;
    struct claim claim = {.subject = SUBJECT_NONE};
    int used = job->nnodes > job->nhosts ? job->nnodes : job->nhosts;

    if (job->info.granted_nodes <= used || job->info.source == SOURCE_PS)
        return;
    buf_printf(&claim.text, "the job has %d nodes, and its ranks are on %d",
               job->info.granted_nodes, used);
    docket_file(&trial->docket, trial->rule, &claim);
}

static void accuse_of_naming(struct trial *trial, const struct node *node,
                             const char *verb, const char *text)
{
    struct claim claim = {.subject = SUBJECT_HOSTS, .verb = verb};

    buf_puts(&claim.text, text);
    trial_accuse_nodes(trial, &claim, &node, 1);
}

void check_hostnames(struct trial *trial)
{
    struct dict owners = {0};

    for (int n = 0; n < trial->job->nnodes; n++) {
        const struct node *node = &trial->job->nodes[n];
        struct dict_entry *owner =
            dict_put(&owners, &node->host, sizeof(node->host));
        if (node_has_several_names(node))
            accuse_of_naming(trial, node, "shares|share",
                             "a kernel, and so CPUs, with another host name");
        if (owner->value) {
            accuse_of_naming(trial, owner->value, "names|name",
                             "several kernels");
            accuse_of_naming(trial, node, "names|name", "several kernels");
        }
        owner->value = (void *)node;
    }
    dict_free(&owners);
}
