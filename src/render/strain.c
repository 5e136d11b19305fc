#include "config.h"

#include "render/strain.h"

#include "judge/crowd.h"
#include "render/findings.h"

#include <stdlib.h>
#include <string.h>

static const char *const rule_ids[STRAIN_COUNT] = {
    "smt-sharing", "foreign-load", "oversubscribed"};

static void mark_ranks(struct strains *strains, const struct finding *finding,
                       enum strain strain)
{
    const struct job *job = strains->verdict->job;
    struct named_ranks named = {.job = job, .finding = finding};

    for (const struct rank *rank; (rank = named_ranks_next(&named));)
        strains->of_ranks[rank - job->ranks] |= (unsigned char)(1U << strain);
}

struct strains strains_find(const struct verdict *verdict)
{
    struct strains strains = {verdict,
                              xcalloc((size_t)verdict->job->nranks, 1)};

    for (int i = 0; i < verdict->nfindings; i++)
        for (enum strain strain = 0; strain < STRAIN_COUNT; strain++)
            if (strcmp(verdict->findings[i].rule->id, rule_ids[strain]) == 0)
                mark_ranks(&strains, &verdict->findings[i], strain);
    return strains;
}

void strains_free(struct strains *strains)
{
    free(strains->of_ranks);
}

bool strains_name(const struct strains *strains, const struct rank *rank,
                  enum strain strain)
{
    return strains->of_ranks[rank - strains->verdict->job->ranks] >> strain & 1;
}

static void add_workers(struct crowd *crowd, const struct rank *rank)
{
    for (int i = 0; i < rank->nthreads; i++)
        if (thread_works_in_mask(&rank->threads[i]))
            crowd_add(crowd, rank->threads[i].cpus, 1);
}

/* A named rank may also have workers that fit, so the matching is run again. */
hwloc_bitmap_t strains_cpus(const struct strains *strains,
                            const struct node *node, enum strain strain)
{
    struct crowd crowd = {0};

    for (int i = 0; i < node->nranks; i++)
        if (strains_name(strains, node->ranks[i], strain))
            add_workers(&crowd, node->ranks[i]);
    if (crowd.count == 0)
        return xbitmap(NULL);
    for (int i = 0; i < node->nforeign && strain == STRAIN_FOREIGN_LOAD; i++)
        crowd_add(&crowd, node->foreign[i].cpus, 1);
    crowd_match(&crowd, node->topo,
                strain == STRAIN_SMT_SHARING ? LEVEL_CORE : LEVEL_HWTHREAD,
                NULL);

    hwloc_bitmap_t cpus = xbitmap(crowd.short_cpus);

    crowd_free(&crowd);
    return cpus;
}
