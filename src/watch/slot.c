#include "config.h"

#include "watch/slot.h"

#include "model/wire.h"
#include "observe/openmp.h"
#include "observe/process.h"
#include "util/file.h"

#include <stdlib.h>

static void read_runtimes(struct setup *setup, struct pool *pool, int pid)
{
    char *maps = file_text("/proc/%d/maps", pid);

    if (maps)
        setup->runtimes = openmp_find_duplicates(pool, maps);
    free(maps);
}

void slot_read_setup(struct slot *slot, int pid, enum source source)
{
    struct job *keeper = job_create(source);
    struct setup setup;
    struct env env;
    bool readable = env_of_process(&env, pid) == 0;

    process_observe(&setup, keeper, pid, &env, &slot->launch);
    read_runtimes(&setup, &keeper->pool, pid);
    if (!readable)
        process_note_unknown(&setup.unknown, &keeper->pool, "environment");
    env_free(&env);

    /* A process that is ending shows empty files. */
    char *memory = file_text("/proc/%d/statm", pid);
    bool intact = memory && *memory != '0';

    free(memory);
    if (!intact && slot->keeper) {
        job_destroy(keeper);
        return;
    }
    /* A GPU that was let go of, as at the end, was used all the same. */
    if (slot->keeper && slot->setup.used_gpus &&
        !(setup.used_gpus && setup.used_gpus->count > 0))
        setup.used_gpus = pool_mask(&keeper->pool, slot->setup.used_gpus->bits);
    job_destroy(slot->keeper);
    slot->keeper = keeper;
    slot->setup = setup;
}

int slot_count_workers(const struct slot *slot)
{
    const struct phase *phase = phases_choose(&slot->phases, slot->launch_mask);

    return phase ? phase->nworkers : 0;
}

/* The working process's threads come first, and of them its main one. */
static void add_threads(struct rank *rank, struct pool *pool,
                        const struct sighting *seen, int count, bool measured)
{
    for (int pass = 0; pass < 3; pass++)
        for (int i = 0; i < count; i++)
            if (pass == (seen[i].tid == rank->pid   ? 0
                         : seen[i].pid == rank->pid ? 1
                                                    : 2))
                APPEND(
                    rank->threads, rank->nthreads,
                    ((struct thread){
                        pool_text(pool, seen[i].name), seen[i].cpus,
                        measured && seen[i].stats.wall_ns > 0 ? &seen[i].stats
                                                              : NULL,
                        -1, seen[i].tid, seen[i].cpu, seen[i].role}));
}

/* Nobody saw the process start, so take what its threads have now, or what the
 * launcher promised if that holds it all. */
static void infer_launch_mask(struct setup *setup, struct pool *pool,
                              const struct rank *rank,
                              const struct sighting *seen, int count)
{
    hwloc_bitmap_t cpus = xbitmap(NULL);

    for (int i = 0; i < count; i++)
        if (seen[i].cpus &&
            (seen[i].pid == rank->pid || seen[i].role == ROLE_WORKER))
            hwloc_bitmap_or(cpus, cpus, seen[i].cpus->bits);
    if (setup->promised && hwloc_bitmap_isincluded(cpus, setup->promised->bits))
        setup->launch = setup->promised;
    else if (!hwloc_bitmap_iszero(cpus))
        setup->launch = pool_mask(pool, cpus);
    setup->promised_count = -1;
    hwloc_bitmap_free(cpus);
}

void slot_add_record(struct buf *records, const struct slot *slot, int id)
{
    const struct phase *phase = phases_choose(&slot->phases, slot->launch_mask);
    const struct sighting *seen = phase ? phase->threads : &slot->main_thread;
    int count = phase ? phase->nthreads : 1;
    struct setup setup = slot->setup;
    struct pool pool = {0};
    struct rank rank = {.id = id,
                        .pid = slot->pid,
                        .node = host_key(),
                        .host = host_name(&pool),
                        .setup = &setup};

    add_threads(&rank, &pool, seen, count, phase != NULL);
    rank.cpu = rank.nthreads > 0 ? rank.threads[0].cpu : -1;
    setup.launch = slot->launch_mask;
    if (!setup.launch)
        infer_launch_mask(&setup, &pool, &rank, seen, count);
    /* A script may narrow what the launcher gave, but to leave it is
     * rebinding. */
    if (slot->given && setup.launch &&
        !hwloc_bitmap_isincluded(setup.launch->bits, slot->given->bits))
        setup.launch = slot->given;
    if (phase && phase->nworkers == 0)
        process_note_unknown(&setup.unknown, &pool,
                             "its workers, as no thread was seen to compute");
    if (!phase)
        process_note_unknown(
            &setup.unknown, &pool,
            "its workers, as the program was too short to judge");
    wire_put(records, RECORD_RANK, &rank);
    free(rank.threads);
    pool_free(&pool);
}

void slot_free(struct slot *slot)
{
    phases_free(&slot->phases);
    job_destroy(slot->keeper);
}
