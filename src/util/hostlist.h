/* Host names folded as Slurm writes them: node[001-511,513],login1. */
#ifndef BINDCHECK_HOSTLIST_H
#define BINDCHECK_HOSTLIST_H

#include "util/buf.h"

/* Add the list of 'names', which may repeat, to 'out', unescaped. If 'most' is
 * above 0, name that many ranges and count the remaining hosts. */
void hostlist_format(struct buf *out, const char *const *names, int count,
                     int most);

#endif
