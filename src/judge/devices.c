/* Rules on GPUs and NICs. */
#include "config.h"

#include "judge/cause.h"
#include "judge/fix.h"

#include <stdlib.h>
#include <string.h>

enum { DEVICES_NAMED = 8 };

static const char *const nic_variables[] = {"UCX_NET_DEVICES",
                                            "NCCL_IB_HCA",
                                            "FI_CXI_DEVICE_NAME",
                                            "FI_EFA_IFACE",
                                            "HFI_UNIT",
                                            "OMPI_MCA_btl_openib_if_include",
                                            "OMPI_MCA_btl_openib_if_exclude",
                                            NULL};

/* Slurm sets every vendor's variable, whichever GPUs the node has. */
static const char *const *gpu_variables(const char *kind)
{
    static const char *const nvidia[] = {"CUDA_VISIBLE_DEVICES", NULL};
    static const char *const amd[] = {"HIP_VISIBLE_DEVICES",
                                      "ROCR_VISIBLE_DEVICES",
                                      "CUDA_VISIBLE_DEVICES", NULL};
    static const char *const intel[] = {"ZE_AFFINITY_MASK", NULL};

    if (strcmp(kind, "amd") == 0)
        return amd;
    return strcmp(kind, "intel") == 0 ? intel : nvidia;
}

/* Add what put the first picked rank on its GPUs. Returns false if unknown. */
static bool add_chooser(struct buf *out, const struct trial *trial)
{
    const struct setup *setup = trial_first_picked(trial)->setup;
    const struct mask *own = setup_gpus(setup);
    const char *kind = trial->topo->gpus[hwloc_bitmap_first(own->bits)].kind;

    if (setup->gpu_doubt)
        return false;
    if (own != setup->gpus)
        buf_puts(out, "the program's choice of GPU");
    else if (own == setup->usable_gpus)
        buf_puts(out, "the scheduler's or container's choice of GPU");
    else
        return cause_quote(out, setup, gpu_variables(kind));
    return true;
}

static bool has_kind(const struct device *devices, hwloc_const_bitmap_t set,
                     const char *kind)
{
    FOR_EACH_BIT (i, set)
        if (strcmp(devices[i].kind, kind) == 0)
            return true;
    return false;
}

/* Those of 'candidates' that are closest to the rank, if they are closer than
 * any of its 'own'; the caller frees it. Only a device of the same kind, whose
 * place is known, is an alternative. */
static hwloc_bitmap_t find_closer(const struct topo *topo,
                                  const struct rank *rank,
                                  const struct device *devices,
                                  const struct mask *own,
                                  hwloc_const_bitmap_t candidates)
{
    hwloc_bitmap_t closer = xbitmap(NULL);
    enum distance limit = DISTANCE_FAR;

    if (!own || own->count == 0 || rank->cpus->count == 0)
        return closer;
    FOR_EACH_BIT (i, own->bits) {
        enum distance distance =
            topo_distance(topo, rank->cpus->bits, &devices[i]);

        limit = distance < limit ? distance : limit;
    }
    for (enum distance d = DISTANCE_LOCAL;
         d < limit && hwloc_bitmap_iszero(closer); d++)
        FOR_EACH_BIT (i, candidates)
            if (devices[i].cpus != topo->cpus &&
                has_kind(devices, own->bits, devices[i].kind) &&
                topo_distance(topo, rank->cpus->bits, &devices[i]) == d)
                bitmap_set(closer, i);
    return closer;
}

/* Pick the ranks that have closer devices among 'candidates', unless 'skipped'
 * has them. Returns the first one's closer devices, or NULL. */
static hwloc_bitmap_t pick_remote(struct trial *trial, bool nics,
                                  hwloc_const_bitmap_t candidates,
                                  hwloc_const_bitmap_t skipped)
{
    const struct topo *topo = trial->topo;
    hwloc_bitmap_t first = NULL;

    for (int i = 0; i < trial->node->nranks; i++) {
        const struct rank *rank = trial->node->ranks[i];
        hwloc_bitmap_t closer = find_closer(
            topo, rank, nics ? topo->nics : topo->gpus,
            nics ? rank->setup->nics : setup_gpus(rank->setup), candidates);
        bool remote = !hwloc_bitmap_iszero(closer) &&
                      !(skipped && bitmap_has(skipped, i));

        if (remote)
            bitmap_set(trial->picked, i);
        if (remote && !first)
            first = closer;
        else
            hwloc_bitmap_free(closer);
    }
    return first;
}

static void add_names(struct buf *out, const struct device *devices,
                      hwloc_const_bitmap_t set, const char *separator)
{
    int count = hwloc_bitmap_weight(set), named = 0;

    FOR_EACH_BIT (i, set)
        if (named < DEVICES_NAMED)
            buf_printf(out, "%s%s", named++ ? separator : "", devices[i].name);
    if (count > named)
        buf_printf(out, " (and %d more)", count - named);
}

static void describe_distance(struct buf *out, const struct trial *trial,
                              const struct device *devices,
                              const struct mask *own)
{
    trial_add_example(out, trial);
    buf_puts(out, " with ");
    add_names(out, devices, own->bits, ",");
    buf_puts(out, ", beside ");
    trial_add_cpus(out, devices[hwloc_bitmap_first(own->bits)].cpus->bits);
}

static hwloc_bitmap_t every_device(int count)
{
    hwloc_bitmap_t all = xbitmap(NULL);

    hwloc_bitmap_set_range(all, 0, count - 1);
    return all;
}

/* Plans use one vendor's GPUs, which need not be those that the ranks have. */
static void append_line(struct buf *out, struct trial *trial)
{
    const struct topo *topo = trial->topo;

    if (strcmp(topo->gpus[0].kind, topo->gpus[topo->ngpus - 1].kind) == 0)
        fix_append_gpu_line(out, trial);
}

/* Name the GPU or the CPUs to use; the whole line too, if it sets GPUs. */
static void fix_gpu(struct buf *out, struct trial *trial,
                    hwloc_const_bitmap_t closer)
{
    const struct rank *rank = trial_first_picked(trial);
    const struct device *gpus = trial->topo->gpus;
    const struct device *own =
        &gpus[hwloc_bitmap_first(setup_gpus(rank->setup)->bits)];
    hwloc_bitmap_t beside = bitmap_and(own->cpus->bits, trial->usable);

    buf_puts(out, "give ");
    trial_add_cpus(out, rank->cpus->bits);
    buf_puts(out, " the GPU ");
    add_names(out, gpus, closer, " or ");
    if (!hwloc_bitmap_iszero(beside)) {
        buf_printf(out, ", or use %s from ", own->name);
        trial_add_cpus(out, beside);
    }
    append_line(out, trial);
    hwloc_bitmap_free(beside);
}

static void accuse_of_remote_gpu(struct trial *trial, hwloc_bitmap_t closer,
                                 bool forced)
{
    const struct setup *setup = trial_first_picked(trial)->setup;
    struct claim claim = {.verb = "has|have"};

    buf_puts(&claim.text, "no GPU among the closest: ");
    describe_distance(&claim.text, trial, trial->topo->gpus, setup_gpus(setup));
    if (forced) {
        claim.severity = SEVERITY_NOTE;
        buf_puts(&claim.cause, setup->gpu_doubt
                                   ? "the closer GPUs may not be this job's"
                                   : "the closer GPUs are not this job's");
        buf_puts(&claim.fix,
                 "ask the scheduler for CPUs and GPUs that belong "
                 "together, as with Slurm's --gres-flags=enforce-binding");
    } else {
        if (add_chooser(&claim.cause, trial))
            buf_puts(&claim.cause, " does not follow the CPUs");
        fix_gpu(&claim.fix, trial, closer);
    }
    trial_accuse(trial, &claim);
    hwloc_bitmap_free(closer);
}

void check_remote_gpu(struct trial *trial)
{
    if (trial->topo->ngpus == 0)
        return;

    hwloc_bitmap_t usable = node_usable_gpus(trial->node);
    hwloc_bitmap_t all = every_device(trial->topo->ngpus);
    hwloc_bitmap_t closer = pick_remote(trial, false, usable, NULL);
    hwloc_bitmap_t warned = xbitmap(trial->picked);

    if (closer)
        accuse_of_remote_gpu(trial, closer, false);
    closer = pick_remote(trial, false, all, warned);
    if (closer)
        accuse_of_remote_gpu(trial, closer, true);
    hwloc_bitmap_free(usable);
    hwloc_bitmap_free(all);
    hwloc_bitmap_free(warned);
}

void check_remote_nic(struct trial *trial)
{
    const struct topo *topo = trial->topo;
    struct claim claim = {.verb = "has|have"};

    if (topo->nnics == 0)
        return;

    hwloc_bitmap_t all = every_device(topo->nnics);
    hwloc_bitmap_t closer = pick_remote(trial, true, all, NULL);

    if (closer) {
        const struct rank *rank = trial_first_picked(trial);

        buf_puts(&claim.text, "no NIC among the closest: ");
        describe_distance(&claim.text, trial, topo->nics, rank->setup->nics);
        cause_quote(&claim.cause, rank->setup, nic_variables);
        buf_puts(&claim.fix,
                 "unset the limit so that the library chooses, or give ");
        trial_add_cpus(&claim.fix, rank->cpus->bits);
        buf_puts(&claim.fix, " the NIC ");
        add_names(&claim.fix, topo->nics, closer, " or ");
        trial_accuse(trial, &claim);
    }
    hwloc_bitmap_free(closer);
    hwloc_bitmap_free(all);
}

/* The GPUs that a rank is on, or may be: one with no limit may be on any. */
static void remove_taken(hwloc_bitmap_t spare, const struct setup *setup)
{
    const struct mask *own = setup_gpus(setup);

    if (own)
        hwloc_bitmap_andnot(spare, spare, own->bits);
    else if (setup->gpu_doubt || !(setup->used_gpus || setup->usable_gpus))
        hwloc_bitmap_zero(spare);
    else if (!setup->used_gpus)
        hwloc_bitmap_andnot(spare, spare, setup->usable_gpus->bits);
}

static hwloc_bitmap_t find_spare(const struct trial *trial,
                                 hwloc_const_bitmap_t shared)
{
    const struct device *gpus = trial->topo->gpus;
    hwloc_bitmap_t spare = node_usable_gpus(trial->node);

    for (int i = 0; i < trial->node->nranks; i++)
        remove_taken(spare, trial->node->ranks[i]->setup);
    FOR_EACH_BIT (gpu, spare)
        if (!hwloc_bitmap_intersects(gpus[gpu].cpus->bits, trial->usable) ||
            !has_kind(gpus, shared, gpus[gpu].kind))
            hwloc_bitmap_clr(spare, (unsigned)gpu);
    return spare;
}

static int only_gpu(const struct rank *rank)
{
    const struct mask *own = setup_gpus(rank->setup);

    return own && own->count == 1 ? hwloc_bitmap_first(own->bits) : -1;
}

static struct overlap tally_only_gpus(const struct node *node)
{
    struct overlap gpus = overlap_create();

    for (int i = 0; i < node->nranks; i++)
        if (only_gpu(node->ranks[i]) >= 0)
            overlap_add(&gpus, setup_gpus(node->ranks[i]->setup)->bits);
    return gpus;
}

static void explain_sharing(struct claim *claim, struct trial *trial)
{
    if (replan_gpus_per_rank(trial->node) > 0 &&
        replan_changes_nothing(trial)) {
        claim->severity = SEVERITY_NOTE;
        buf_puts(&claim->cause,
                 "the allocation has too few CPUs beside the others");
        return;
    }
    if (add_chooser(&claim->cause, trial))
        buf_puts(&claim->cause, " does not follow the local rank");
    buf_puts(&claim->fix, "choose each rank's GPU by its local rank");
    append_line(&claim->fix, trial);
}

void check_gpu_sharing(struct trial *trial)
{
    struct claim claim = {.verb = "shares|share"};

    if (trial->topo->ngpus < 2)
        return;

    struct overlap taken = tally_only_gpus(trial->node);
    hwloc_const_bitmap_t shared = taken.twice;
    hwloc_bitmap_t spare = find_spare(trial, shared);

    for (int i = 0; i < trial->node->nranks && !hwloc_bitmap_iszero(spare); i++)
        if (bitmap_has(shared, only_gpu(trial->node->ranks[i])))
            bitmap_set(trial->picked, i);
    if (trial_first_picked(trial)) {
        add_names(&claim.text, trial->topo->gpus, shared, ",");
        buf_puts(&claim.text, ", and no rank has ");
        add_names(&claim.text, trial->topo->gpus, spare, ",");
        explain_sharing(&claim, trial);
        trial_accuse(trial, &claim);
    }
    overlap_free(&taken);
    hwloc_bitmap_free(spare);
}
