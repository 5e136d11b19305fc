/* The files that are installed with the front end. */
#ifndef BINDCHECK_COMPANION_H
#define BINDCHECK_COMPANION_H

#include "util/errmsg.h"

/* The path of one, which the caller frees. It is found from where this program
 * really is, so the installed tree can be moved or linked to. */
char *companion_path(const char *name, struct errmsg *err);

#endif
