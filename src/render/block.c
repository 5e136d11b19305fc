#include "config.h"

#include "render/block.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

struct block_line {
    struct buf text;
    int width;
};

void block_break(struct block *block)
{
    APPEND(block->lines, block->height, (struct block_line){0});
}

static struct block_line *last_line(struct block *block)
{
    if (block->height == 0)
        block_break(block);
    return &block->lines[block->height - 1];
}

static void widen(struct block *block, struct block_line *line, int columns)
{
    line->width += columns;
    if (line->width > block->width)
        block->width = line->width;
}

static void fill_line(struct block *block, struct block_line *line, char fill,
                      int column)
{
    if (column > line->width) {
        buf_repeat(&line->text, fill, column - line->width);
        widen(block, line, column - line->width);
    }
}

void block_put(struct block *block, const char *text, const char *color)
{
    struct block_line *line = last_line(block);

    if (color)
        buf_printf(&line->text, "\033[%sm%s\033[0m", color, text);
    else
        buf_puts(&line->text, text);
    widen(block, line, (int)strlen(text));
}

void block_fill(struct block *block, char fill, int column)
{
    fill_line(block, last_line(block), fill, column);
}

/* How much of 'text' goes on a line with 'room' columns left. A host list has
 * no spaces to break at, and a long name not even commas. */
static int fitting_length(const char *text, int room)
{
    int length = (int)strnlen(text, (size_t)room + 1);

    if (length <= room)
        return length;
    for (int end = room; end > room / 2; end--)
        if (text[end] == ' ')
            return end;
    for (int end = room; end > 0; end--)
        if (text[end] == ' ' || text[end - 1] == ',')
            return end;
    return room;
}

void block_put_wrapped(struct block *block, const char *text, int indent,
                       int width)
{
    struct buf safe = {0};

    text_add_terminal(&safe, text);
    for (const char *rest = buf_text(&safe); *rest;) {
        struct block_line *line = last_line(block);
        int length =
            fitting_length(rest, width > line->width ? width - line->width : 1);

        buf_add(&line->text, rest, (size_t)length);
        widen(block, line, length);
        rest += length + (rest[length] == ' ');
        if (*rest) {
            block_break(block);
            block_fill(block, ' ', indent);
        }
    }
    buf_free(&safe);
}

void block_flow_text(struct block *block, const char *text, bool first,
                     int width)
{
    static const char gap[] = "   ";

    if (first ||
        last_line(block)->width + (int)(strlen(gap) + strlen(text)) > width)
        block_break(block);
    else
        block_put(block, gap, NULL);
    block_put_wrapped(block, text, 2, width);
}

static void paste(struct block *block, struct block *part, int top, int left)
{
    while (block->height < top + part->height)
        block_break(block);
    for (int i = 0; i < part->height; i++) {
        struct block_line *line = &block->lines[top + i];

        if (part->lines[i].width == 0)
            continue;
        fill_line(block, line, ' ', left);
        buf_puts(&line->text, buf_text(&part->lines[i].text));
        widen(block, line, part->lines[i].width);
    }
    block_free(part);
}

void block_add_below(struct block *block, struct block *part)
{
    paste(block, part, block->height, 0);
}

void block_add_beside(struct block *block, struct block *part, int gap)
{
    paste(block, part, 0, block->width > 0 ? block->width + gap : 0);
}

void block_drain(struct block *block, struct buf *out)
{
    for (int i = 0; i < block->height; i++) {
        buf_puts(out, buf_text(&block->lines[i].text));
        buf_putc(out, '\n');
    }
    block_free(block);
}

void block_free(struct block *block)
{
    for (int i = 0; i < block->height; i++)
        buf_free(&block->lines[i].text);
    free(block->lines);
    *block = (struct block){0};
}
