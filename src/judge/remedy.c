#include "config.h"

#include "judge/remedy.h"

#include "judge/fix.h"
#include "model/bitmap.h"
#include "model/launcher.h"

#include <string.h>

/* By level, and then for LEVEL_OTHER. NULL where there is no such word. */
typedef const char *const level_words[LEVEL_COUNT + 1];

static level_words mpi_words = {"hwthread", "core",   "l2cache", "l3cache",
                                "numa",     "socket", "none"};
static level_words slurm_words = {"threads", "cores",   NULL,  NULL,
                                  "ldoms",   "sockets", "none"};
static level_words pals_words = {"thread", "core",   NULL,  NULL,
                                 "numa",   "socket", "none"};
static level_words intel_words = {NULL,   "core",   "cache2", "cache3",
                                  "numa", "socket", "node"};
static level_words openmp_words = {"threads",   "cores",        NULL,
                                   "ll_caches", "numa_domains", "sockets"};

static enum launcher launcher_of(const struct trial *trial)
{
    return trial->node->ranks[0]->setup->launcher;
}

static bool some_rank_has_team(const struct node *node)
{
    for (int i = 0; i < node->nranks; i++)
        if (node->ranks[i]->nworkers > 1)
            return true;
    return false;
}

static void add_option(struct buf *out, const char *option, const char *word)
{
    if (word)
        buf_printf(out, "%s%s", option, word);
}

void remedy_ranks_per_node(struct buf *out, const struct expectation *wanted,
                           struct trial *trial)
{
    enum launcher launcher = launcher_of(trial);

    fix_ranks_per_node(out, launcher, wanted->count.last);
}

void remedy_threads(struct buf *out, const struct expectation *wanted,
                    struct trial *trial)
{
    enum launcher launcher = launcher_of(trial);

    if (launcher != LAUNCHER_NONE)
        buf_printf(out, "OMP_NUM_THREADS=%d", wanted->count.last);
}

void remedy_thread_cpus(struct buf *out, const struct expectation *wanted,
                        struct trial *trial)
{
    if (wanted->count.last == 1 && launcher_of(trial) != LAUNCHER_NONE)
        buf_puts(out, "OMP_PROC_BIND=spread OMP_PLACES=threads");
}

void remedy_binding(struct buf *out, const struct expectation *wanted,
                    struct trial *trial)
{
    enum launcher launcher = launcher_of(trial);
    enum level level = wanted->level;

    if (launcher == LAUNCHER_HYDRA)
        add_option(out, "mpiexec -bind-to ", mpi_words[level]);
    else if (launcher_is_openmpi(launcher))
        add_option(out, "mpirun --bind-to ", mpi_words[level]);
    else if (launcher == LAUNCHER_SLURM)
        add_option(out, "srun --cpu-bind=", slurm_words[level]);
    else if (launcher == LAUNCHER_PALS)
        add_option(out, "mpiexec --cpu-bind ", pals_words[level]);
    else if (launcher == LAUNCHER_INTEL)
        add_option(out, "I_MPI_PIN_DOMAIN=", intel_words[level]);
}

/* A plan gives each lone worker one core, which is within anything larger. */
void remedy_confinement(struct buf *out, const struct expectation *wanted,
                        struct trial *trial)
{
    trial->narrows = true;
    if (wanted->level != LEVEL_HWTHREAD &&
        topo_covers(trial->topo, wanted->level, trial->usable) &&
        !some_rank_has_team(trial->node))
        fix_relaunch(out, trial);
    else
        remedy_binding(out, wanted, trial);
}

/* A plan shares no CPU, nor any core if there are enough. */
void remedy_sharing(struct buf *out, const struct expectation *wanted,
                    struct trial *trial)
{
    /* Slurm can be asked for more of the node. */
    hwloc_const_bitmap_t room = launcher_of(trial) == LAUNCHER_SLURM
                                    ? trial->topo->cpus->bits
                                    : trial->usable;
    int workers = 0;

    for (int i = 0; i < trial->node->nranks; i++)
        workers += trial->node->ranks[i]->nworkers;
    if (wanted->level <= LEVEL_CORE &&
        workers <= topo_count(trial->topo, wanted->level, room))
        fix_relaunch(out, trial);
}

void remedy_thread_sharing(struct buf *out, const struct expectation *wanted,
                           struct trial *trial)
{
    if (some_rank_has_team(trial->node) &&
        trial->job->info.source == SOURCE_PREVIEW)
        buf_puts(out, "check this in a launch with OMP_PROC_BIND=close; in a "
                      "preview, a rank's threads all share its mask");
    else
        remedy_sharing(out, wanted, trial);
}

void remedy_thread_binding(struct buf *out, const struct expectation *wanted,
                           struct trial *trial)
{
    enum launcher launcher = launcher_of(trial);

    if (launcher != LAUNCHER_NONE)
        add_option(out, "OMP_PROC_BIND=close OMP_PLACES=",
                   openmp_words[wanted->level]);
}

void remedy_mapping(struct buf *out, const struct expectation *wanted,
                    struct trial *trial)
{
    enum launcher launcher = launcher_of(trial);
    bool compact = wanted->level == LEVEL_OTHER;
    const char *word = mpi_words[compact ? LEVEL_CORE : wanted->level];

    if (launcher == LAUNCHER_HYDRA)
        buf_printf(out, "mpiexec -map-by %s, with -bind-to %s or finer", word,
                   word);
    else if (launcher_is_openmpi(launcher))
        buf_printf(out, "mpirun --map-by %s, with --bind-to %s or finer", word,
                   word);
    else if (launcher == LAUNCHER_SLURM &&
             (compact || wanted->level == LEVEL_PACKAGE))
        add_option(out, "srun --cpu-bind=cores -m block:",
                   compact ? "block" : "cyclic");
}

void remedy_masks(struct buf *out, const struct expectation *wanted,
                  struct trial *trial)
{
    enum launcher launcher = launcher_of(trial);
    const struct masklist *list = &wanted->masks;

    /* A launcher's list is of all the ranks of a node. */
    if (wanted->ranks.count > 0)
        return;
    if (launcher == LAUNCHER_PALS)
        add_option(out, "mpiexec --cpu-bind ", strchr(wanted->text, '=') + 1);
    for (int i = 0; launcher == LAUNCHER_SLURM && i < list->count; i++) {
        buf_puts(out, i ? "," : "srun --cpu-bind=mask_cpu:");
        bitmap_format_hex(out, list->masks[i]->bits);
    }
    for (int i = 0; launcher == LAUNCHER_HYDRA && i < list->count; i++) {
        buf_puts(out, i ? "," : "mpiexec -bind-to user:");
        bitmap_format_sum(out, list->masks[i]->bits);
    }
}

void remedy_memory(struct buf *out, const struct expectation *wanted,
                   struct trial *trial)
{
    enum launcher launcher = launcher_of(trial);

    if (wanted->memory == MEMORY_DEFAULT)
        buf_puts(out, "drop the memory binding");
    else if (wanted->memory == MEMORY_LOCAL && launcher == LAUNCHER_SLURM)
        buf_puts(out, "srun --mem-bind=local");
    else
        add_option(out, "start each rank through numactl ",
                   wanted->memory == MEMORY_LOCAL ? "--localalloc"
                                                  : "--interleave=all");
}
