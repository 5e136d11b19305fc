/* How the formats spell a rank's place, threads and devices. */
#ifndef BINDCHECK_CELLS_H
#define BINDCHECK_CELLS_H

#include "model/job.h"

/* What a mask touches, as lists: cores, L3 caches and packages by logical
 * number, CPUs and domains by OS number. A level that is missing gives "". */
struct place {
    const char *lists[LEVEL_COUNT];
};

/* Remembers places, as a large job has few. Zero-initialise it. */
struct places {
    bool abridged; /* spell long lists with strides, as in 0-62:2 */
    struct dict known;
    struct arena arena;
};

/* 'cpus' may be NULL. The result lives until places_free(). */
const struct place *places_get(struct places *places, const struct topo *topo,
                               const struct mask *cpus);
void places_free(struct places *places);

/* Add a set as a list, with strides if it is long, and cut if it still is. */
void cell_add_abridged(struct buf *out, const struct ranges *set);
/* The same, but cut sooner. */
void cell_add_brief(struct buf *out, const struct ranges *set);

/* These add unescaped text. */
/* "rank 3" or "ranks 0-2,8", abridged */
void cell_add_ranks(struct buf *out, const struct ranges *ranks);
/* "bindcheck, openmp_worker x3, (async)" */
void cell_add_threads(struct buf *out, const struct rank *rank);
/* "cuda0,cuda1"; "all" or "none"; "?" if it cannot be known. In `run` and `ps`,
 * a star marks those in use. */
void cell_add_gpus(struct buf *out, const struct topo *topo,
                   const struct setup *setup);
void cell_add_nics(struct buf *out, const struct topo *topo,
                   const struct setup *setup);

/* The GPUs that a rank uses or is limited to; NULL if it sees all of several,
 * or that is unknown. */
const struct mask *setup_own_gpus(const struct setup *setup,
                                  const struct topo *topo);

/* Does any worker have a mask other than the rank's? */
bool rank_has_pinned_workers(const struct rank *rank);

#endif
