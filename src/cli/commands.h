/* One function a command, each in the file of its name. They return an exit
 * status, or -1 with a message. */
#ifndef BINDCHECK_COMMANDS_H
#define BINDCHECK_COMMANDS_H

#include "cli/options.h"
#include "observe/launch.h"

typedef int command_fn(const struct options *options, struct errmsg *err);

command_fn command_ps, command_preview, command_plan, command_report,
    command_explain;

/* These two involve other ranks, which must hear of bad usage too. */

/* Becomes the probe, which parses 'argv' again. It returns only on failure. */
int command_probe(const struct options *options, const struct launch *launch,
                  char **argv, struct errmsg *err);
/* 'misused' says that 'err' holds a usage error already. */
int command_run(const struct options *options, const struct launch *launch,
                bool misused, struct errmsg *err);

#endif
