/* bindcheck explain: the rule table, for people. */
#include "config.h"

#include "cli/commands.h"
#include "cli/deliver.h"
#include "util/text.h"

enum { WIDTH = 79, LIST_INDENT = 29 };

static void add_paragraph(struct buf *out, const char *lead, const char *text)
{
    buf_printf(out, "\n%s", lead);
    text_add_wrapped(out, text, 0, WIDTH);
}

static void add_rule(struct buf *out, const struct rule *rule)
{
    buf_printf(out, "%s (%s)\n", rule->id, severity_name(rule->severity));
    add_paragraph(out, "Fires when ", rule->fires);
    add_paragraph(out, "Why it matters: ", rule->harm);
    add_paragraph(out, "Cure: ", rule->cure);
}

static void add_list(struct buf *out)
{
    buf_printf(out, "%-19s%-10sFIRES WHEN\n", "RULE", "LEVEL");
    for (const struct rule *rule = rules; rule < rules + rule_count; rule++) {
        buf_printf(out, "%-19s%-10s", rule->id, severity_name(rule->severity));
        text_add_wrapped(out, rule->fires, LIST_INDENT, WIDTH);
    }
    buf_puts(
        out,
        "\n`bindcheck explain RULE` says why it matters and how to cure it.\n");
}

int command_explain(const struct options *options, struct errmsg *err)
{
    struct buf out = {0};

    if (options->noperands == 0) {
        add_list(&out);
        return deliver_text(&out, err);
    }

    const struct rule *rule = rule_find(options->operands[0], err);

    if (!rule)
        return -1;
    add_rule(&out, rule);
    return deliver_text(&out, err);
}
