#include "config.h"

#include "probe/self.h"

#include "cli/handover.h"
#include "cli/intent.h"
#include "model/wire.h"
#include "observe/process.h"
#include "observe/procfs.h"
#include "probe/team.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#define PROBE_NAME "bindcheck"

void self_init(struct self *self, int argc, char **argv)
{
    /* Before any thread starts, as threads inherit it. */
    prctl(PR_SET_NAME, PROBE_NAME);
    *self =
        (struct self){.env = env_of_self(), .job = job_create(SOURCE_PROBE)};
    self->launch = launch_detect(&self->env, getpid());
    self->misused =
        options_parse(&self->options, argc, argv, &self->err) < 0 ||
        (!self_only_asks(self) &&
         intent_for_job(&self->policy, &self->options, &self->err) < 0);
}

void self_free(struct self *self)
{
    options_free(&self->options);
    policy_free(&self->policy);
    env_free(&self->env);
    job_destroy(self->job);
    census_free(&self->census);
}

bool self_only_asks(const struct self *self)
{
    return !self->misused && (self->options.help || self->options.version);
}

static void add_error(struct buf *records, int id, const char *text)
{
    char *message = id ? xasprintf("rank %d: %s", id, text) : xstrdup(text);

    wire_put(records, RECORD_ERROR, message);
    free(message);
}

static struct {
    void (*rescue)(struct buf *records);
    int id;
} starting;

static void catch_exit(void)
{
    struct buf records = {0};

    if (!starting.rescue)
        return;
    add_error(&records, starting.id,
              "the OpenMP runtime could not start its team; check the thread "
              "count, and that GOMP_CPU_AFFINITY names only CPUs that exist");
    starting.rescue(&records);
}

static struct team start_team(struct self *self, int id,
                              void (*rescue)(struct buf *records))
{
    if (self->options.measure_ns > 0 && self->launch.local_rank <= 0)
        self->census = census_take();
    starting.rescue = rescue;
    starting.id = id;
    atexit(catch_exit);

    struct team team =
        team_start(options_team(&self->options), self->options.measure_ns);

    starting.rescue = NULL;
    return team;
}

static struct thread describe_thread(struct pool *pool, int tid, enum role role)
{
    struct thread thread = {.id = -1,
                            .tid = tid,
                            .cpu = -1,
                            .role = role,
                            .cpus = procfs_mask(pool, tid)};
    struct task_stat stat;

    if (procfs_stat(getpid(), tid, &stat) == 0) {
        thread.name = pool_text(pool, stat.name);
        thread.cpu = stat.cpu;
    }
    return thread;
}

static void add_workers(struct rank *rank, struct pool *pool,
                        const struct team *team)
{
    for (int i = 0; i < team->count; i++) {
        const struct member *member = &team->members[i];
        struct thread thread = describe_thread(pool, member->tid, ROLE_WORKER);

        if (!thread.name)
            thread.name = i ? "openmp_worker" : PROBE_NAME;
        thread.cpu = member->cpu;
        thread.stats = member->stats.wall_ns > 0 ? &member->stats : NULL;
        APPEND(rank->threads, rank->nthreads, thread);
    }
}

static int add_helpers(struct rank *rank, struct pool *pool)
{
    int *tids, count = procfs_threads(getpid(), &tids);
    struct dict workers = {0};

    for (int i = 0; i < rank->nthreads; i++)
        dict_put(&workers, &rank->threads[i].tid, sizeof(int));
    for (int i = 0; i < count; i++) {
        if (dict_get(&workers, &tids[i], sizeof(int)))
            continue;

        struct thread thread = describe_thread(pool, tids[i], ROLE_HELPER);

        if (thread.name)
            APPEND(rank->threads, rank->nthreads, thread);
    }
    dict_free(&workers);
    free(tids);
    return count < 0 ? -1 : 0;
}

static void describe_setup(struct setup *setup, struct self *self, int program,
                           bool after_init)
{
    struct pool *pool = &self->job->pool;
    const char *handed = env_get(&self->env, HANDOVER_LAUNCH_MASK);
    struct errmsg err;

    process_observe(setup, self->job, getpid(), &self->env, &self->launch);
    setup->launch = handed ? pool_parse_mask(pool, handed, &err) : NULL;
    if (!setup->launch)
        process_note_unknown(&setup->unknown, pool, "launch mask");
    setup->after_init = after_init ? procfs_mask(pool, 0) : NULL;
    /* Under srun, MPI calls every component program 0. */
    if (program > setup->program)
        setup->program = program;
    if (options_team(&self->options) > 0)
        setup->asked_threads = options_team(&self->options);
}

void self_add_rank(struct buf *records, struct self *self, int id, int program,
                   bool after_init, void (*rescue)(struct buf *records))
{
    struct pool *pool = &self->job->pool;
    struct setup setup;
    struct rank rank = {.id = id,
                        .pid = getpid(),
                        .node = host_key(),
                        .host = host_name(pool),
                        .setup = &setup};

    if (self->misused || self_only_asks(self)) {
        add_error(records, id,
                  self->misused
                      ? self->err.text
                      : "--help and --version go on every rank, or on none");
        return;
    }
    describe_setup(&setup, self, program, after_init);

    struct team team = start_team(self, id, rescue);

    setup.default_team = team.default_size;
    if (team.caveat)
        self->job->info.caveat = team.caveat;
    rank.cpu = team.members[0].cpu;
    add_workers(&rank, pool, &team);
    if (add_helpers(&rank, pool) < 0)
        process_note_unknown(&setup.unknown, pool, "helper threads");
    wire_put(records, RECORD_RANK, &rank);
    free(rank.threads);
    free(team.members);
}

void self_add_node(struct buf *records, struct buf *topology, struct self *self)
{
    struct pool *pool = &self->job->pool;
    struct node node;
    struct topo topo;

    host_observe(&node, &topo, pool);
    if (self->census.count > 0)
        foreign_observe(&node, pool, &self->census, NULL, NULL);
    else
        foreign_glance(&node, pool);
    wire_put(records, RECORD_NODE, &node);
    wire_put(topology, RECORD_TOPOLOGY, &topo);
}
