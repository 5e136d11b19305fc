/* A node's floorplan as terminal text: a column for each core, a row for each
 * of its CPUs, and before each row, the OS numbers of those CPUs. */
#ifndef BINDCHECK_GRID_H
#define BINDCHECK_GRID_H

#include "render/block.h"
#include "render/floorplan.h"
#include "render/render.h"

/* It fits the style's width, if that has room for one core. */
struct block grid_draw(const struct floorplan *plan, const struct style *style);

/* Continue the block's last line with a CPU's label and mark. */
void grid_put_cpu(struct block *block, const char *label, enum cpu_state state,
                  int hue, const struct style *style);

#endif
