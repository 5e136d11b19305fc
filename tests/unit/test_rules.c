/* Rules whose evidence `preview` cannot state. tests/cases has the rest. */
#include "config.h"

#include "scene.h"
#include "unit.h"
#include "util/clock.h"

#include <string.h>

static void set_quota(struct scene *scene, struct setup *setup, int cgroup,
                      int millicpus)
{
    struct quota quota = {cgroup, "pod", millicpus};

    setup->quotas = arena_copy(&scene->job->pool.arena, &quota, sizeof(quota));
    setup->nquotas = 1;
}

TEST_ROUNDS(a_quota_counts_all_the_workers_under_it, 4)
{
    static const int millicpus[] = {4000, 3500, 3000, 500};
    static const char *const expected[] = {
        "", "warning quota 0-1", "error quota 0-1", "error quota 0-1"};
    struct scene *scene = scene_create(TWO_SOCKETS);

    set_quota(scene, scene_add_rank(scene, "0-1", 2), 7, millicpus[_i]);
    set_quota(scene, scene_add_rank(scene, "4-5", 2), 7, millicpus[_i]);
    scene_judge(scene, "");
    ASSERT_ALARMS(scene, expected[_i]);
    scene_destroy(scene);
}

TEST(separate_quotas_do_not_add_up)
{
    struct scene *scene = scene_create(TWO_SOCKETS);

    set_quota(scene, scene_add_rank(scene, "0-1", 2), 7, 2000);
    set_quota(scene, scene_add_rank(scene, "4-5", 2), 8, 2000);
    scene_judge(scene, "");
    ASSERT_ALARMS(scene, "");
    scene_destroy(scene);
}

TEST(unbound_ranks_under_a_quota_are_only_noted)
{
    struct scene *scene = scene_create(TWO_SOCKETS);

    for (int i = 0; i < 2; i++)
        set_quota(scene, scene_add_rank(scene, "0-15", 1), 7, 2000);
    scene_judge(scene, "");
    ck_assert_str_eq(scene_findings(scene, SEVERITY_NOTE), "note unbound 0-1");
    scene_destroy(scene);
}

TEST_ROUNDS(the_default_team_of_pbs_is_a_warning_unless_ranks_collide, 2)
{
    struct scene *scene = scene_create("core:4 pu:1");

    for (int i = 0; i < 2; i++) {
        struct setup *setup =
            scene_add_rank(scene, i && _i == 0 ? "1" : "0", 4);
        scene_set_variable(scene, setup, "OMP_NUM_THREADS", "4");
        scene_set_variable(scene, setup, "NCPUS", "4");
    }
    scene_judge(scene, "");
    ASSERT_ALARMS(scene, _i ? "error oversubscribed 0-1"
                            : "warning oversubscribed 0-1");
    scene_destroy(scene);
}

TEST(helpers_are_never_load)
{
    struct scene *scene = scene_create(TWO_SOCKETS);

    scene_add_rank(scene, "0", 3);
    scene_rank(scene)->threads[1].role = ROLE_HELPER;
    scene_rank(scene)->threads[2].role = ROLE_HELPER;
    scene_judge(scene, "threads=1");
    ASSERT_ALARMS(scene, "");
    scene_destroy(scene);
}

TEST_ROUNDS(a_lighter_last_node_is_not_uneven, 4)
{
    static const int ranks[][3] = {{4, 4, 1}, {4, 3, 4}, {4, 2, 4}, {2, 2, 4}};
    static const char *const expected[] = {
        "", "", "warning uneven-ranks 0-3,6-9", "warning uneven-ranks 4-7"};
    struct scene *scene = scene_create("core:4 pu:1");

    for (int node = 0; node < 3; node++) {
        for (int i = 0; i < ranks[_i][node]; i++)
            scene_add_rank(scene, (char[]){(char)('0' + i), 0}, 1);
        scene_add_node(scene, "core:4 pu:1");
    }
    scene_judge(scene, "");
    ASSERT_ALARMS(scene, expected[_i]);
    scene_destroy(scene);
}

TEST_ROUNDS(nodes_may_differ_only_between_programs, 2)
{
    struct scene *scene = scene_create("core:4 pu:2");

    scene_add_rank(scene, "0", 1)->program = 0;
    scene_add_node(scene, "core:4 pu:1");
    scene_add_rank(scene, "0", 1)->program = _i;
    scene_add_node(scene, "core:4 pu:2");
    scene_add_rank(scene, "0", 1)->program = 0;
    scene_judge(scene, "");
    ASSERT_ALARMS(scene, _i ? "" : "warning nodes-differ 1");
    scene_destroy(scene);
}

TEST(each_node_is_judged_by_its_own_topology)
{
    struct scene *scene = scene_create("core:2 pu:2(indexes=0,2,1,3)");

    for (int node = 0; node < 2; node++) {
        scene_add_rank(scene, "0", 1);
        scene_add_rank(scene, "1", 1);
        scene_add_node(scene, "core:2 pu:2");
    }
    scene_judge(scene, "");
    ASSERT_ALARMS(scene, "warning smt-sharing 2-3");
    scene_destroy(scene);
}

TEST_ROUNDS(cpus_that_a_scheduler_did_not_grant_are_not_idle, 2)
{
    struct scene *scene = scene_create(TWO_SOCKETS);

    scene_add_rank(scene, "0", 1)->granted_cpus = _i ? 16 : 2;
    scene_add_rank(scene, "8", 1)->granted_cpus = _i ? 16 : 2;
    scene_judge(scene, "");
    ASSERT_ALARMS(scene,
                  _i ? "warning smt-sharing 0-1; warning imbalance 0-1" : "");
    scene_destroy(scene);
}

TEST_ROUNDS(foreign_load_counts_only_if_the_workers_no_longer_fit, 2)
{
    struct scene *scene = scene_create("core:4 pu:1");
    struct foreign_thread other = {99, "miner",
                                   scene_mask(scene, _i ? "0-1" : "0-3")};

    scene_node(scene)->foreign = &other;
    scene_node(scene)->nforeign = 1;
    scene_add_rank(scene, "0", 1);
    scene_add_rank(scene, "1", 1);
    scene_judge(scene, "");
    ASSERT_ALARMS(scene, _i ? "warning foreign-load 0-1" : "");
    scene_destroy(scene);
}

TEST_ROUNDS(contention_starts_above_a_quarter, 2)
{
    struct sched_stats stats = {NS_PER_SECOND, NS_PER_SECOND / 2,
                                NS_PER_SECOND / 4 + _i};
    struct scene *scene = scene_create("core:4 pu:1");

    scene_add_rank(scene, "0", 1);
    scene_rank(scene)->threads[0].stats = &stats;
    scene_judge(scene, "");
    ASSERT_ALARMS(scene, _i ? "warning contention 0" : "");
    scene_destroy(scene);
}

TEST_ROUNDS(pinning_inside_the_launch_mask_is_no_rebinding, 3)
{
    static const char *const second[] = {"1", "0", "5"};
    static const char *const expected[] = {
        "", "error oversubscribed 0; warning rebound 0", "warning rebound 0"};
    struct scene *scene = scene_create(TWO_SOCKETS);

    scene_add_rank(scene, "0-3", 2);
    scene_rank(scene)->threads[0].cpus = scene_mask(scene, "0");
    scene_rank(scene)->threads[1].cpus = scene_mask(scene, second[_i]);
    scene_judge(scene, "");
    ASSERT_ALARMS(scene, expected[_i]);
    scene_destroy(scene);
}

TEST_ROUNDS(isolated_cpus_are_fine_for_pinned_workers, 2)
{
    struct scene *scene = scene_create("core:4 pu:1");

    scene_node(scene)->isolated = scene_mask(scene, "2-3");
    scene_add_rank(scene, _i ? "2-3" : "2", 1);
    scene_add_rank(scene, _i ? "2-3" : "3", 1);
    scene_judge(scene, "");
    ASSERT_ALARMS(scene, _i ? "warning isolated-cpus 0-1" : "");
    scene_destroy(scene);
}

TEST_ROUNDS(only_a_run_can_be_incomplete, 2)
{
    struct scene *scene = scene_create(TWO_SOCKETS);

    scene_add_rank(scene, "0", 1);
    scene_add_rank(scene, "1", 1);
    scene->job->info.source = _i ? SOURCE_RUN : SOURCE_PS;
    scene->job->info.size = 4;
    scene_judge(scene, "");
    ASSERT_ALARMS(scene, _i ? "error incomplete 2-3" : "");
    scene_destroy(scene);
}

TEST(unused_nodes_of_the_job_are_noted)
{
    struct scene *scene = scene_create("core:1 pu:1");

    scene_add_rank(scene, "0", 1);
    scene->job->info.granted_nodes = 4;
    scene_judge(scene, "");
    ck_assert_str_eq(scene_findings(scene, SEVERITY_NOTE), "note idle-nodes");
    scene_destroy(scene);
}

TEST(containers_on_one_kernel_get_no_line_that_would_fail_again)
{
    struct scene *scene = scene_create(TWO_SOCKETS);

    scene_add_rank(scene, "0", 1);
    scene_add_rank(scene, "0", 1);
    scene_rank(scene)->host = pool_text(&scene->job->pool, "other");
    scene_judge(scene, "");
    ASSERT_HOLDS(scene_finding(scene, "oversubscribed")->fix,
                 "cpuset of its own");
    ck_assert_ptr_nonnull(scene_finding(scene, "hostnames"));
    scene_destroy(scene);
}

static const struct {
    enum launcher launcher;
    const char *cause, *fix;
} crowded_launches[] = {
    {LAUNCHER_OPENMPI4, "one core by default", "--map-by ppr:2:node:PE=4"},
    {LAUNCHER_OPENMPI5, "one core by default", "--map-by ppr:2:node:PE=4"},
    {LAUNCHER_SLURM, "srun without -c", "srun -n 2 --ntasks-per-node=2 -c 8"},
    {LAUNCHER_HYDRA, "OMP_NUM_THREADS=4", "mpiexec -n 2 -bind-to core:4"},
    {LAUNCHER_INTEL, "OMP_NUM_THREADS=4", "I_MPI_PIN_DOMAIN='[0xf,0xf0]'"},
    {LAUNCHER_PALS, "OMP_NUM_THREADS=4", "--cpu-bind list:0-3:4-7"},
    {LAUNCHER_FLUX, "OMP_NUM_THREADS=4", "flux run"},
    {LAUNCHER_JSRUN, "OMP_NUM_THREADS=4", "jsrun"},
    {LAUNCHER_TORCHRUN, "OMP_NUM_THREADS=4", "taskset -c ${c[LOCAL_RANK]}"},
};

TEST_ROUNDS(causes_and_fixes_are_those_of_the_launcher,
            COUNT_OF(crowded_launches))
{
    struct scene *scene = scene_create(TWO_SOCKETS);

    for (int i = 0; i < 2; i++) {
        struct setup *setup = scene_add_rank(scene, i ? "4,12" : "0,8", 4);
        setup->launcher = crowded_launches[_i].launcher;
        scene_set_variable(scene, setup, "OMP_NUM_THREADS", "4");
    }
    scene_judge(scene, "");
    const struct finding *finding = scene_finding(scene, "oversubscribed");
    ck_assert_str_eq(finding->message,
                     "ranks 0-1 on node1 run 8 threads on 4 CPUs (0,4,8,12)");
    ASSERT_HOLDS(finding->cause, crowded_launches[_i].cause);
    ASSERT_HOLDS(finding->fix, crowded_launches[_i].fix);
    scene_destroy(scene);
}

static const struct {
    enum launcher launcher;
    const char *expectation, *fix;
} remedies[] = {
    {LAUNCHER_HYDRA, "bind=package", "mpiexec -bind-to socket"},
    {LAUNCHER_SLURM, "bind=numa", "srun --cpu-bind=ldoms"},
    {LAUNCHER_HYDRA, "within=l3",
     "OMP_NUM_THREADS=1 mpiexec -n 1 -bind-to core"},
    {LAUNCHER_OPENMPI5, "bind=l3", "mpirun --bind-to l3cache"},
    {LAUNCHER_SLURM, "cpus=list:0-1:4-5", "srun --cpu-bind=mask_cpu:0x3,0x30"},
    {LAUNCHER_HYDRA, "cpus=list:0-1:4-5", "mpiexec -bind-to user:0+1,4+5"},
    {LAUNCHER_PALS, "ranks-per-node=8", "mpiexec --ppn 8"},
    {LAUNCHER_FLUX, "thread-bind=core", "OMP_PROC_BIND=close OMP_PLACES=cores"},
    {LAUNCHER_SLURM, "memory=local", "srun --mem-bind=local"},
};

TEST_ROUNDS(a_broken_expectation_says_how_to_meet_it, COUNT_OF(remedies))
{
    struct scene *scene = scene_create(TWO_SOCKETS);

    scene_add_rank(scene, "0-15", 1)->launcher = remedies[_i].launcher;
    scene_judge(scene, remedies[_i].expectation);
    ck_assert_str_eq(scene_finding(scene, "expectation")->fix,
                     remedies[_i].fix);
    scene_destroy(scene);
}

TEST(a_fix_never_floods_the_log)
{
    struct scene *scene = scene_create("pack:2 numa:1 core:384 pu:2");

    for (int i = 0; i < 500; i++)
        scene_add_rank(scene, "0", 1)->launcher = LAUNCHER_INTEL;
    scene_judge(scene, "");
    ASSERT_HOLDS(scene_finding(scene, "oversubscribed")->fix,
                 "bindcheck plan --ranks-per-node 500 --threads 1");
    scene_destroy(scene);
}

TEST_ROUNDS(an_application_that_pins_its_workers_is_not_unbound, 2)
{
    struct scene *scene = scene_create(TWO_SOCKETS);

    scene->job->info.source = _i ? SOURCE_RUN : SOURCE_PROBE;
    for (int i = 0; i < 2; i++) {
        scene_add_rank(scene, "0-15", 1);
        scene_rank(scene)->threads[0].cpus = scene_mask(scene, i ? "4" : "0");
    }
    scene_judge(scene, "");
    ASSERT_ALARMS(scene, _i ? "" : "warning unbound 0-1");
    scene_destroy(scene);
}

TEST(teams_that_fit_their_masks_are_not_blamed_for_an_overlap)
{
    struct scene *scene = scene_create(TWO_SOCKETS);

    for (int i = 0; i < 2; i++)
        scene_set_variable(scene, scene_add_rank(scene, i ? "1-2" : "0-1", 2),
                           "OMP_NUM_THREADS", "2");
    scene_judge(scene, "");
    ck_assert_ptr_null(scene_finding(scene, "oversubscribed")->cause);
    scene_destroy(scene);
}

TEST(a_lone_rank_can_split_a_cache_but_not_a_domain)
{
    struct scene *scene = scene_create("pack:2 numa:1 l3:2 core:4 pu:1");

    scene_add_rank(scene, "7-8", 2);
    scene_judge(scene, "ignore=idle-cores");
    ck_assert_str_eq(scene_findings(scene, SEVERITY_NOTE),
                     "note split-cache 0");
    scene_destroy(scene);
}

/* The probe starts one worker then, but the program would use all its cores. */
TEST(a_fix_does_not_cut_a_default_team_down_to_one_thread)
{
    struct scene *scene = scene_create(TWO_SOCKETS);

    for (int i = 0; i < 2; i++) {
        struct setup *setup = scene_add_rank(scene, i ? "2-3" : "0-1", 1);

        setup->launcher = LAUNCHER_OPENMPI4;
        setup->default_team = 2;
    }
    scene_judge(scene, "");
    ASSERT_HOLDS(scene_finding(scene, "imbalance")->fix, "OMP_NUM_THREADS=2 ");
    ASSERT_HOLDS(scene_finding(scene, "imbalance")->fix, "ppr:1:socket:PE=2");
    scene_destroy(scene);
}
