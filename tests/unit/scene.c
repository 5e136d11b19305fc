#include "config.h"

#include "scene.h"

#include "model/schema.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

struct scene *scene_create(const char *topology)
{
    struct scene *scene = xcalloc(1, sizeof(*scene));

    scene->job = job_create(SOURCE_PROBE);
    scene_add_node(scene, topology);
    return scene;
}

void scene_destroy(struct scene *scene)
{
    verdict_destroy(scene->verdict);
    policy_free(&scene->policy);
    job_destroy(scene->job);
    buf_free(&scene->text);
    free(scene);
}

struct node *scene_add_node(struct scene *scene, const char *topology)
{
    struct job *job = scene->job;
    char *host = xasprintf("node%d", job->nnodes + 1);
    struct errmsg err;
    struct node node;

    ck_assert_msg(machine_load(&scene->machine, &job->pool, topology, &err) ==
                      0,
                  "%s", err.text);
    schema_clear(&node_schema, &node);
    node.key = job->nnodes;
    node.host = pool_text(&job->pool, host);
    node.topology = scene->machine.topo.key;
    job_add_topo(job, &scene->machine.topo);
    job_add_node(job, &node);
    free(host);
    return scene_node(scene);
}

struct node *scene_node(const struct scene *scene)
{
    return &scene->job->nodes[scene->job->nnodes - 1];
}

struct rank *scene_rank(const struct scene *scene)
{
    return &scene->job->ranks[scene->job->nranks - 1];
}

const struct mask *scene_mask(struct scene *scene, const char *list)
{
    struct errmsg err;
    const struct mask *mask = pool_parse_mask(&scene->job->pool, list, &err);

    ck_assert_msg(mask, "%s", err.text);
    return mask;
}

struct setup *scene_add_rank(struct scene *scene, const char *cpus, int workers)
{
    struct job *job = scene->job;
    struct arena *arena = &job->pool.arena;
    struct setup *setup = arena_alloc(arena, sizeof(*setup));
    struct rank rank = {.id = job->nranks,
                        .pid = 1000 + job->nranks,
                        .cpu = -1,
                        .nthreads = workers,
                        .node = scene_node(scene)->key,
                        .host = scene_node(scene)->host,
                        .setup = setup};

    schema_clear(&setup_schema, setup);
    setup->launcher = LAUNCHER_HYDRA;
    setup->memory_policy = MEMORY_DEFAULT;
    setup->launch = scene_mask(scene, cpus);
    rank.threads = arena_alloc(arena, (size_t)workers * sizeof(struct thread));
    for (int i = 0; i < workers; i++)
        rank.threads[i] =
            (struct thread){.name = pool_text(&job->pool, "worker"),
                            .cpus = setup->launch,
                            .tid = -1,
                            .cpu = -1,
                            .role = ROLE_WORKER};
    job_add_rank(job, &rank);
    job->info.size = job->nranks;
    return setup;
}

void scene_set_variable(struct scene *scene, struct setup *setup,
                        const char *name, const char *value)
{
    size_t size = (size_t)setup->nvariables * sizeof(struct variable);
    struct variable *longer =
        arena_alloc(&scene->job->pool.arena, size + sizeof(*longer));

    if (size > 0)
        memcpy(longer, setup->variables, size);
    longer[setup->nvariables++] = (struct variable){name, value};
    setup->variables = longer;
}

void scene_judge(struct scene *scene, const char *policy)
{
    struct errmsg err;

    policy_free(&scene->policy);
    ck_assert_msg(policy_parse(&scene->policy, policy, strlen(policy), "policy",
                               &err) == 0,
                  "%s", err.text);
    if (!scene->verdict)
        ck_assert_msg(job_finish(scene->job, scene->policy.allowed, &err) == 0,
                      "%s", err.text);
    verdict_destroy(scene->verdict);
    scene->verdict = verdict_reach(scene->job, &scene->policy);
}

const char *scene_findings(struct scene *scene, enum severity least)
{
    struct buf *out = &scene->text;

    out->length = 0;
    for (int i = 0; i < scene->verdict->nfindings; i++) {
        const struct finding *finding = &scene->verdict->findings[i];
        if (finding->severity < least)
            continue;
        buf_separate(out, "; ");
        buf_printf(out, "%s %s%s", severity_name(finding->severity),
                   finding->rule->id, finding->ranks.count > 0 ? " " : "");
        ranges_format(out, &finding->ranks, 0);
    }
    return buf_text(out);
}

const struct finding *scene_finding(const struct scene *scene, const char *rule)
{
    for (int i = 0; i < scene->verdict->nfindings; i++)
        if (strcmp(scene->verdict->findings[i].rule->id, rule) == 0)
            return &scene->verdict->findings[i];
    return NULL;
}

const char *scene_render(struct scene *scene, render_fn *render)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = xcheck(open_memstream(&text, &length));

    render(stream, scene->verdict, &(struct style){.width = 100});
    fclose(stream);
    scene->text.length = 0;
    buf_add(&scene->text, text, length);
    free(text);
    return buf_text(&scene->text);
}
