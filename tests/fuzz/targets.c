#include "config.h"

#include "targets.h"

#include "model/masklist.h"
#include "model/report_read.h"
#include "model/schema.h"
#include "model/wire.h"
#include "observe/cgroup.h"
#include "observe/launch.h"
#include "observe/machine.h"
#include "observe/memory.h"
#include "observe/openmp.h"
#include "observe/procfs.h"
#include "observe/terms.h"
#include "render/render.h"
#include "watch/merge.h"

#include <stdlib.h>
#include <string.h>

static int judge_and_draw(struct job *job, const char *text, size_t length)
{
    struct policy policy = {0};
    struct errmsg err;
    int result = policy_parse(&policy, text, length, "policy", &err);

    if (result == 0)
        result = job_finish(job, policy.allowed, &err);
    if (result == 0) {
        struct verdict *verdict = verdict_reach(job, &policy);
        FILE *null = xcheck(fopen("/dev/null", "w"));
        for (int i = 0; format_names[i]; i++)
            formats[i].render(null, verdict, &(struct style){.width = 80});
        fclose(null);
        verdict_destroy(verdict);
    }
    policy_free(&policy);
    return result;
}

static int parse_masks(char *data, size_t size)
{
    struct pool pool = {0};
    struct masklist masks;
    struct errmsg err;
    int result = masklist_parse(&masks, &pool, data, &err);

    pool_parse_mask(&pool, data, &err);
    pool_unpack_mask(&pool, data, size);
    pool_free(&pool);
    return result;
}

/* Policies are put to three ranks, of which two overlap. */
static void add_small_job(struct job *job)
{
    static const char *const masks[] = {"0-1", "1-4", "6"};
    struct machine machine;
    struct errmsg err;
    struct setup setup;
    struct node node;

    machine_load(&machine, &job->pool, "pack:2 numa:1 core:2 pu:2", &err);
    job_add_topo(job, &machine.topo);
    schema_clear(&node_schema, &node);
    node.key = 0;
    node.topology = machine.topo.key;
    job_add_node(job, &node);
    schema_clear(&setup_schema, &setup);
    for (int i = 0; i < COUNT_OF(masks); i++) {
        setup.launcher = LAUNCHER_SLURM;
        setup.launch = pool_parse_mask(&job->pool, masks[i], &err);
        struct thread thread = {"worker", setup.launch, .role = ROLE_WORKER};
        job_add_rank(
            job, &(struct rank){.id = i,
                                .host = "host",
                                .setup = wire_share_setup(job, &setup),
                                .nthreads = 1,
                                .threads = arena_copy(&job->pool.arena, &thread,
                                                      sizeof(thread))});
    }
}

static int parse_policy(char *data, size_t size)
{
    struct job *job = job_create(SOURCE_PROBE);

    add_small_job(job);
    int result = judge_and_draw(job, data, size);
    job_destroy(job);
    return result;
}

static int parse_proc(char *data, size_t size)
{
    struct pool pool = {0};
    struct setup setup = {0};
    struct task_stat stat;
    int parsed = (procfs_parse_stat(data, &stat) == 0) +
                 (memory_parse_policy(&setup, &pool, data) == 0) +
                 (openmp_find_duplicates(&pool, data) != NULL) +
                 (procfs_field(data, "Tgid") != NULL);

    (void)size;
    pool_free(&pool);
    return parsed > 0 ? 0 : -1;
}

/* The text of /proc/PID/cgroup, a form feed, and that of mountinfo. */
static int parse_cgroup(char *data, size_t size)
{
    const char *membership = strsep(&data, "\f");
    struct pool pool = {0};
    struct setup setup = {0};

    (void)size;
    if (data)
        cgroup_read(&setup, &pool, membership, data);
    pool_free(&pool);
    return data ? 0 : -1;
}

/* One variable a line. */
static int parse_environment(char *data, size_t size)
{
    struct env env = {{data, size, size + 1}};
    struct job *job = job_create(SOURCE_PS);
    struct setup setup = {0};

    for (size_t i = 0; i < size; i++)
        if (data[i] == '\n')
            data[i] = '\0';
    struct launch launch = launch_detect(&env, -1);
    terms_of_rank(&setup, &job->pool, &launch, &env);
    terms_of_job(job, &launch, &env);
    job_destroy(job);
    return launch.launcher == LAUNCHER_NONE ? -1 : 0;
}

/* A node's file, whose entries hold the wire records that MPI carries too. */
static int parse_records(char *data, size_t size)
{
    struct job *job = job_create(SOURCE_RUN);
    struct buf contents = {0}, policy = {0};
    struct merge merge = {0};
    struct errmsg err;

    buf_add(&contents, data, size);
    int result = merge_add_file(&merge, &contents, &err);
    if (merge_build(&merge, job, &policy, &err) < 0 ||
        judge_and_draw(job, buf_text(&policy), policy.length) < 0)
        result = -1;
    merge_free(&merge);
    buf_free(&policy);
    job_destroy(job);
    return result;
}

static int parse_report(char *data, size_t size)
{
    struct job *job = job_create(SOURCE_RUN);
    FILE *file = xcheck(fmemopen(data, size, "r"));
    struct buf policy = {0};
    struct errmsg err;
    int result = report_read(job, &policy, file, "report", &err);

    if (result == 0)
        result = judge_and_draw(job, buf_text(&policy), policy.length);
    fclose(file);
    buf_free(&policy);
    job_destroy(job);
    return result;
}

const struct fuzz_target fuzz_targets[] = {
    {"masks", parse_masks},
    {"policy", parse_policy},
    {"proc", parse_proc},
    {"cgroup", parse_cgroup},
    {"environment", parse_environment},
    {"records", parse_records},
    {"report", parse_report},
};

const int fuzz_target_count = COUNT_OF(fuzz_targets);
