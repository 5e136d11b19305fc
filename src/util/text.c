#include "config.h"

#include "util/text.h"

#include <ctype.h>
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool is_printable(char byte)
{
    return byte >= ' ' && byte <= '~';
}

static bool is_control(char byte)
{
    return (unsigned char)byte < ' ' || byte == '\x7f';
}

static void add_hex(struct buf *out, char byte)
{
    buf_printf(out, "\\x%02x", (unsigned char)byte);
}

void text_add_terminal(struct buf *out, const char *text)
{
    while (*text) {
        size_t plain = 0;

        while (is_printable(text[plain]))
            plain++;
        buf_add(out, text, plain);
        text += plain;
        if (*text)
            add_hex(out, *text++);
    }
}

/* U+FFFE and U+FFFF are valid UTF-8, but XML forbids them. */
static bool is_noncharacter(const char *text)
{
    return text_starts_with(text, "\xef\xbf\xbe") ||
           text_starts_with(text, "\xef\xbf\xbf");
}

void text_add_markup(struct buf *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '\xef' && is_noncharacter(text)) {
            buf_puts(out, "&#xfffd;");
            text += 2;
        } else if (is_control(*text))
            add_hex(out, *text);
        else if (strchr("<>&\"'", *text))
            buf_printf(out, "&#%d;", *text);
        else
            buf_putc(out, *text);
    }
}

void text_add_json(struct buf *out, const char *text)
{
    size_t plain = 0;

    while (is_printable(text[plain]) && text[plain] != '"' &&
           text[plain] != '\\')
        plain++;
    if (!text[plain]) {
        buf_putc(out, '"');
        buf_add(out, text, plain);
        buf_putc(out, '"');
        return;
    }

    json_t *string = xcheck(json_string(text));
    char *quoted =
        xcheck(json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII));

    buf_puts(out, quoted);
    free(quoted);
    json_decref(string);
}

void text_add_csv(struct buf *out, const char *text)
{
    bool quoted = strpbrk(text, ",\";") != NULL;

    if (quoted)
        buf_putc(out, '"');
    if (*text && strchr("=+-@", *text))
        buf_putc(out, '\'');
    for (; *text; text++) {
        if (*text == '"')
            buf_puts(out, "\"\"");
        else if (is_control(*text))
            add_hex(out, *text);
        else
            buf_putc(out, *text);
    }
    if (quoted)
        buf_putc(out, '"');
}

void text_add_wrapped(struct buf *out, const char *text, int indent, int width)
{
    int column = 0;

    while ((size_t)column < out->length &&
           out->data[out->length - 1 - (size_t)column] != '\n')
        column++;
    for (bool first = true; *text; first = false) {
        int word = (int)strcspn(text, " ");

        if (!first && column + 1 + word > width) {
            buf_putc(out, '\n');
            buf_repeat(out, ' ', indent);
            column = indent;
        } else if (!first) {
            buf_putc(out, ' ');
            column++;
        }
        buf_add(out, text, (size_t)word);
        column += word;
        text += word + (int)strspn(text + word, " ");
    }
    buf_putc(out, '\n');
}

const char *text_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

void text_add_count(struct buf *out, int64_t count, const char *noun)
{
    buf_int(out, count);
    buf_printf(out, " %s%s", noun, text_plural(count));
}

char *text_trim(char *text)
{
    size_t length = strlen(text);

    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_scan_int(const char **cursor, int max, int *value)
{
    char *end;

    if (!isdigit((unsigned char)**cursor))
        return false;

    long long number = strtoll(*cursor, &end, 10);

    if (number > max)
        return false;
    *value = (int)number;
    *cursor = end;
    return true;
}

int text_to_int(const char *text)
{
    int value;

    return text && text_scan_int(&text, INT_MAX, &value) && !*text ? value : -1;
}

static int fold(char byte)
{
    return byte == '_' ? '-' : tolower((unsigned char)byte);
}

bool text_same_word(const char *typed, const char *word)
{
    for (; *typed && fold(*typed) == fold(*word); word++)
        typed++;
    return !*typed && !*word;
}

int text_find_word(const char *typed, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (text_same_word(typed, words[i]))
            return i;
    return -1;
}

void text_add_choices(struct buf *out, const char *const *words)
{
    for (int i = 0; words[i]; i++) {
        if (i > 0)
            buf_puts(out, words[i + 1] ? ", " : " or ");
        buf_puts(out, words[i]);
    }
}
