/* The command line: its tables, from which help, the man page and completion
 * are made too, and what it parses into. */
#ifndef BINDCHECK_OPTIONS_H
#define BINDCHECK_OPTIONS_H

#include "judge/policy.h"
#include "render/render.h"
#include "util/status.h"

enum command {
    COMMAND_PROBE,
    COMMAND_RUN,
    COMMAND_PS,
    COMMAND_PREVIEW,
    COMMAND_PLAN,
    COMMAND_REPORT,
    COMMAND_EXPLAIN,
    COMMAND_COUNT
};

extern const struct command_facts {
    const char *name; /* "" for the probe */
    const char *operands;
    const char *summary;
} commands[COMMAND_COUNT];

/* The arguments of an option that may be repeated. */
struct words {
    int count;
    const char **items;
};

enum color { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

/* Texts are borrowed from argv. What was not given is NULL, false or 0. */
struct options {
    enum command command;
    int noperands;
    char **operands;

    int format; /* a position in 'formats' */
    struct words outputs, expectations, policy_files, ignored;
    const char *fail_on, *allowed;
    bool app_binds, all, quiet;
    int color;

    const char *threads;
    bool no_mpi, ompt;
    int64_t measure_ns, after_ns, timeout_ns;
    const char *dir;
    struct words names;

    const char *topology, *cpus, *gpus, *mems;
    int ranks_per_node, nodes, gpus_per_rank;
    int launcher; /* a position in 'plan_launcher_names' */

    bool help, version;
};

enum option_type {
    OPTION_FLAG,    /* bool */
    OPTION_TEXT,    /* const char * */
    OPTION_WORDS,   /* struct words */
    OPTION_COUNT,   /* int, from 1 */
    OPTION_SECONDS, /* int64_t nanoseconds, above 0 */
    OPTION_CHOICE,  /* int */
};

struct option_facts {
    const char *name;
    const char *argument; /* what help calls it */
    unsigned commands;    /* a bit for each that takes it */
    enum option_type type;
    size_t offset;
    const char *help;
    const char *const *choices;
};

extern const struct option_facts option_table[];
extern const int option_count;
extern const char *const plan_launcher_names[];

bool option_is_for(const struct option_facts *option, enum command command);

/* On failure 'err' has the first fault, and 'options' whatever else was given.
 * Either way, end it with options_free(). */
int options_parse(struct options *options, int argc, char **argv,
                  struct errmsg *err);
void options_free(struct options *options);

/* The probe's team: a number, 0 for "auto", or -1 if --threads was not
 * given. */
int options_team(const struct options *options);

#endif
