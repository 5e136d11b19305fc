#include "config.h"

#include "render/folding.h"

#include "util/text.h"

#include <stdlib.h>

enum { HOST_RANGES_NAMED = 4, HOST_RANGES_CUT = 256 };

static int by_interest(const void *a, const void *b)
{
    const struct layout *x = a, *y = b;

    if (x->alarm != y->alarm)
        return (int)y->alarm - (int)x->alarm;
    return x->group < y->group ? -1 : x->group > y->group;
}

/* The commonest layout is what the odd ones are compared with. */
static void order_layouts(struct folding *folding)
{
    const struct node_group *groups = folding->groups.items;
    int commonest = 0;

    for (int i = 0; i < folding->count; i++)
        if (groups[i].count > groups[commonest].count)
            commonest = i;
    for (int i = 0; i < folding->count; i++)
        folding->layouts[i == commonest ? 0 : i + (i < commonest)] =
            (struct layout){&groups[i],
                            node_alarm(folding->verdict, groups[i].nodes[0])};
    qsort(folding->layouts + 1, (size_t)folding->count - 1,
          sizeof(*folding->layouts), by_interest);
}

struct folding folding_make(const struct verdict *verdict)
{
    struct folding folding = {.verdict = verdict,
                              .strains = strains_find(verdict)};

    folding.groups = fold_nodes(&folding.strains);
    folding.count = folding.groups.count;
    folding.layouts = xcalloc((size_t)folding.count, sizeof(*folding.layouts));
    order_layouts(&folding);
    return folding;
}

void folding_free(struct folding *folding)
{
    free(folding->layouts);
    node_groups_free(&folding->groups);
    strains_free(&folding->strains);
}

void layout_add_hosts(struct buf *out, const struct layout *layout, bool all)
{
    node_group_hosts(out, layout->group, all ? 0 : HOST_RANGES_NAMED);
}

void layout_add_census(struct buf *out, const struct layout *layout)
{
    const struct node_group *group = layout->group;

    if (group->count > 1)
        buf_printf(out, "%d nodes alike, each with ", group->count);
    text_add_count(out, group->nodes[0]->nranks, "rank");
}

void layout_add_caption(struct buf *out, const struct layout *layout)
{
    layout_add_census(out, layout);
    if (layout->group->count > 1)
        buf_printf(out, "; the rank numbers are those of %s",
                   layout->group->nodes[0]->host);
}

static void add_hosts_within(struct buf *out, const struct node_group *group,
                             size_t most_bytes)
{
    size_t start = out->length;

    for (int most = HOST_RANGES_CUT; most > 0; most = most * 3 / 4) {
        out->length = start;
        node_group_hosts(out, group, most);
        if (out->length - start <= most_bytes)
            return;
    }
}

bool folding_add_cut(struct buf *out, const struct folding *folding, int shown,
                     bool flagged, size_t most_bytes)
{
    struct node_group cut = {0};
    int layouts = 0;

    for (int i = shown; i < folding->count; i++) {
        const struct layout *layout = &folding->layouts[i];

        if ((layout->alarm != SEVERITY_NONE) != flagged)
            continue;
        layouts++;
        for (int n = 0; n < layout->group->count; n++)
            APPEND(cut.nodes, cut.count, layout->group->nodes[n]);
    }
    if (layouts == 0)
        return false;
    text_add_count(out, cut.count, "more node");
    buf_puts(out, " in ");
    text_add_count(out, layouts, "other layout");
    buf_puts(out, flagged ? ", flagged: " : ", not flagged: ");
    add_hosts_within(out, &cut, most_bytes);
    free(cut.nodes);
    return true;
}
