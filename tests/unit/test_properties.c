/* What must hold for every layout. Each round has its own fixed seed. */
#include "config.h"

#include "model/bitmap.h"
#include "model/report_read.h"
#include "plan/plan.h"
#include "scene.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 20, LAYOUTS = 60, MOST_CPUS = 256 };

static unsigned short state[3];

/* In this generator a bit affects only higher ones, so the seed goes in at the
 * bottom and numbers come from the top. */
static void seed(int round, int layout)
{
    memcpy(state,
           (unsigned short[]){(unsigned short)layout, (unsigned short)round,
                              0x330e},
           sizeof(state));
    erand48(state);
}

static int below(int limit)
{
    return (int)(erand48(state) * limit);
}

/* A machine whose CPU at each logical position has the OS number in 'os'. */
struct shape {
    int packages, domains, caches, cores, siblings, cpus;
    int os[MOST_CPUS];
};

static struct shape random_shape(void)
{
    struct shape shape;

    shape.packages = 1 + below(2);
    shape.domains = 1 + below(3);
    shape.caches = 1 + below(2);
    shape.cores = 1 + below(4);
    shape.siblings = 1 << below(3);
    shape.cpus = shape.packages * shape.domains * shape.caches * shape.cores *
                 shape.siblings;
    for (int i = 0; i < shape.cpus; i++)
        shape.os[i] = i;
    return shape;
}

static void shuffle(struct shape *shape)
{
    for (int i = shape->cpus - 1; i > 0; i--) {
        int other = below(i + 1), os = shape->os[i];
        shape->os[i] = shape->os[other];
        shape->os[other] = os;
    }
}

static char *describe(const struct shape *shape)
{
    struct buf text = {0};

    buf_printf(&text,
               "pack:%d numa:%d l3:%d core:%d pu:%d(indexes=", shape->packages,
               shape->domains, shape->caches, shape->cores, shape->siblings);
    for (int i = 0; i < shape->cpus; i++)
        buf_printf(&text, "%d%c", shape->os[i],
                   i + 1 < shape->cpus ? ',' : ')');
    return buf_take(&text);
}

/* A run of CPUs, or of the first CPU of each core, as launchers hand out. */
static char *random_cpus(const struct shape *shape)
{
    int step = below(2) ? 1 : shape->siblings, first = below(shape->cpus);
    int count = below(8) == 0 ? shape->cpus : 1 << below(4);
    struct buf list = {0};

    for (int i = 0; i < count; i++)
        buf_printf(&list, "%s%d", i ? "," : "",
                   shape->os[(first + i * step) % shape->cpus]);
    return buf_take(&list);
}

static void add_random_rank(struct scene *scene, const struct shape *shape)
{
    char *cpus = random_cpus(shape), *own = random_cpus(shape);
    struct setup *setup = scene_add_rank(scene, cpus, 1 + below(3));

    if (below(8) == 0)
        scene_rank(scene)->threads[0].cpus = scene_mask(scene, own);
    setup->launcher = (enum launcher)below(LAUNCHER_OTHER + 1);
    setup->default_team = below(2) ? setup->launch->count : -1;
    if (below(8) == 0)
        setup->memory_policy = MEMORY_INTERLEAVE;
    free(cpus);
    free(own);
}

static struct scene *random_scene(const struct shape *shape)
{
    char *topology = describe(shape);
    struct scene *scene = scene_create(topology);

    for (int nodes = 1 + below(2); nodes > 0; nodes--) {
        for (int ranks = 1 + below(6); ranks > 0; ranks--)
            add_random_rank(scene, shape);
        if (nodes > 1)
            scene_add_node(scene, topology);
    }
    free(topology);
    scene_judge(scene, "");
    return scene;
}

/* Try every way of giving each worker a CPU of 'free_cpus', or none. */
static int most_placed(const unsigned *masks, int count, unsigned free_cpus)
{
    if (count == 0)
        return 0;
    int best = most_placed(masks + 1, count - 1, free_cpus);
    for (unsigned left = *masks & free_cpus; left && best < count;
         left &= left - 1) {
        int placed =
            1 + most_placed(masks + 1, count - 1, free_cpus & ~(left & -left));
        best = placed > best ? placed : best;
    }
    return best;
}

static bool may_be_left_out(unsigned *masks, int count, int worker)
{
    unsigned own = masks[worker];
    int with = most_placed(masks, count, ~0U);

    masks[worker] = 0;
    int without = most_placed(masks, count, ~0U);
    masks[worker] = own;
    return with == without;
}

static unsigned pin_at_random(struct scene *scene, struct thread *worker)
{
    hwloc_bitmap_t cpus = xbitmap(NULL);

    for (int count = 1 + below(3); count > 0; count--)
        bitmap_set(cpus, below(6));
    worker->cpus = pool_mask(&scene->job->pool, cpus);
    hwloc_bitmap_free(cpus);
    return (unsigned)hwloc_bitmap_to_ulong(worker->cpus->bits);
}

TEST_ROUNDS(oversubscribed_agrees_with_brute_force, ROUNDS)
{
    for (int layout = 0; layout < LAYOUTS; layout++) {
        struct scene *scene = scene_create("core:6 pu:1");
        unsigned masks[8], expected = 0, named = 0;
        int owners[8], count = 0;

        seed(_i, layout);
        for (int rank = 0, ranks = 1 + below(4); rank < ranks; rank++) {
            scene_add_rank(scene, "0-5", 1 + below(2));
            for (int t = 0; t < scene_rank(scene)->nthreads; t++) {
                owners[count] = rank;
                masks[count++] =
                    pin_at_random(scene, &scene_rank(scene)->threads[t]);
            }
        }
        for (int i = 0; i < count; i++)
            expected |= (unsigned)may_be_left_out(masks, count, i) << owners[i];
        scene_judge(scene, "");
        const struct finding *found = scene_finding(scene, "oversubscribed");
        for (int rank = 0; found && rank < scene->job->nranks; rank++)
            named |= (unsigned)ranges_contain(&found->ranks, rank) << rank;
        ck_assert_uint_eq(named, expected);
        scene_destroy(scene);
    }
}

/* Findings fold by their text, which has CPU numbers: compare rank by rank. */
static uint64_t rules_against(const struct scene *scene, int rank,
                              enum severity severity)
{
    uint64_t found = 0;

    for (int i = 0; i < scene->verdict->nfindings; i++) {
        const struct finding *finding = &scene->verdict->findings[i];
        if (finding->severity == severity &&
            ranges_contain(&finding->ranks, rank))
            found |= UINT64_C(1) << (finding->rule - rules);
    }
    return found;
}

TEST_ROUNDS(verdicts_do_not_depend_on_cpu_numbers, ROUNDS)
{
    static const char policy[] =
        "within=numa\nbind=core\nexclusive=l3\nthread-exclusive=core\n"
        "cover=package\ncpus-per-core=1\ncores-per-rank=2";

    for (int layout = 0; layout < LAYOUTS; layout++) {
        struct scene *scenes[2];

        seed(_i, layout);
        struct shape shapes[2] = {random_shape()};
        shapes[1] = shapes[0];
        shuffle(&shapes[1]);
        for (int i = 0; i < 2; i++) {
            seed(_i + ROUNDS, layout);
            scenes[i] = random_scene(&shapes[i]);
            scene_judge(scenes[i], layout % 2 ? policy : "");
        }
        for (int rank = 0; rank < scenes[0]->job->nranks; rank++)
            for (enum severity s = SEVERITY_NOTE; s <= SEVERITY_ERROR; s++)
                ck_assert_msg(rules_against(scenes[0], rank, s) ==
                                  rules_against(scenes[1], rank, s),
                              "layout %d: '%s', but renumbered '%s'", layout,
                              scene_findings(scenes[0], s),
                              scene_findings(scenes[1], s));
        scene_destroy(scenes[0]);
        scene_destroy(scenes[1]);
    }
}

static struct scene *reopen(char *report)
{
    struct scene *scene = xcalloc(1, sizeof(*scene));
    FILE *file = xcheck(fmemopen(report, strlen(report), "r"));
    struct buf policy = {0};
    struct errmsg err;

    scene->job = job_create(SOURCE_RUN);
    ck_assert_msg(report_read(scene->job, &policy, file, "saved", &err) == 0,
                  "%s", err.text);
    scene_judge(scene, buf_text(&policy));
    buf_free(&policy);
    fclose(file);
    return scene;
}

TEST_ROUNDS(a_saved_report_gives_the_same_findings, ROUNDS)
{
    for (int layout = 0; layout < LAYOUTS; layout++) {
        seed(_i, layout);
        struct shape shape = random_shape();
        shuffle(&shape);
        struct scene *first = random_scene(&shape);
        scene_judge(first,
                    layout % 2 ? "warn:within@0-2=core\nignore=unbound" : "");
        scene_render(first, render_json);

        struct scene *second = reopen(buf_text(&first->text));
        ck_assert_msg(
            strcmp(scene_render(second, render_json), first->text.data) == 0,
            "layout %d changed", layout);
        scene_destroy(first);
        scene_destroy(second);
    }
}

TEST_ROUNDS(a_layout_meets_its_own_policy, ROUNDS)
{
    for (int layout = 0; layout < LAYOUTS; layout++) {
        seed(_i, layout);
        struct shape shape = random_shape();
        shuffle(&shape);
        struct scene *scene = random_scene(&shape);

        scene_judge(scene, scene_render(scene, render_policy));
        ck_assert_int_ge(scene->policy.nexpectations, 8);
        ck_assert_ptr_null(scene_finding(scene, "expectation"));
        scene_destroy(scene);
    }
}

static struct scene *empty_scene(const struct shape *shape)
{
    char *topology = describe(shape);
    struct scene *scene = scene_create(topology);

    free(topology);
    return scene;
}

/* Sites keep some cores back for the system. */
static const struct mask *random_allocation(struct scene *scene)
{
    const struct topo *topo = &scene->machine.topo;
    int cores = topo->levels[LEVEL_CORE].count;
    hwloc_bitmap_t cpus = xbitmap(topo->cpus->bits);

    for (int kept = below(2) ? 0 : below(cores); kept > 0; kept--)
        hwloc_bitmap_andnot(cpus, cpus,
                            topo_cpus_of(topo, LEVEL_CORE, below(cores)));
    const struct mask *allowed = pool_mask(&scene->job->pool, cpus);
    hwloc_bitmap_free(cpus);
    return allowed;
}

static void add_planned_ranks(struct scene *scene, bool equal)
{
    const struct mask *allowed = random_allocation(scene);
    int threads[MOST_CPUS],
        room = below(2) ? allowed->count : 1 + below(allowed->count);
    struct plan_request request = {&scene->machine.topo, allowed->bits,
                                   .nranks = 1 + below(room < 24 ? room : 24),
                                   .threads = threads};
    struct errmsg err;
    struct plan plan;

    for (int i = 0; i < request.nranks; i++)
        threads[i] =
            equal ? room / request.nranks : 1 + below(room / request.nranks);
    ck_assert_msg(plan_make(&plan, &request, &err) == 0, "%s", err.text);
    for (int i = 0; i < request.nranks; i++) {
        const struct mask *cpus = pool_mask(&scene->job->pool, plan.cpus[i]);
        ck_assert(hwloc_bitmap_isincluded(cpus->bits, allowed->bits));
        scene_add_rank(scene, cpus->list, threads[i])->cpuset = allowed;
    }
    plan_free(&plan);
}

TEST_ROUNDS(plans_raise_no_warning, ROUNDS)
{
    for (int layout = 0; layout < 5 * LAYOUTS; layout++) {
        seed(_i, layout);
        struct shape shape = random_shape();
        shuffle(&shape);
        struct scene *scene = empty_scene(&shape);

        add_planned_ranks(scene, layout % 4 != 0);
        scene_judge(scene, "exclusive=hwthread");
        ck_assert_msg(!*scene_findings(scene, SEVERITY_WARNING),
                      "layout %d: %.3000s", layout,
                      scene_render(scene, render_table));
        scene_destroy(scene);
    }
}

static struct plan plan_equal_ranks(const struct topo *topo,
                                    hwloc_const_bitmap_t allowed, int nranks,
                                    int size)
{
    int threads[MOST_CPUS];
    struct plan_request request = {topo, allowed, .nranks = nranks,
                                   .threads = threads};
    struct errmsg err;
    struct plan plan;

    for (int i = 0; i < nranks; i++)
        threads[i] = size;
    ck_assert_msg(plan_make(&plan, &request, &err) == 0, "%s", err.text);
    return plan;
}

static int count_room_for_whole(const struct topo *topo,
                                hwloc_const_bitmap_t allowed, int size)
{
    int room = 0;

    for (int i = 0; i < topo->levels[LEVEL_NUMA].count; i++) {
        hwloc_bitmap_t cpus =
            bitmap_and(allowed, topo_cpus_of(topo, LEVEL_NUMA, i));
        room += topo_count(topo, LEVEL_CORE, cpus) / size;
        hwloc_bitmap_free(cpus);
    }
    return room;
}

/* The judge excuses the splits that a plan makes, so a plan must need them.
 * Among three domains or more, it may split several ranks to scatter none. */
TEST_ROUNDS(plans_split_no_more_equal_ranks_than_they_must, ROUNDS)
{
    for (int layout = 0; layout < 5 * LAYOUTS; layout++) {
        seed(_i, layout);
        struct shape shape = random_shape();
        struct scene *scene = empty_scene(&shape);
        const struct topo *topo = &scene->machine.topo;
        hwloc_const_bitmap_t allowed = random_allocation(scene)->bits;
        int cores = topo_count(topo, LEVEL_CORE, allowed), whole = 0;
        int size = 1 + below(cores < 8 ? cores : 8);
        int nranks = 1 + below(cores / size);
        int room = count_room_for_whole(topo, allowed, size);
        struct plan plan = plan_equal_ranks(topo, allowed, nranks, size);

        for (int i = 0; i < nranks; i++)
            whole += topo_count(topo, LEVEL_NUMA, plan.cpus[i]) == 1;
        if (room >= nranks || topo_count(topo, LEVEL_NUMA, allowed) < 3)
            ck_assert_msg(
                whole == (room < nranks ? room : nranks),
                "layout %d: %d of %d ranks are whole, with room for %d", layout,
                whole, nranks, room);
        plan_free(&plan);
        scene_destroy(scene);
    }
}

TEST_ROUNDS(plans_give_a_rank_at_most_one_domain_too_many, ROUNDS)
{
    for (int layout = 0; layout < 5 * LAYOUTS; layout++) {
        seed(_i, layout);
        struct shape shape = random_shape();
        struct scene *scene = empty_scene(&shape);
        const struct topo *topo = &scene->machine.topo;
        int cores = topo->levels[LEVEL_CORE].count, size = 1 + below(cores);
        int domain = shape.caches * shape.cores;
        int needed = (size + domain - 1) / domain;
        struct plan plan =
            plan_equal_ranks(topo, topo->cpus->bits, cores / size, size);

        for (int i = 0; i < cores / size; i++)
            ck_assert_msg(topo_count(topo, LEVEL_NUMA, plan.cpus[i]) <=
                              needed + 1,
                          "layout %d: rank %d of %d cores, in domains of %d",
                          layout, i, size, domain);
        plan_free(&plan);
        scene_destroy(scene);
    }
}
