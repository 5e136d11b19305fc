/* What a rule works with. A node rule looks at one node that stands for all
 * with its layout, and knows ranks by their local index on it. */
#ifndef BINDCHECK_TRIAL_H
#define BINDCHECK_TRIAL_H

#include "judge/checks.h"
#include "judge/docket.h"
#include "model/bitmap.h"
#include "model/groups.h"
#include "plan/plan.h"
#include "util/text.h"

struct trial {
    const struct job *job;
    const struct policy *policy;
    struct node_groups layouts;
    bool several_programs;
    struct docket docket;
    const struct rule *rule;

    /* Set by trial_enter(). */
    const struct node_group *group;
    const struct node *node;
    const struct topo *topo;
    hwloc_bitmap_t usable; /* the allocation, less isolated CPUs */
    hwloc_bitmap_t idle;   /* usable CPUs of cores in no worker's mask */
    /* The ranks that the running rule has picked; see trial_accuse(). */
    hwloc_bitmap_t picked;
    /* Left for later rules, so that one cause gives one finding. */
    hwloc_bitmap_t oversubscribed;
    hwloc_bitmap_t split;

    /* See replan.h. */
    bool narrows; /* ranks need not keep more cores than they have threads */
    bool planned;
    struct plan plan;

    /* The expectations that held but could not have failed, by position. */
    struct ranges untested;
};

/* Every worker whose mask is known, with the local index of its rank. */
#define FOR_EACH_WORKER(node, local, worker)                                   \
    for (int local = 0; (local) < (node)->nranks; (local)++)                   \
        for (const struct thread *                                             \
                 worker = (node)->ranks[local]->threads,                       \
                *end_ = trial_threads_end((node)->ranks[local]);               \
             (worker) != end_; (worker)++)                                     \
            if (thread_works_in_mask(worker))

static inline const struct thread *trial_threads_end(const struct rank *rank)
{
    return rank->threads ? rank->threads + rank->nthreads : NULL;
}

/* The job's nodes, grouped so that node rules find the same in each. */
struct node_groups trial_layouts(const struct job *job);

/* Turn to a group of nodes, or with NULL, away from the last. */
void trial_enter(struct trial *trial, const struct node_group *group);

/* File a claim about the picked ranks on each node of the group, and unpick
 * them. */
void trial_accuse(struct trial *trial, struct claim *claim);
/* File a claim about all ranks of these nodes. */
void trial_accuse_nodes(struct trial *trial, struct claim *claim,
                        const struct node *const *nodes, int count);

/* The first picked rank, or NULL; and how many there are. */
const struct rank *trial_first_picked(const struct trial *trial);
int trial_count_picked(const struct trial *trial);
/* "CPUs 3-4" of the first picked rank, led by "for one," if others differ. */
void trial_add_example(struct buf *out, const struct trial *trial);

/* Were the workers measured, and seen hardly to wait for a CPU? */
bool node_had_cpus_to_spare(const struct node *node);

bool trial_masks_are_final(const struct trial *trial);
bool trial_sees_all_ranks(const struct trial *trial);
/* Does 'cpus' leave out none of the allocation, isolated CPUs aside? */
bool trial_is_everything(const struct trial *trial, const struct mask *cpus);

/* Add "3 CPUs (0-2)", or with the objects' numbers, "2 cores (4-5)". */
void trial_add_objects(struct buf *out, const struct topo *topo,
                       enum level level, hwloc_const_bitmap_t cpus);
/* Add "CPU 3" or "CPUs 3-4". */
void trial_add_cpus(struct buf *out, hwloc_const_bitmap_t cpus);

#endif
