#include "config.h"

#include "cli/help.h"

#include "cli/deliver.h"
#include "util/text.h"

enum { WIDTH = 79, OPTION_COLUMN = 25, COMMAND_COLUMN = 11 };

void help_add_usage(struct buf *out, enum command command)
{
    const struct command_facts *facts = &commands[command];

    buf_printf(out, "bindcheck%s%s%s%s%s", *facts->name ? " " : "", facts->name,
               command == COMMAND_EXPLAIN ? "" : " [OPTION]...",
               *facts->operands ? " " : "", facts->operands);
}

void help_add_description(struct buf *out, const struct option_facts *option)
{
    buf_puts(out, option->help);
    if (option->choices) {
        buf_printf(out, "; %s is ", option->argument);
        text_add_choices(out, option->choices);
    }
}

static void add_option(struct buf *out, const struct option_facts *option)
{
    size_t start = out->length;
    struct buf description = {0};

    buf_printf(out, "  --%s %s ", option->name,
               option->argument ? option->argument : "");
    buf_repeat(out, ' ', OPTION_COLUMN - (int)(out->length - start));
    help_add_description(&description, option);
    text_add_wrapped(out, buf_text(&description), OPTION_COLUMN, WIDTH);
    buf_free(&description);
}

static void add_commands(struct buf *out)
{
    buf_puts(out, "\nCommands (each has its own --help):\n");
    for (int i = 1; i < COMMAND_COUNT; i++) {
        buf_printf(out, "  %-*s", COMMAND_COLUMN - 2, commands[i].name);
        text_add_wrapped(out, commands[i].summary, COMMAND_COLUMN, WIDTH);
    }
}

static void add_help(struct buf *out, enum command command)
{
    const char *summary = commands[command].summary;

    buf_puts(out, "Usage: ");
    help_add_usage(out, command);
    buf_printf(out, "\n%c%s\n", *summary - 'a' + 'A', summary + 1);
    if (command == COMMAND_PROBE)
        add_commands(out);
    buf_puts(out, "\nOptions:\n");
    for (int i = 0; i < option_count; i++)
        if (option_is_for(&option_table[i], command))
            add_option(out, &option_table[i]);
    buf_puts(out,
             command == COMMAND_RUN
                 ? "\nExit status: the program's; with --fail-on, 1 if it "
                   "succeeded but failed the\ncheck; 2 for bad usage.\n"
                 : "\nExit status: 0 passed, 1 failed, 2 could not check.\n");
    buf_puts(out, "For more, see bindcheck(1).\n");
}

int help_print(const struct options *options, struct errmsg *err)
{
    struct buf out = {0};

    if (options->help)
        add_help(&out, options->command);
    else
        buf_puts(&out, PACKAGE_STRING "\n");
    return deliver_text(&out, err);
}
