#include "config.h"

#include "cli/options.h"

#include "model/limits.h"
#include "util/clock.h"
#include "util/text.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_LONG_OPTION = 256, MOST_SECONDS = 1000000 };

static int find_choice(const struct option_facts *option, const char *value,
                       struct errmsg *err)
{
    int index = text_find_word(value, option->choices);
    struct buf choices = {0};

    if (index >= 0)
        return index;
    text_add_choices(&choices, option->choices);
    errmsg_set(err, "--%s takes %s, not '%s'", option->name, buf_text(&choices),
               value);
    buf_free(&choices);
    return -1;
}

static int parse_seconds(int64_t *ns, const struct option_facts *option,
                         const char *value, struct errmsg *err)
{
    char *end;
    double seconds = strtod(value, &end);

    if (end == value || (*end && strcmp(end, "s") != 0) ||
        !(seconds >= 0.001 && seconds <= MOST_SECONDS))
        return errmsg_set(err, "--%s takes seconds, from 0.001 to %d, not '%s'",
                          option->name, MOST_SECONDS, value);
    *ns = (int64_t)(seconds * NS_PER_SECOND);
    return 0;
}

static int store(struct options *options, const struct option_facts *option,
                 const char *value, struct errmsg *err)
{
    void *member = (char *)options + option->offset;
    int number = option->choices ? find_choice(option, value, err) : 0;
    struct words *words = member;

    if (number < 0)
        return -1;
    switch (option->type) {
    case OPTION_FLAG:
        *(bool *)member = true;
        return 0;
    case OPTION_TEXT:
        *(const char **)member = value;
        return 0;
    case OPTION_WORDS:
        APPEND(words->items, words->count, value);
        return 0;
    case OPTION_SECONDS:
        return parse_seconds(member, option, value, err);
    case OPTION_COUNT:
        number = text_to_int(value);
        if (number < 1 || number > MAX_RANKS)
            return errmsg_set(err, "--%s takes a number from 1 to %d, not '%s'",
                              option->name, MAX_RANKS, value);
        break;
    case OPTION_CHOICE:
        break;
    }
    *(int *)member = number;
    return 0;
}

static struct option *long_options_of(enum command command)
{
    struct option *list = xcalloc((size_t)option_count + 1, sizeof(*list)),
                  *next = list;

    for (int i = 0; i < option_count; i++)
        if (option_is_for(&option_table[i], command))
            *next++ = (struct option){
                option_table[i].name,
                option_table[i].argument ? required_argument : no_argument,
                NULL, FIRST_LONG_OPTION + i};
    return list;
}

static int refuse_option(const struct options *options, const char *word,
                         struct errmsg *err)
{
    const char *name = commands[options->command].name;
    char letter[] = {'-', (char)optopt, '\0'};

    if (optopt >= FIRST_LONG_OPTION)
        return errmsg_set(err, "--%s takes no value",
                          option_table[optopt - FIRST_LONG_OPTION].name);
    return errmsg_set(err, "unknown option '%s' (see `bindcheck %s%s--help`)",
                      optopt ? letter : word, name, *name ? " " : "");
}

static int take(struct options *options, int code, const char *word,
                struct errmsg *err)
{
    if (code >= FIRST_LONG_OPTION)
        return store(options, &option_table[code - FIRST_LONG_OPTION], optarg,
                     err);
    if (code == ':')
        return errmsg_set(err, "%s needs a value", word);
    if (code != 'h' && code != 'V')
        return refuse_option(options, word, err);
    options->help |= code == 'h';
    options->version |= code == 'V';
    return 0;
}

int options_team(const struct options *options)
{
    if (options->threads && text_same_word(options->threads, "auto"))
        return 0;

    int team = text_to_int(options->threads);

    return team > 0 && team <= MAX_TEAM ? team : -1;
}

static int check_operands(const struct options *options, struct errmsg *err)
{
    const struct command_facts *command = &commands[options->command];
    int most = options->command == COMMAND_EXPLAIN ? 1 : 0;
    bool many = strstr(command->operands, "...") != NULL;

    if (options->command == COMMAND_PROBE && options->noperands > 0)
        return errmsg_set(
            err,
            "unknown command '%s'; to watch a program, use `bindcheck run "
            "-- PROGRAM`",
            options->operands[0]);
    if (!many && options->noperands > most)
        return errmsg_set(err, "%s does not take '%s'", command->name,
                          options->operands[most]);
    if (many && *command->operands != '[' && options->noperands == 0)
        return errmsg_set(err, "usage: bindcheck %s [OPTION]... %s",
                          command->name, command->operands);
    return 0;
}

static int check(const struct options *options, struct errmsg *err)
{
    if (options->help || options->version)
        return 0;
    for (int i = 0; i < options->outputs.count; i++)
        if (!format_of_path(options->outputs.items[i]))
            return errmsg_set(
                err,
                "--output %s: the extension must be .json, .csv, .xml, "
                ".html, .policy or .txt",
                options->outputs.items[i]);
    if (options->command == COMMAND_PROBE && options->threads &&
        options_team(options) < 0)
        return errmsg_set(
            err, "--threads takes auto or a number from 1 to %d, not '%s'",
            MAX_TEAM, options->threads);
    return check_operands(options, err);
}

int options_parse(struct options *options, int argc, char **argv,
                  struct errmsg *err)
{
    struct errmsg later;
    int result = 0;

    *options = (struct options){0};
    for (int i = 1; i < COMMAND_COUNT && argc > 1; i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            options->command = (enum command)i;
    if (options->command != COMMAND_PROBE) {
        argc--;
        argv++;
    }

    struct option *list = long_options_of(options->command);
    /* The options of the program that `run` starts are not ours. */
    const char *letters = options->command == COMMAND_RUN ? "+:hV" : ":hV";

    optind = 0;
    for (int code; (code = getopt_long(argc, argv, letters, list, NULL)) != -1;)
        if (take(options, code, argv[optind - 1], result < 0 ? &later : err) <
            0)
            result = -1;
    free(list);
    options->operands = argv + optind;
    options->noperands = argc - optind;
    return result < 0 ? -1 : check(options, err);
}

void options_free(struct options *options)
{
    for (int i = 0; i < option_count; i++)
        if (option_table[i].type == OPTION_WORDS) {
            void *member = (char *)options + option_table[i].offset;

            free(((struct words *)member)->items);
        }
    *options = (struct options){0};
}
