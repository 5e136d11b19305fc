/* Rules on what happened to the ranks after the request was made. */
#include "config.h"

#include "judge/cause.h"
#include "judge/fix.h"

static bool lacks_promised_cpus(const struct setup *setup)
{
    return setup->launch && setup->promised &&
           !hwloc_bitmap_isincluded(setup->promised->bits, setup->launch->bits);
}

static bool lacks_promised_count(const struct setup *setup)
{
    return setup->launch && setup->launch->count < setup->promised_count;
}

static void describe_mismatch(struct claim *claim, const struct trial *trial,
                              const struct setup *setup)
{
    if (lacks_promised_cpus(setup)) {
        trial_add_cpus(&claim->text, setup->promised->bits);
        buf_puts(&claim->cause,
                 "a wrapper such as taskset, or a cpuset, changed "
                 "the launcher's mask");
        buf_puts(&claim->fix, "let only the launcher bind, and ask it for CPUs "
                              "inside the allocation");
    } else {
        text_add_count(&claim->text, setup->promised_count, "CPU");
        if (setup->launcher == LAUNCHER_SLURM)
            buf_puts(&claim->cause,
                     "SLURM_CPUS_PER_TASK comes from the allocation, "
                     "and this srun did not take -c from there");
        fix_cpus_per_rank(&claim->fix, trial, setup->promised_count);
    }
    buf_puts(&claim->text, " but got ");
    trial_add_cpus(&claim->text, setup->launch->bits);
    buf_puts(&claim->text, trial_count_picked(trial) > 1 ? ", for one" : "");
}

/* Only --allowed can leave a rank's CPUs out. One that holds them all is
 * unbound, which is another rule's concern. */
static void check_trespass(struct trial *trial)
{
    struct claim claim = {.verb = "is|are"};

    for (int i = 0; i < trial->node->nranks && trial->policy->allowed; i++) {
        const struct rank *rank = trial->node->ranks[i];

        if (!rank->rebound && !trial_is_everything(trial, rank->cpus) &&
            !hwloc_bitmap_isincluded(rank->cpus->bits,
                                     trial->node->allocation->bits))
            bitmap_set(trial->picked, i);
    }
    if (!trial_first_picked(trial))
        return;
    buf_puts(&claim.text, "bound outside the allowed ");
    trial_add_cpus(&claim.text, trial->node->allocation->bits);
    buf_puts(&claim.text, ": ");
    trial_add_example(&claim.text, trial);
    fix_relaunch(&claim.fix, trial);
    trial_accuse(trial, &claim);
}

void check_request_mismatch(struct trial *trial)
{
    struct claim claim = {.verb = "was promised|were promised"};

    check_trespass(trial);

    for (int i = 0; i < trial->node->nranks; i++)
        if (lacks_promised_cpus(trial->node->ranks[i]->setup) ||
            lacks_promised_count(trial->node->ranks[i]->setup))
            bitmap_set(trial->picked, i);
    if (!trial_first_picked(trial))
        return;
    describe_mismatch(&claim, trial, trial_first_picked(trial)->setup);
    trial_accuse(trial, &claim);
}

void check_rebound(struct trial *trial)
{
    struct claim claim = {.verb = "was rebound|were rebound"};

    for (int i = 0; i < trial->node->nranks && !trial->policy->app_binds; i++)
        if (trial->node->ranks[i]->rebound)
            bitmap_set(trial->picked, i);

    const struct rank *rank = trial_first_picked(trial);

    if (!rank)
        return;
    buf_puts(&claim.text, "after launch: ");
    buf_puts(&claim.text, trial_count_picked(trial) > 1 ? "for one, " : "");
    text_add_count(&claim.text, rank->nworkers, "thread");
    buf_puts(&claim.text, " went from ");
    trial_add_cpus(&claim.text, rank->setup->launch->bits);
    buf_puts(&claim.text, " to ");
    trial_add_cpus(&claim.text, rank->cpus->bits);
    cause_of_rebinding(&claim.cause, rank->setup);
    /* No line stops a program that sets masks of its own. */
    if (cause_is_openmp(rank->setup))
        fix_relaunch(&claim.fix, trial);
    trial_accuse(trial, &claim);
}

void check_duplicate_runtime(struct trial *trial)
{
    for (int i = 0; i < trial->node->nranks; i++) {
        const char *runtimes = trial->node->ranks[i]->setup->runtimes;
        struct claim claim = {.verb = "has|have"};

        if (!runtimes)
            continue;
        buf_printf(&claim.text, "several OpenMP runtimes in one process: %s",
                   runtimes);
        bitmap_set(trial->picked, i);
        trial_accuse(trial, &claim);
    }
}

/* The largest part of its time that any of the rank's workers waited. */
static double longest_wait(const struct rank *rank)
{
    double longest = 0;

    for (int i = 0; i < rank->nthreads; i++) {
        const struct sched_stats *stats = rank->threads[i].stats;

        if (rank->threads[i].role == ROLE_WORKER && stats &&
            stats->wall_ns > 0 &&
            (double)stats->wait_ns / (double)stats->wall_ns > longest)
            longest = (double)stats->wait_ns / (double)stats->wall_ns;
    }
    return longest < 1 ? longest : 1;
}

/* Measurements differ on every node, so this makes one finding of them all. */
void check_contention(struct trial *trial)
{
    const struct job *job = trial->job;
    struct claim claim = {.verb = "waited"};
    struct ranges waiting = {0};
    double longest = 0;
    int outside = 0;

    for (int i = 0; i < job->nranks; i++) {
        double wait = longest_wait(&job->ranks[i]);
        const struct node *node = &job->nodes[job->ranks[i].node];

        if (wait <= 0.25)
            continue;
        ranges_add(&waiting, job->ranks[i].id, job->ranks[i].id);
        longest = wait > longest ? wait : longest;
        outside = node->outside_millicpus > outside ? node->outside_millicpus
                                                    : outside;
    }
    if (waiting.count == 0)
        return;
    buf_printf(&claim.text, "for a CPU up to %.0f%% of the time",
               100 * longest);
    if (outside >= 250)
        buf_printf(&claim.cause,
                   "other programs used up to %.1f CPUs of a node",
                   outside / 1000.0);
    *docket_file(&trial->docket, trial->rule, &claim) = waiting;
}
