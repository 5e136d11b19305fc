/* The parts of the manual that come from the program's own tables. */
#ifndef BINDCHECK_MANUAL_PARTS_H
#define BINDCHECK_MANUAL_PARTS_H

#include "cli/options.h"

typedef void part_fn(struct buf *out);

part_fn man_synopsis, man_commands, man_options, man_rules, man_keys;
part_fn markdown_options, markdown_rules, markdown_keys;
part_fn completion_words;

/* Add "run, ps", or "all commands". */
void part_add_commands(struct buf *out, const struct option_facts *option);
/* Add "bind=LEVEL|none". */
void part_add_key(struct buf *out, const struct key *key, const char *bar);

#endif
