/* The findings and the verdict as a terminal shows them, below a table or a
 * map. */
#ifndef BINDCHECK_FINDINGS_H
#define BINDCHECK_FINDINGS_H

#include "render/render.h"

/* Unless the style asks for all, this stays under 100 lines, and counts what it
 * leaves out. */
void findings_add_text(struct buf *out, const struct verdict *verdict,
                       const struct style *style);

/* Add 'text' in the colour of a severity, if the style has colour. */
void findings_add_colored(struct buf *out, const char *text,
                          enum severity severity, const struct style *style);

#endif
