/* The front end. It links neither MPI nor OpenMP, so it starts at once, and its
 * mask is still the launcher's. */
#include "config.h"

#include "cli/commands.h"
#include "cli/deliver.h"
#include "cli/help.h"

#include <stdlib.h>
#include <string.h>

static command_fn *const local_commands[COMMAND_COUNT] = {
    [COMMAND_PS] = command_ps,           [COMMAND_PREVIEW] = command_preview,
    [COMMAND_PLAN] = command_plan,       [COMMAND_REPORT] = command_report,
    [COMMAND_EXPLAIN] = command_explain,
};

static int dispatch(const struct options *options, bool misused, char **argv,
                    struct errmsg *err)
{
    struct launch launch = launch_of_self();
    bool only_asks = !misused && (options->help || options->version);

    /* Other ranks may be waiting for this one in MPI_Init. */
    if (options->command == COMMAND_PROBE &&
        (launch.size != 1 || !(misused || only_asks)))
        return command_probe(options, &launch, argv, err);
    if (options->command == COMMAND_RUN && !only_asks)
        return command_run(options, &launch, misused, err);
    if (misused)
        return launch.rank == 0 ? -1 : STATUS_TROUBLE;
    if (only_asks)
        return launch.rank == 0 ? help_print(options, err) : STATUS_PASSED;
    return local_commands[options->command](options, err);
}

int main(int argc, char **argv)
{
    /* Parsing reorders its arguments, and the monitor of `run` erases them. */
    char **copy = xcalloc((size_t)argc + 1, sizeof(*copy));
    struct arena words = {0};
    struct options options;
    struct errmsg err;

    for (int i = 0; i < argc; i++)
        copy[i] = arena_copy(&words, argv[i], strlen(argv[i]));

    bool misused = options_parse(&options, argc, copy, &err) < 0;
    int status = deliver_status(dispatch(&options, misused, argv, &err), &err);

    options_free(&options);
    arena_free(&words);
    free(copy);
    return status;
}
