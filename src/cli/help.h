/* --help and --version. */
#ifndef BINDCHECK_HELP_H
#define BINDCHECK_HELP_H

#include "cli/options.h"

/* Add "bindcheck run [OPTION]... -- PROGRAM [ARGUMENT]...". */
void help_add_usage(struct buf *out, enum command command);
/* Add an option's help, with its choices. */
void help_add_description(struct buf *out, const struct option_facts *option);

/* Print whichever of the two was asked for. */
int help_print(const struct options *options, struct errmsg *err);

#endif
