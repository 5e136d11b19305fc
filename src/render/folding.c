#include "config.h"

#include "render/folding.h"

#include <stdlib.h>

enum {
    MOST_UNMERGED_RANKS = 16, /* of one node */
    FEWEST_ROWS = 2,          /* of a layout, before whole layouts are cut */
    MOST_ROWS = 32,
};

static int by_interest(const void *a, const void *b)
{
    const struct layout *x = a, *y = b;

    if (x->flagged != y->flagged)
        return x->flagged ? -1 : 1;
    return x->group < y->group ? -1 : x->group > y->group;
}

/* The commonest layout is what the odd ones are compared with. */
static void order_layouts(struct folding *folding,
                          const struct verdict *verdict)
{
    int count = folding->groups.count, commonest = 0;

    for (int i = 0; i < count; i++)
        if (folding->groups.items[i].count >
            folding->groups.items[commonest].count)
            commonest = i;
    folding->layouts = xcalloc((size_t)count, sizeof(*folding->layouts));
    for (int i = 0; i < count; i++) {
        const struct node_group *group = &folding->groups.items[i];

        folding->layouts[i == commonest ? 0 : i + (i < commonest)] =
            (struct layout){.group = group,
                            .flagged =
                                node_is_flagged(verdict, group->nodes[0])};
    }
    qsort(folding->layouts + 1, (size_t)count - 1, sizeof(*folding->layouts),
          by_interest);
}

struct folding folding_make(const struct verdict *verdict, int lines)
{
    struct folding folding = {.groups = fold_nodes(verdict)};
    int count = folding.groups.count;

    order_layouts(&folding, verdict);
    for (; folding.shown < count; folding.shown++) {
        struct layout *layout = &folding.layouts[folding.shown];
        const struct node *node = layout->group->nodes[0];
        int rows = folding.shown == 0 ? MOST_ROWS
                                      : lines / (count - folding.shown) - 2;

        rows = rows < FEWEST_ROWS ? FEWEST_ROWS
               : rows > MOST_ROWS ? MOST_ROWS
                                  : rows;
        if (folding.shown > 0 && lines < rows + 2)
            break;
        layout->sets = fold_ranks(verdict, node,
                                  node->nranks > MOST_UNMERGED_RANKS ||
                                      node->nranks > rows);
        layout->rows = layout->sets.count < rows ? layout->sets.count : rows;
        lines -= 1 + layout->rows + (layout->rows < layout->sets.count);
    }
    return folding;
}

void folding_free(struct folding *folding)
{
    for (int i = 0; i < folding->shown; i++)
        rank_sets_free(&folding->layouts[i].sets);
    free(folding->layouts);
    node_groups_free(&folding->groups);
}
