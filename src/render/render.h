/* The output formats. A renderer reads the verdict and its job, and nothing of
 * the system. It writes as it goes, and leaves errors in the stream. */
#ifndef BINDCHECK_RENDER_H
#define BINDCHECK_RENDER_H

#include "judge/verdict.h"

#include <stdio.h>

struct style {
    bool all;   /* fold and cut nothing */
    bool quiet; /* only the findings and the verdict */
    bool color;
    int width; /* of the terminal, in columns */
};

typedef void render_fn(FILE *stream, const struct verdict *verdict,
                       const struct style *style);

enum format_kind {
    FORMAT_FOR_TERMINAL,
    FORMAT_DOCUMENT,
    FORMAT_WITHOUT_FINDINGS
};

struct format {
    const char *name;
    const char *extension; /* that chooses it for --output, or NULL */
    render_fn *render;
    enum format_kind kind;
};

extern const struct format formats[];
/* In the order of 'formats'; NULL-ended. */
extern const char *const format_names[];

/* By the extension of 'path', or NULL. */
const struct format *format_of_path(const char *path);

/* How long a format for the terminal may be, unless the style asks for all. */
enum { MOST_TERMINAL_LINES = 200 };
/* What remains of 'lines' after those of 'text'. */
int render_lines_left(int lines, const struct buf *text);

/* Write out 'text' once it has grown large, to keep a writer's memory small. */
void render_spill(struct buf *text, FILE *stream);
/* Write out the rest, and free it. */
void render_finish(struct buf *text, FILE *stream);

render_fn render_table, render_map, render_json, render_csv, render_junit,
    render_html, render_policy, render_mpich;

#endif
