/* The generated parts of the man page. */
#include "config.h"

#include "cli/help.h"
#include "manual/parts.h"

/* Add one line of plain text as roff, and empty it. Backquotes mark bold. */
static void move_line(struct buf *out, struct buf *line)
{
    bool bold = false;

    for (const char *at = buf_text(line); *at; at++)
        if (*at == '`')
            buf_puts(out, (bold = !bold) ? "\\fB" : "\\fR");
        else if (*at == '-' || *at == '\'')
            buf_puts(out, *at == '-' ? "\\-" : "\\(aq");
        else
            buf_putc(out, *at);
    buf_putc(out, '\n');
    buf_free(line);
}

static void move_entry(struct buf *out, struct buf *term, struct buf *text)
{
    buf_puts(out, ".TP\n");
    move_line(out, term);
    move_line(out, text);
}

void man_synopsis(struct buf *out)
{
    for (enum command command = 0; command < COMMAND_COUNT; command++) {
        struct buf line = {0};

        help_add_usage(&line, command);
        move_line(out, &line);
    }
}

void man_commands(struct buf *out)
{
    for (int i = COMMAND_PROBE + 1; i < COMMAND_COUNT; i++) {
        struct buf term = {0}, text = {0};

        buf_printf(&term, "`%s`", commands[i].name);
        buf_puts(&text, commands[i].summary);
        move_entry(out, &term, &text);
    }
}

void man_options(struct buf *out)
{
    for (const struct option_facts *option = option_table;
         option < option_table + option_count; option++) {
        struct buf term = {0}, text = {0};

        buf_printf(&term, "`--%s`%s%s", option->name,
                   option->argument ? " " : "",
                   option->argument ? option->argument : "");
        buf_puts(&text, "For ");
        part_add_commands(&text, option);
        buf_puts(&text, ": ");
        help_add_description(&text, option);
        buf_putc(&text, '.');
        move_entry(out, &term, &text);
    }
}

void man_rules(struct buf *out)
{
    for (const struct rule *rule = rules; rule < rules + rule_count; rule++) {
        struct buf term = {0}, text = {0};

        buf_printf(&term, "`%s` (%s)", rule->id, severity_name(rule->severity));
        buf_printf(&text, "Fires when %s %s %s", rule->fires, rule->harm,
                   rule->cure);
        move_entry(out, &term, &text);
    }
}

void man_keys(struct buf *out)
{
    for (int i = 0; i < key_count; i++) {
        struct buf term = {0}, text = {0};

        buf_putc(&term, '`');
        part_add_key(&term, &keys[i], "|");
        buf_putc(&term, '`');
        buf_printf(&text, "Holds when %s.", keys[i].holds);
        move_entry(out, &term, &text);
    }
}
