/* A machine as the rules need it: which CPUs make up each core, cache, NUMA
 * node and package, and where its devices hang. It holds nothing that tells two
 * machines of one kind apart. */
#ifndef BINDCHECK_TOPO_H
#define BINDCHECK_TOPO_H

#include "model/pool.h"

/* From the smallest up, on most machines. LEVEL_NUMA means domains: NUMA nodes
 * with the same CPUs are one, and those without CPUs are none. */
enum level {
    LEVEL_HWTHREAD,
    LEVEL_CORE,
    LEVEL_L2,
    LEVEL_L3,
    LEVEL_NUMA,
    LEVEL_PACKAGE,
    LEVEL_COUNT
};

/* The objects of one level, in logical order. They never overlap, but a CPU
 * may be in none, and a machine may lack a level. Every CPU has a core. */
struct partition {
    int count;
    const struct mask **objects;
    int *object_of_cpu; /* use topo_object_of() */
};

struct numa_node {
    int os_index;
    const struct mask *cpus;
};

/* A GPU (each partition of one counts) or a fabric NIC. */
struct device {
    const char *name;        /* "cuda0", "rsmi4", "ze1"; "mlx5_0", "hsi0" */
    const char *kind;        /* "nvidia", "amd", "intel"; "infiniband", ... */
    const char *address;     /* PCI, or NULL */
    int index;               /* of a GPU: its number in its vendor's runtime */
    const struct mask *cpus; /* local to it */
};

struct topo {
    int64_t key; /* what nodes call it; its index in a finished job */
    const struct mask *cpus; /* all that are online, allowed or not */
    struct partition levels[LEVEL_COUNT];
    int nnuma_nodes;
    struct numa_node *numa_nodes;
    const struct mask *efficiency_cpus; /* NULL if all cores are alike */
    int ngpus;
    struct device *gpus;
    int nnics;
    struct device *nics;
};

/* As policies spell the levels; NULL-ended. */
extern const char *const level_keywords[];
/* As messages name them: "NUMA domain". */
const char *level_noun(enum level level);
/* Also takes "pu" and "socket". Returns -1 for any other word. */
int level_parse(const char *word);

/* Given the CPUs, cores, caches, packages and NUMA nodes, check them and derive
 * the remaining levels and the look-up tables. */
int topo_complete(struct topo *topo, struct pool *pool, struct errmsg *err);

/* The logical index of the object that holds a CPU (by OS number), or -1. */
int topo_object_of(const struct topo *topo, enum level level, int cpu);
hwloc_const_bitmap_t topo_cpus_of(const struct topo *topo, enum level level,
                                  int object);

/* Do two levels have the same objects? */
bool topo_levels_coincide(const struct topo *topo, enum level a, enum level b);

/* The logical indexes of the objects that 'cpus' touch; the caller frees it. */
hwloc_bitmap_t topo_touched(const struct topo *topo, enum level level,
                            hwloc_const_bitmap_t cpus);
int topo_count(const struct topo *topo, enum level level,
               hwloc_const_bitmap_t cpus);
/* Is each of 'cpus' in some object of the level? */
bool topo_covers(const struct topo *topo, enum level level,
                 hwloc_const_bitmap_t cpus);
/* All CPUs of the objects that 'cpus' touch; the caller frees it. */
hwloc_bitmap_t topo_widen(const struct topo *topo, enum level level,
                          hwloc_const_bitmap_t cpus);
/* The OS numbers of the NUMA nodes local to 'cpus'; the caller frees it. */
hwloc_bitmap_t topo_local_nodes(const struct topo *topo,
                                hwloc_const_bitmap_t cpus);
/* The number by which users know an object: OS for CPUs and domains, otherwise
 * logical. */
int topo_label(const struct topo *topo, enum level level, int object);
/* Those numbers for the objects that 'cpus' touch; the caller frees it. */
hwloc_bitmap_t topo_labels(const struct topo *topo, enum level level,
                           hwloc_const_bitmap_t cpus);

enum distance { DISTANCE_LOCAL, DISTANCE_SAME_PACKAGE, DISTANCE_FAR };
enum distance topo_distance(const struct topo *topo, hwloc_const_bitmap_t cpus,
                            const struct device *device);

/* Add "2 packages, 2 NUMA domains, 8 cores, 16 CPUs". */
void topo_describe(struct buf *out, const struct topo *topo);

#endif
