/* fill-manual FILE: print FILE with its generated parts made afresh from the
 * tables of commands, options, rules and keys. A part runs from a line with
 * "BEGIN GENERATED name" to one with "END GENERATED". */
#include "config.h"

#include "cli/deliver.h"
#include "manual/parts.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define BEGIN "BEGIN GENERATED "

static const struct part {
    const char *name;
    part_fn *add;
} parts[] = {
    {"man-synopsis", man_synopsis},   {"man-commands", man_commands},
    {"man-options", man_options},     {"man-rules", man_rules},
    {"man-keys", man_keys},           {"md-options", markdown_options},
    {"md-rules", markdown_rules},     {"md-keys", markdown_keys},
    {"bash-words", completion_words},
};

static int add_part(struct buf *out, const char *name, struct errmsg *err)
{
    for (int i = 0; i < COUNT_OF(parts); i++)
        if (text_starts_with(name, parts[i].name)) {
            parts[i].add(out);
            return 0;
        }
    return errmsg_set(err, "there is no part '%s'", name);
}

static int fill(struct buf *out, char *text, struct errmsg *err)
{
    bool inside = false;

    while (text && *text) {
        const char *line = strsep(&text, "\n"), *begin = strstr(line, BEGIN);

        inside &= !strstr(line, "END GENERATED");
        if (!inside)
            buf_printf(out, "%s\n", line);
        if (begin && add_part(out, begin + strlen(BEGIN), err) < 0)
            return -1;
        inside |= begin != NULL;
    }
    return inside ? errmsg_set(err, "a generated part has no end") : 0;
}

int main(int argc, char **argv)
{
    char *text = argc == 2 ? file_text("%s", argv[1]) : NULL;
    struct buf out = {0};
    struct errmsg err;
    int result = text ? fill(&out, text, &err)
                      : errmsg_set(&err, "usage: fill-manual FILE");

    if (result == 0)
        result = deliver_text(&out, &err);
    buf_free(&out);
    free(text);
    return deliver_status(result, &err);
}
