#include "config.h"

#include "model/groups.h"

#include "util/hostlist.h"

#include <stdlib.h>
#include <string.h>

void node_key_add(struct buf *key, uintptr_t value)
{
    memcpy(buf_extend(key, sizeof(value)), &value, sizeof(value));
}

struct node_groups node_groups_make(const struct job *job, node_key_fn *add_key,
                                    const void *context)
{
    struct node_groups groups = {0};
    struct dict known = {0};
    struct buf key = {0};

    for (int i = 0; i < job->nnodes; i++) {
        key.length = 0;
        add_key(&key, &job->nodes[i], context);

        int index = dict_put(&known, key.data, key.length)->number;

        APPEND_IF_NEW(groups.items, groups.count, index,
                      (struct node_group){0});

        struct node_group *group = &groups.items[index];

        APPEND(group->nodes, group->count, &job->nodes[i]);
    }
    buf_free(&key);
    dict_free(&known);
    return groups;
}

void node_groups_free(struct node_groups *groups)
{
    for (int i = 0; i < groups->count; i++)
        free(groups->items[i].nodes);
    free(groups->items);
    *groups = (struct node_groups){0};
}

void node_group_hosts(struct buf *out, const struct node_group *group, int most)
{
    const char **names = NULL;
    int count = 0;

    for (int i = 0; i < group->count; i++)
        for (int r = 0; r < group->nodes[i]->nranks; r++) {
            const char *host = group->nodes[i]->ranks[r]->host;

            if (count == 0 || names[count - 1] != host)
                APPEND(names, count, host);
        }
    hostlist_format(out, names, count, most);
    free(names);
}
