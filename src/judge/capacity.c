/* Rules on whether there is room for the workers. */
#include "config.h"

#include "judge/cause.h"
#include "judge/crowd.h"
#include "judge/fix.h"

enum { PROGRAMS_NAMED = 3 };

static const struct mask *place_of(const struct trial *trial,
                                   const struct thread *worker)
{
    return trial_masks_are_final(trial) ? worker->cpus
                                        : trial->node->allocation;
}

/* Workers of oversubscribed ranks have their finding already. */
static void add_workers(struct crowd *crowd, const struct trial *trial)
{
    FOR_EACH_WORKER (trial->node, local, worker)
        if (!bitmap_has(trial->oversubscribed, local))
            crowd_add(crowd, place_of(trial, worker), 1);
}

static void pick_the_short(struct trial *trial, const struct crowd *crowd)
{
    FOR_EACH_WORKER (trial->node, local, worker)
        if (!bitmap_has(trial->oversubscribed, local) &&
            crowd_is_short(crowd, place_of(trial, worker)))
            bitmap_set(trial->picked, local);
}

static void add_shortage(struct buf *out, const struct trial *trial,
                         const struct crowd *crowd, enum level level)
{
    text_add_count(out, crowd->short_threads, "thread");
    buf_puts(out, " on ");
    trial_add_objects(out, trial->topo, level, crowd->short_cpus);
}

/* PBS sets OMP_NUM_THREADS for every job, whether or not it uses OpenMP. */
static bool has_pbs_team(const struct trial *trial, const struct rank *rank)
{
    int team = text_to_int(setup_getenv(rank->setup, "OMP_NUM_THREADS"));

    return !source_is_application(trial->job->info.source) &&
           rank->setup->asked_threads < 0 && team > 1 &&
           team == text_to_int(setup_getenv(rank->setup, "NCPUS"));
}

static bool fits_without_pbs_teams(const struct trial *trial)
{
    struct crowd crowd = {0};
    bool any = false;

    for (int i = 0; i < trial->node->nranks && !any; i++)
        any = has_pbs_team(trial, trial->node->ranks[i]);
    if (!any)
        return false;
    FOR_EACH_WORKER (trial->node, local, worker)
        if (worker->id == 0 || !has_pbs_team(trial, trial->node->ranks[local]))
            crowd_add(&crowd, place_of(trial, worker), 1);

    bool fits = crowd_match(&crowd, trial->topo, LEVEL_HWTHREAD, NULL);

    crowd_free(&crowd);
    return fits;
}

void check_oversubscribed(struct trial *trial)
{
    struct claim claim = {.verb = "runs|run", .per_node = true};
    struct crowd crowd = {0};

    /* Each rank reports its busiest phase, and those need not coincide. */
    if (source_is_application(trial->job->info.source) &&
        node_had_cpus_to_spare(trial->node))
        return;
    add_workers(&crowd, trial);
    if (!crowd_match(&crowd, trial->topo, LEVEL_HWTHREAD, NULL)) {
        pick_the_short(trial, &crowd);
        add_shortage(&claim.text, trial, &crowd, LEVEL_HWTHREAD);
        if (fits_without_pbs_teams(trial)) {
            claim.severity = SEVERITY_WARNING;
            buf_puts(&claim.cause, "PBS sets OMP_NUM_THREADS to NCPUS unless "
                                   "the job asks for ompthreads");
        } else
            cause_of_crowding(&claim.cause, trial);
        hwloc_bitmap_copy(trial->oversubscribed, trial->picked);
        fix_relaunch(&claim.fix, trial);
        trial_accuse(trial, &claim);
    }
    crowd_free(&crowd);
}

static void name_siblings(struct buf *out, const struct topo *topo,
                          hwloc_const_bitmap_t cpus)
{
    int core = topo_object_of(topo, LEVEL_CORE, hwloc_bitmap_first(cpus));

    if (core >= 0 && topo->levels[LEVEL_CORE].objects[core]->count > 1) {
        trial_add_cpus(out, topo_cpus_of(topo, LEVEL_CORE, core));
        buf_puts(out, " are one core on this machine");
    }
}

void check_smt_sharing(struct trial *trial)
{
    struct claim claim = {.verb = "runs|run", .per_node = true};
    struct crowd crowd = {0};

    if (hwloc_bitmap_iszero(trial->idle))
        return;
    add_workers(&crowd, trial);
    if (!crowd_match(&crowd, trial->topo, LEVEL_CORE, NULL)) {
        pick_the_short(trial, &crowd);
        add_shortage(&claim.text, trial, &crowd, LEVEL_CORE);
        buf_puts(&claim.text, ", leaving ");
        trial_add_objects(&claim.text, trial->topo, LEVEL_CORE, trial->idle);
        buf_puts(&claim.text, " idle");
        cause_of_crowding(&claim.cause, trial);
        if (claim.cause.length == 0)
            name_siblings(&claim.cause, trial->topo, crowd.short_cpus);
        fix_relaunch(&claim.fix, trial);
        trial_accuse(trial, &claim);
    }
    crowd_free(&crowd);
}

static void add_intruders(struct buf *out, const struct node *node,
                          const struct crowd *crowd)
{
    int threads = 0, programs = 0, previous = -1;
    struct buf names = {0};

    for (int i = 0; i < node->nforeign; i++) {
        const struct foreign_thread *thread = &node->foreign[i];

        if (!crowd_is_short(crowd, thread->cpus))
            continue;
        threads++;
        if (thread->pid != previous && programs++ < PROGRAMS_NAMED) {
            buf_separate(&names, ", ");
            buf_printf(&names, "%s (PID %d)", thread->name, thread->pid);
        }
        previous = thread->pid;
    }
    text_add_count(out, threads, "running thread");
    buf_printf(out, " of %s", buf_text(&names));
    if (programs > PROGRAMS_NAMED)
        buf_printf(out, " and %d more", programs - PROGRAMS_NAMED);
    buf_free(&names);
}

void check_foreign_load(struct trial *trial)
{
    struct claim claim = {.verb = "shares|share"};
    struct crowd crowd = {0};

    if (trial->node->nforeign == 0)
        return;
    add_workers(&crowd, trial);
    for (int i = 0; i < trial->node->nforeign; i++)
        crowd_add(&crowd, trial->node->foreign[i].cpus, 1);
    crowd_match(&crowd, trial->topo, LEVEL_HWTHREAD, NULL);
    pick_the_short(trial, &crowd);
    if (trial_first_picked(trial)) {
        trial_add_objects(&claim.text, trial->topo, LEVEL_HWTHREAD,
                          crowd.short_cpus);
        buf_puts(&claim.text, " with ");
        add_intruders(&claim.text, trial->node, &crowd);
        trial_accuse(trial, &claim);
    }
    crowd_free(&crowd);
}

void check_default_team(struct trial *trial)
{
    const struct node *node = trial->node;
    struct claim claim = {.verb = "would run", .per_node = true};
    struct crowd crowd = {0};

    for (int i = 0; i < node->nranks; i++)
        if (node->ranks[i]->setup->default_team > 0 &&
            !bitmap_has(trial->oversubscribed, i))
            crowd_add(&crowd, node->ranks[i]->cpus,
                      node->ranks[i]->setup->default_team);
    if (!crowd_match(&crowd, trial->topo, LEVEL_HWTHREAD, NULL)) {
        for (int i = 0; i < node->nranks; i++)
            if (crowd_is_short(&crowd, node->ranks[i]->cpus))
                bitmap_set(trial->picked, i);
        add_shortage(&claim.text, trial, &crowd, LEVEL_HWTHREAD);
        buf_puts(&claim.text, " with OpenMP's default team");

        int each = topo_count(trial->topo, LEVEL_CORE, crowd.short_cpus) /
                   trial_count_picked(trial);

        buf_printf(&claim.fix,
                   "if the program uses OpenMP or a threaded BLAS, "
                   "set OMP_NUM_THREADS=%d",
                   each > 1 ? each : 1);
        trial_accuse(trial, &claim);
    }
    crowd_free(&crowd);
}
