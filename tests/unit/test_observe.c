/* Reading what kernels and launchers write. */
#include "config.h"

#include "model/schema.h"
#include "observe/cgroup.h"
#include "observe/launch.h"
#include "observe/memory.h"
#include "observe/openmp.h"
#include "observe/procfs.h"
#include "observe/terms.h"
#include "scene.h"
#include "unit.h"

#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAT_AFTER_NAME                                                        \
    " R 41 1 1 0 -1 4194304 1 0 0 0 70 30 0 0 20 0 3 0 5000 1 1 "              \
    "18446744073709551615 1 1 1 0 0 0 0 0 0 0 0 0 17 1535 0 0 0 0 0\n"

TEST_ROUNDS(a_name_cannot_disturb_the_fields_of_stat, 4)
{
    static const char *const names[] = {"plain", "a) S 1 2 (b", "two\nlines",
                                        ""};
    char *text = xasprintf("42 (%s)" STAT_AFTER_NAME, names[_i]);
    struct task_stat stat;

    ck_assert_int_eq(procfs_parse_stat(text, &stat), 0);
    ck_assert_str_eq(stat.name, names[_i]);
    ck_assert_int_eq(stat.state, 'R');
    ck_assert_int_eq(stat.parent, 41);
    ck_assert_int_eq(stat.cpu_ticks, 100);
    ck_assert_int_eq(stat.start_ticks, 5000);
    ck_assert_int_eq(stat.cpu, 1535);
    free(text);
}

TEST(a_stat_file_that_is_cut_short_is_refused)
{
    struct task_stat stat;

    ck_assert_int_eq(procfs_parse_stat("42 (x) R 41 1 1", &stat), -1);
    ck_assert_int_eq(procfs_parse_stat("", &stat), -1);
}

static const struct {
    const char *line, *policy;
} memory_lines[] = {
    {"5600 default file=/bin/x", "default"},
    {"5600 local anon=1", "local"},
    {"5600 bind:0-1,4 file=/bin/x", "bind:0-1,4"},
    {"5600 bind=static:2 file=/bin/x", "bind:2"},
    {"5600 prefer (many):0,2 file=/bin/x", "preferred:0,2"},
    {"5600 weighted interleave:0-3\n", "interleave:0-3"},
    {"5600 default file=/bind:3", "default"},
};

TEST_ROUNDS(memory_policies_are_read_from_numa_maps, COUNT_OF(memory_lines))
{
    struct setup setup = {0};
    struct pool pool = {0};
    struct buf text = {0};

    ck_assert_int_eq(memory_parse_policy(&setup, &pool, memory_lines[_i].line),
                     0);
    setup_add_memory(&text, &setup);
    ck_assert_str_eq(buf_text(&text), memory_lines[_i].policy);
    buf_free(&text);
    pool_free(&pool);
}

TEST(only_distinct_runtimes_are_duplicates)
{
    struct pool pool = {0};

    ck_assert_ptr_null(openmp_find_duplicates(
        &pool,
        "1-2 r--p 0 0:1 1 /lib/libomp.so.5\n2-3 r-xp 0 0:1 1 /lib/libomp.so.5\n"
        "3-4 r-xp 0 0:1 2 /lib/libomptarget.so\n4-5 r-xp 0 0:1 3 "
        "/lib/libgomp-plugin-nvptx.so.1\n"));
    ck_assert_str_eq(
        openmp_find_duplicates(
            &pool, "1-2 r--p 0 0:1 1 /torch/libgomp-a34b3233.so.1\n2-3 r-xp 0 "
                   "0:1 2 /mkl/libiomp5.so\n"),
        "libgomp-a34b3233.so.1 and libiomp5.so");
    pool_free(&pool);
}

static void write_below(const char *root, const char *name, const char *text)
{
    char *path = xasprintf("%s/%s", root, name);

    for (char *slash = path + strlen(root) + 1; (slash = strchr(slash, '/'));
         *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = xcheck(fopen(path, "w"));
    fputs(text, file);
    fclose(file);
    free(path);
}

static int remove_one(const char *path, const struct stat *info, int type,
                      struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

/* In 'mounts', the mount points are relative to the test's own directory. */
static const struct {
    const char *membership, *mounts, *files[10];
    const char *cpuset;
    int millicpus;
} cgroup_trees[] = {
    /* v2, where the leaf has neither file. */
    {"0::/pod/job\n",
     "1 0 0:1 / ./v2 rw - cgroup2 none rw\n",
     {"v2/pod/cpuset.cpus.effective", "2-5\n", "v2/pod/cpu.max",
      "250000 100000\n", "v2/pod/job/cpu.max", "max 100000\n"},
     "2-5",
     2500},
    /* v1 is in charge, though v2 is mounted too. */
    {"4:cpuset:/j\n3:cpu,cpuacct:/j\n0::/j\n",
     "1 0 0:1 / ./v2 rw - cgroup2 none rw\n2 0 0:2 / ./set rw shared:1 - "
     "cgroup none rw,cpuset\n"
     "3 0 0:3 / ./cpu rw - cgroup none rw,cpu,cpuacct\n",
     {"v2/j/cpuset.cpus.effective", "0-63\n", "set/j/cpuset.effective_cpus",
      "1,3\n", "cpu/j/cpu.cfs_quota_us", "25000\n", "cpu/j/cpu.cfs_period_us",
      "50000\n"},
     "1,3",
     500},
    /* A container that mounts its own subtree, at a path with a space. */
    {"0::/docker/abc\n",
     "1 0 0:1 /docker/abc ./a\\040b rw - cgroup2 none rw\n",
     {"a b/cpuset.cpus.effective", "7\n", "a b/cpu.max", "100000 100000\n"},
     "7",
     1000},
};

TEST_ROUNDS(cgroup_limits_are_found_in_either_version, COUNT_OF(cgroup_trees))
{
    char root[] = "/tmp/bindcheck-test-XXXXXX";
    struct setup setup = {0};
    struct pool pool = {0};

    ck_assert_int_eq(chdir(xcheck(mkdtemp(root))), 0);
    for (const char *const *file = cgroup_trees[_i].files; *file; file += 2)
        write_below(root, file[0], file[1]);
    int result = cgroup_read(&setup, &pool, cgroup_trees[_i].membership,
                             cgroup_trees[_i].mounts);
    nftw(root, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    ck_assert_int_eq(result, 0);
    ck_assert_str_eq(setup.cpuset->list, cgroup_trees[_i].cpuset);
    ck_assert_int_eq(setup.nquotas, 1);
    ck_assert_int_eq(setup.quotas[0].millicpus, cgroup_trees[_i].millicpus);
    pool_free(&pool);
}

static struct env env_of_words(const char *words)
{
    struct env env = {0};

    buf_add(&env.block, words, strlen(words) + 1);
    for (char *space = env.block.data; (space = strchr(space, ' '));)
        *space++ = '\0';
    return env;
}

#define IN_SLURM_STEP                                                          \
    "SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=1 SLURM_LOCALID=0 "   \
    "SLURM_GTIDS=1 "
#define IN_OPENMPI                                                             \
    "OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=8 "                           \
    "OMPI_COMM_WORLD_LOCAL_RANK=1 OMPI_COMM_WORLD_LOCAL_SIZE=4"
#define IN_HYDRA "PMI_RANK=5 PMI_SIZE=8 MPI_LOCALRANKID=1 MPI_LOCALNRANKS=4"

static const struct {
    const char *variables;
    struct launch launch;
} launches[] = {
    {"HOME=/", {LAUNCHER_NONE, 0, 1, 0, 1}},
    {"SLURM_JOB_ID=3 SLURM_PROCID=0 SLURM_NTASKS=8",
     {LAUNCHER_NONE, 0, 1, 0, 1}},
    {"SLURM_STEP_ID=4294967290 SLURM_STEP_NUM_TASKS=1 SLURM_PROCID=0",
     {LAUNCHER_NONE, 0, 1, 0, 1}},
    {IN_SLURM_STEP "PMI_RANK=1 PMI_SIZE=2", {LAUNCHER_SLURM, 1, 2, 0, 1}},
    {IN_SLURM_STEP IN_HYDRA, {LAUNCHER_HYDRA, 5, 8, 1, 4}},
    {IN_SLURM_STEP IN_OPENMPI, {LAUNCHER_OPENMPI4, 5, 8, 1, 4}},
    {"PRTE_LAUNCHED=1 " IN_OPENMPI, {LAUNCHER_OPENMPI5, 5, 8, 1, 4}},
    {"I_MPI_HYDRA_UUID=x " IN_HYDRA, {LAUNCHER_INTEL, 5, 8, 1, 4}},
    {IN_SLURM_STEP "TORCHELASTIC_RUN_ID=x RANK=5 WORLD_SIZE=8 LOCAL_RANK=1 "
                   "LOCAL_WORLD_SIZE=4",
     {LAUNCHER_TORCHRUN, 5, 8, 1, 4}},
    {IN_SLURM_STEP
     "FLUX_TASK_RANK=5 FLUX_JOB_SIZE=8 FLUX_TASK_LOCAL_ID=1 PMI_RANK=5",
     {LAUNCHER_FLUX, 5, 8, 1, -1}},
    {"PALS_RANKID=5 PALS_LOCAL_RANKID=1 PALS_LOCAL_SIZE=4 PMI_RANK=5",
     {LAUNCHER_PALS, 5, -1, 1, 4}},
    {"JSM_NAMESPACE_RANK=5 JSM_NAMESPACE_SIZE=8 JSM_NAMESPACE_LOCAL_RANK=1 "
     "JSM_NAMESPACE_LOCAL_SIZE=4 " IN_OPENMPI,
     {LAUNCHER_JSRUN, 5, 8, 1, 4}},
    {"RANK=5 WORLD_SIZE=8", {LAUNCHER_NONE, 0, 1, 0, 1}},
};

TEST_ROUNDS(the_innermost_launcher_gives_the_rank, COUNT_OF(launches))
{
    struct env env = env_of_words(launches[_i].variables);
    struct launch found = launch_detect(&env, getpid());

    ck_assert_mem_eq(&found, &launches[_i].launch, sizeof(found));
    env_free(&env);
}

TEST(the_masks_that_slurm_promises_wrap_around)
{
    struct env env = env_of_words("SLURM_CPU_BIND_TYPE=cores,mask_cpu: "
                                  "SLURM_CPU_BIND_LIST=0x000F,0x00F0");
    struct pool pool = {0};
    struct setup setup;

    schema_clear(&setup_schema, &setup);
    terms_of_rank(&setup, &pool, &(struct launch){LAUNCHER_SLURM, 3, 4, 3, 4},
                  &env);
    ck_assert_str_eq(setup.promised->list, "4-7");
    env_free(&env);
    pool_free(&pool);
}

TEST(the_components_of_a_heterogeneous_step_are_programs)
{
    struct env env = env_of_words("SLURM_HET_SIZE=2 SLURM_NTASKS_HET_GROUP_0=3 "
                                  "SLURM_NTASKS_HET_GROUP_1=2");
    struct pool pool = {0};
    struct setup setup;

    for (int rank = 0; rank < 5; rank++) {
        terms_of_rank(&setup, &pool,
                      &(struct launch){LAUNCHER_SLURM, rank, 5, 0, 1}, &env);
        ck_assert_int_eq(setup.program, rank >= 3);
    }
    env_free(&env);
    pool_free(&pool);
}
