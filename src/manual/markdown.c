/* The generated parts of the pages in docs/. */
#include "config.h"

#include "cli/help.h"
#include "manual/parts.h"
#include "util/text.h"

enum { WIDTH = 90 };

void markdown_options(struct buf *out)
{
    buf_puts(out, "| option | for | meaning |\n| --- | --- | --- |\n");
    for (const struct option_facts *option = option_table;
         option < option_table + option_count; option++) {
        buf_printf(out, "| `--%s%s", option->name, option->argument ? " " : "");
        for (const char *at = option->argument; at && *at; at++)
            buf_printf(out, "%s%c", *at == '|' ? "\\" : "", *at);
        buf_puts(out, "` | ");
        part_add_commands(out, option);
        buf_puts(out, " | ");
        help_add_description(out, option);
        buf_puts(out, " |\n");
    }
}

static void add_item(struct buf *out, const char *lead, const char *text)
{
    buf_printf(out, "- **%s** ", lead);
    text_add_wrapped(out, text, 2, WIDTH);
}

void markdown_rules(struct buf *out)
{
    for (const struct rule *rule = rules; rule < rules + rule_count; rule++) {
        buf_printf(out, "### %s (%s)\n\n", rule->id,
                   severity_name(rule->severity));
        add_item(out, "Fires when", rule->fires);
        add_item(out, "Harm:", rule->harm);
        add_item(out, "Cure:", rule->cure);
        buf_putc(out, '\n');
    }
}

void markdown_keys(struct buf *out)
{
    buf_puts(out, "| key | holds when |\n| --- | --- |\n");
    for (int i = 0; i < key_count; i++) {
        buf_puts(out, "| `");
        part_add_key(out, &keys[i], "\\|");
        buf_printf(out, "` | %s |\n", keys[i].holds);
    }
}
