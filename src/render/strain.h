/* The findings that say some CPUs are in too much demand, and which CPUs those
 * are. Pictures mark no others, so they never contradict the verdict. */
#ifndef BINDCHECK_STRAIN_H
#define BINDCHECK_STRAIN_H

#include "judge/verdict.h"

/* The gravest last. */
enum strain {
    STRAIN_SMT_SHARING,
    STRAIN_FOREIGN_LOAD,
    STRAIN_OVERSUBSCRIBED,
    STRAIN_COUNT
};

/* Which ranks those findings name. It borrows the verdict. */
struct strains {
    const struct verdict *verdict;
    unsigned char *of_ranks; /* for each of job->ranks, a bit for each strain */
};

struct strains strains_find(const struct verdict *verdict);
void strains_free(struct strains *strains);

bool strains_name(const struct strains *strains, const struct rank *rank,
                  enum strain strain);
/* The CPUs of a node that are under a strain; the caller frees it. */
hwloc_bitmap_t strains_cpus(const struct strains *strains,
                            const struct node *node, enum strain strain);

#endif
