/* What `preview` and `plan` have in common: a machine, the part of it that may
 * be used, and options with a value for every rank or for each. */
#ifndef BINDCHECK_SKETCH_H
#define BINDCHECK_SKETCH_H

#include "cli/options.h"
#include "observe/machine.h"

/* Load --topology, with 'allowed' (a list, or NULL) as its allowed CPUs. */
int sketch_machine(struct machine *machine, struct pool *pool,
                   const struct options *options, const char *allowed,
                   struct errmsg *err);

/* Fail, naming one of them, if the machine lacks any of these CPUs. */
int sketch_check_cpus(const struct topo *topo, const struct mask *cpus,
                      struct errmsg *err);

/* Split an option's value into one text for each rank; all is in 'pool'. */
const char **sketch_split(struct pool *pool, const char *option,
                          const char *value, int nranks, struct errmsg *err);

/* --threads as one count for each rank, in 'pool'. */
int *sketch_threads(struct pool *pool, const struct options *options,
                    int nranks, struct errmsg *err);

/* --nodes, unless the job would be too large. */
int sketch_nodes(const struct options *options, int nranks, struct errmsg *err);

#endif
