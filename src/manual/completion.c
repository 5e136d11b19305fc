/* The words that bash completion offers. */
#include "config.h"

#include "manual/parts.h"

static void add_words(struct buf *out, const char *const *words)
{
    for (; *words; words++)
        buf_printf(out, " %s", *words);
}

static void add_options(struct buf *out)
{
    buf_puts(out, "    local -A options=(\n");
    for (enum command command = 0; command < COMMAND_COUNT; command++) {
        buf_printf(out, "        [%s]='",
                   command == COMMAND_PROBE ? "probe" : commands[command].name);
        for (int i = 0; i < option_count; i++)
            if (option_is_for(&option_table[i], command))
                buf_printf(out, " --%s", option_table[i].name);
        buf_puts(out, "'\n");
    }
    buf_puts(out, "    )\n");
}

/* An option's choices, or else what --help calls its argument. */
static void add_arguments(struct buf *out)
{
    buf_puts(out, "    local -A arguments=(\n");
    for (const struct option_facts *option = option_table;
         option < option_table + option_count; option++) {
        if (!option->argument)
            continue;
        buf_printf(out, "        [--%s]='%s", option->name,
                   option->choices ? "" : option->argument);
        if (option->choices)
            add_words(out, option->choices);
        buf_puts(out, "'\n");
    }
    buf_puts(out, "    )\n");
}

void completion_words(struct buf *out)
{
    buf_puts(out, "    local commands='");
    for (int i = COMMAND_PROBE + 1; i < COMMAND_COUNT; i++)
        buf_printf(out, " %s", commands[i].name);
    buf_puts(out, "'\n    local rules='");
    for (int i = 0; i < rule_count; i++)
        buf_printf(out, " %s", rules[i].id);
    buf_puts(out, "'\n    local keys='");
    for (int i = 0; i < key_count; i++)
        buf_printf(out, " %s=", keys[i].name);
    buf_puts(out, "'\n");
    add_options(out);
    add_arguments(out);
}
