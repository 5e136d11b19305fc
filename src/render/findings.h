/* Which findings a report has room for, and how a terminal shows them and the
 * verdict, below a table or a map. */
#ifndef BINDCHECK_FINDINGS_H
#define BINDCHECK_FINDINGS_H

#include "render/render.h"

/* Consecutive findings of one rule and severity. */
struct finding_run {
    const struct finding *first;
    int count;
    int shown; /* how many of the first ones there is room for */
};

struct finding_runs {
    int count;
    struct finding_run *items; /* the caller frees them */
};

/* Share room for 'most' findings, so that no rule hides another. */
struct finding_runs findings_select(const struct verdict *verdict, int most);
/* Add "5 not shown, on HOSTS; --all lists every finding", unescaped. */
void findings_add_cut(struct buf *out, const struct job *job,
                      const struct finding_run *run);

/* Unless the style asks for all, this stays under 100 lines, and counts what it
 * leaves out. */
void findings_add_text(struct buf *out, const struct verdict *verdict,
                       const struct style *style);

/* A severity's colour as an SGR parameter, or NULL if the style has none. */
const char *findings_color(enum severity severity, const struct style *style);
/* Add outside text in that colour. */
void findings_add_colored(struct buf *out, const char *text,
                          enum severity severity, const struct style *style);

#endif
