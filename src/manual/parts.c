#include "config.h"

#include "manual/parts.h"

void part_add_commands(struct buf *out, const struct option_facts *option)
{
    const char *separator = "";

    if (option->commands == (1U << COMMAND_COUNT) - 1) {
        buf_puts(out, "all commands");
        return;
    }
    for (enum command command = 0; command < COMMAND_COUNT; command++)
        if (option_is_for(option, command)) {
            buf_printf(out, "%s%s", separator,
                       command == COMMAND_PROBE ? "the probe"
                                                : commands[command].name);
            separator = ", ";
        }
}

void part_add_key(struct buf *out, const struct key *key, const char *bar)
{
    static const char *const values[] = {[VALUE_COUNT] = "N",
                                         [VALUE_LEVEL] = "LEVEL",
                                         [VALUE_MEMORY] = "POLICY",
                                         [VALUE_MASKS] = "MASKS"};

    buf_printf(out, "%s=%s", key->name, values[key->type]);
    if (key->other_level)
        buf_printf(out, "%s%s", bar, key->other_level);
}
