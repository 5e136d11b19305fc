/* Everything that is known about a job: all that the judge and the renderers
 * may read. A NULL mask or text, or a number of -1, means unknown or absent.
 *
 * Observers fill these structs from the job's pool and add them; decoders add
 * records; job_finish() then links them up. schema.c lists the saved fields. */
#ifndef BINDCHECK_JOB_H
#define BINDCHECK_JOB_H

#include "model/topo.h"

enum source {
    SOURCE_PROBE,
    SOURCE_PROBE_NO_MPI,
    SOURCE_RUN,
    SOURCE_PS,
    SOURCE_PREVIEW,
};

enum launcher {
    LAUNCHER_NONE,
    LAUNCHER_HYDRA,
    LAUNCHER_INTEL,
    LAUNCHER_OPENMPI4,
    LAUNCHER_OPENMPI5,
    LAUNCHER_SLURM,
    LAUNCHER_FLUX,
    LAUNCHER_PALS,
    LAUNCHER_JSRUN,
    LAUNCHER_TORCHRUN,
    LAUNCHER_OTHER,
};

enum memory_policy {
    MEMORY_UNKNOWN,
    MEMORY_DEFAULT,
    MEMORY_LOCAL,
    MEMORY_BIND,
    MEMORY_PREFERRED,
    MEMORY_INTERLEAVE,
};

enum role { ROLE_HELPER, ROLE_WORKER };

/* The saved spellings of the four enums; NULL-ended. */
extern const char *const source_names[];
extern const char *const launcher_names[];
extern const char *const memory_policy_names[];
extern const char *const role_names[];

/* What the scheduler did with a thread, or a sum of threads, while watched. */
struct sched_stats {
    int64_t wall_ns; /* of a sum: the longest */
    int64_t run_ns;
    int64_t wait_ns; /* ready to run, but without a CPU */
    int64_t migrations;
    int64_t voluntary_switches;
    int64_t forced_switches;
};

struct thread {
    const char *name;
    const struct mask *cpus;
    const struct sched_stats *stats;
    int id; /* from 0 within its rank; set by job_add_rank() */
    int tid;
    int cpu; /* last run on */
    enum role role;
};

struct variable {
    const char *name;
    const char *value;
};

/* A limit on CPU time, set on the rank's cgroup or one above it. */
struct quota {
    int64_t cgroup; /* its inode: unique on a node */
    const char *name;
    int millicpus;
};

/* What a rank was given. Ranks that were given the same share one. */
struct setup {
    enum launcher launcher;
    int program;                   /* its MPMD block or Slurm component */
    const struct mask *launch;     /* its CPUs when it started */
    const struct mask *after_init; /* its CPUs after MPI_Init */
    const struct mask *cpuset;     /* what its cgroup allows */
    int granted_cpus; /* by a scheduler, on this node; 0 if it does not say */
    const struct mask *promised; /* by the launcher's variables */
    int promised_count;
    enum memory_policy memory_policy;
    const struct mask *memory_nodes;   /* that the policy names */
    const struct mask *memory_allowed; /* that its cgroup allows */
    int nquotas;
    struct quota *quotas;
    int default_team;  /* what OpenMP would have started, had nobody asked */
    int asked_threads; /* by --threads */
    /* Devices, by position in the topology's arrays. */
    const struct mask *usable_gpus; /* that it may open; NULL: all */
    const struct mask *gpus;        /* that it is limited to; NULL: no limit */
    const struct mask *used_gpus;   /* that it computes on */
    const char *gpu_doubt;          /* why its GPUs cannot be known */
    const struct mask *nics;        /* that it is limited to; NULL: no limit */
    const char *runtimes; /* its OpenMP runtimes, if one process has several */
    const char *unknown;  /* what could not be read */
    int nvariables;
    struct variable *variables; /* allow-listed ones only */
};

struct rank {
    int id;
    int pid;
    int cpu; /* last run on */
    int nthreads;
    int64_t node; /* its node's key; that node's index in a finished job */
    const char *host;
    const struct setup *setup;
    struct thread *threads;
    /* Set by job_finish(). */
    const struct mask *cpus; /* the launch mask, or its workers' if rebound */
    int nworkers;
    bool rebound;
};

/* A thread of another program that kept running. */
struct foreign_thread {
    int pid;
    const char *name;
    const struct mask *cpus;
};

/* One running kernel, whatever it is called. */
struct node {
    int64_t key;      /* what ranks call it; its index in a finished job */
    int64_t topology; /* its topology's key */
    const struct mask *isolated;
    int nforeign;
    struct foreign_thread *foreign;
    int outside_millicpus; /* measured CPU use of other programs */
    const char *unknown;   /* what could not be read */
    /* Set by job_finish(). */
    const char *host; /* as its first rank calls it */
    const struct topo *topo;
    const struct mask *allocation;
    int nranks;
    struct rank **ranks; /* in rank order */
};

/* The facts that belong to no rank or node. */
struct job_info {
    enum source source;
    const char *id; /* the scheduler's job and step */
    int size;       /* how many ranks there should be */
    int launched;   /* processes started, if MPI saw only one of them */
    int granted_nodes;
    const char *caveat; /* why the evidence is thin, as a sentence */
    int nsettings;
    struct variable *settings; /* what the probe set to start MPI sooner */
};

struct job {
    struct pool pool;
    struct job_info info;
    int nranks;
    struct rank *ranks;
    int nnodes;
    struct node *nodes;
    int ntopos;
    struct topo **topos;
    /* Set by job_finish(). */
    int nhosts;
};

/* The caller owns the job, and the job owns all that it points to. */
struct job *job_create(enum source source);
void job_destroy(struct job *job);

/* These copy the struct, but not what it points to, which must be in the job's
 * pool. Of several nodes or topologies with one key, the first counts. */
void job_add_rank(struct job *job, const struct rank *rank);
void job_add_node(struct job *job, const struct node *node);
void job_add_topo(struct job *job, const struct topo *topo);

/* Put the ranks in order and the nodes in the order of their first ranks, link
 * them, and derive the fields marked above. 'allowed' (a CPU list, or NULL)
 * overrides each node's allocation. Fails if the parts do not fit together. */
int job_finish(struct job *job, const char *allowed, struct errmsg *err);

/* The position in a finished job of the first rank numbered 'id' or above. */
int job_find_rank(const struct job *job, int id);

/* Were the threads those of a real application? */
bool source_is_application(enum source source);
/* Did the ranks' records come through files, where some may never arrive? */
bool source_may_lack_ranks(enum source source);

/* The value of an allow-listed variable, or NULL. */
const char *setup_getenv(const struct setup *setup, const char *name);

/* The GPUs that a rank really uses if that is known, else those that it is
 * limited to, else NULL. */
const struct mask *setup_gpus(const struct setup *setup);

/* Add the memory policy, as in "bind:0-1". */
void setup_add_memory(struct buf *out, const struct setup *setup);

/* The allocation less isolated CPUs, unless it has no others; the caller frees
 * it. */
hwloc_bitmap_t node_usable_cpus(const struct node *node);
/* The union of its ranks' CPUs; the caller frees it. */
hwloc_bitmap_t node_held_cpus(const struct node *node);

/* The GPUs that any of its ranks may open; the caller frees it. */
hwloc_bitmap_t node_usable_gpus(const struct node *node);
/* Do its ranks disagree on its host name, as in containers? */
bool node_has_several_names(const struct node *node);
/* Is it a worker, with a mask that is known? */
static inline bool thread_works_in_mask(const struct thread *thread)
{
    return thread->role == ROLE_WORKER && thread->cpus;
}

/* The union of a rank's workers' masks; the caller frees it. */
hwloc_bitmap_t rank_worker_cpus(const struct rank *rank);

/* Add 'part' (which may be NULL) to a sum that started as zeros. */
void sched_stats_add(struct sched_stats *sum, const struct sched_stats *part);
struct sched_stats rank_stats(const struct rank *rank);
struct sched_stats node_stats(const struct node *node);
struct sched_stats job_stats(const struct job *job);

#endif
