#include "config.h"

#include "watch/merge.h"

#include "judge/policy.h"
#include "model/wire.h"
#include "watch/privdir.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void add_entry(struct merge *merge, const struct entry *entry)
{
    if (entry->flags & ENTRY_NODE) {
        APPEND(merge->nodes, merge->nnodes, *entry);
        return;
    }

    int at = dict_put(&merge->ranks, &entry->rank, sizeof(entry->rank))->number;

    if (at == merge->nentries)
        APPEND(merge->entries, merge->nentries, *entry);
    else if (entry->written_ns > merge->entries[at].written_ns)
        merge->entries[at] = *entry;
}

int merge_add_file(struct merge *merge, struct buf *contents,
                   struct errmsg *err)
{
    struct cursor in = cursor_over(contents);
    struct entry entry;

    APPEND(merge->files, merge->nfiles, buf_take(contents));
    while (in.at < in.end) {
        if (!entry_decode(&entry, &in))
            return errmsg_set(
                err, "it is damaged, or from another version of bindcheck");
        if (merge->nentries > 0 && entry.job != merge->entries[0].job)
            return errmsg_set(
                err, "it belongs to another job than the files beside it");
        add_entry(merge, &entry);
    }
    return 0;
}

static int add_unless_old(struct merge *merge, int dir, const char *name,
                          struct cutoff cutoff, struct errmsg *err)
{
    int64_t written = privdir_written(dir, name);
    struct buf contents = {0};
    int result = 0;

    if (written < cutoff.any_ns)
        return 0;
    if (privdir_read(dir, name, &contents) < 0)
        result = errmsg_set(err, "it is no readable file: %s", strerror(errno));
    else if (written >= cutoff.running_ns ||
             !entries_await_more(cursor_over(&contents)))
        result = merge_add_file(merge, &contents, err);
    buf_free(&contents);
    return result;
}

int merge_add_directory(struct merge *merge, int dir, struct cutoff cutoff,
                        struct errmsg *err)
{
    struct names names = privdir_list(dir, RECORDS_SUFFIX);
    int result = 0;

    for (int i = 0; i < names.count; i++)
        if (add_unless_old(merge, dir, names.items[i], cutoff, err) < 0)
            result = errmsg_prefix(err, "%s", names.items[i]);
    names_free(&names);
    return result;
}

/* Where the launcher does not tell, the highest rank seen is the last. */
static int launched_size(const struct merge *merge)
{
    int size = 0;

    for (const struct entry *entry = merge->entries;
         entry < merge->entries + merge->nentries; entry++) {
        size = entry->size > size ? entry->size : size;
        size = entry->rank >= size ? entry->rank + 1 : size;
    }
    return size;
}

static int count_with(const struct merge *merge, int flags)
{
    int count = 0;

    for (int i = 0; i < merge->nentries; i++)
        count += (merge->entries[i].flags & flags) == flags;
    return count;
}

bool merge_all_have(const struct merge *merge, int flags)
{
    return merge->nentries > 0 &&
           count_with(merge, flags) == launched_size(merge);
}

bool merge_any_has(const struct merge *merge, int flags)
{
    return count_with(merge, flags) > 0;
}

static int by_rank(const void *a, const void *b)
{
    return ((const struct entry *)a)->rank - ((const struct entry *)b)->rank;
}

static bool has_repeated_ranks(const struct job *job)
{
    struct ranges ids = {0};

    for (int i = 0; i < job->nranks; i++)
        ranges_add(&ids, job->ranks[i].id, job->ranks[i].id);
    ranges_sort(&ids);

    bool repeated = ranges_size(&ids) < job->nranks;

    ranges_free(&ids);
    return repeated;
}

/* Each of the launcher's processes may have started a job of its own. */
static void number_apart(struct job *job, int absent)
{
    if (!has_repeated_ranks(job))
        return;
    for (int i = 0; i < job->nranks; i++)
        job->ranks[i].id = i;
    job->info.size = job->nranks + absent;
    job->info.caveat = "several launches each numbered their ranks from 0, so "
                       "they are renumbered here";
}

/* The rank that speaks for a node can be killed before it has spoken. */
static void add_unknown_nodes(struct job *job)
{
    struct errmsg err;
    struct topo topo = {.cpus = pool_parse_mask(&job->pool, "", &err)};
    struct node node;

    topo.key = wire_topo_key(&topo);
    topo_complete(&topo, &job->pool, &err);
    job_add_topo(job, &topo);
    schema_clear(&node_schema, &node);
    node.topology = topo.key;
    node.unknown = "topology";
    for (int i = 0; i < job->nranks; i++) {
        node.key = job->ranks[i].node;
        if (i == 0 || node.key != job->ranks[i - 1].node)
            job_add_node(job, &node);
    }
}

static int add_ranks(const struct merge *merge, struct job *job,
                     struct errmsg *err)
{
    const struct entry *first = merge->entries;
    struct job_info info = job->info;

    for (const struct entry *entry = first; entry < first + merge->nentries;
         entry++) {
        if (wire_read(job, entry->records, err) < 0)
            return -1;
        if (entry == first)
            info = job->info;
        info.size = job->info.size > info.size ? job->info.size : info.size;
        if (first->rank == 0 && cursor_length(entry->policy) > 0 &&
            (cursor_length(entry->policy) != cursor_length(first->policy) ||
             memcmp(entry->policy.at, first->policy.at,
                    cursor_length(first->policy)) != 0))
            return errmsg_set(err, "rank %d: " POLICY_DIFFERS, entry->rank);
    }
    job->info = info;
    return 0;
}

int merge_build(struct merge *merge, struct job *job, struct buf *policy,
                struct errmsg *err)
{
    if (merge->nentries == 0)
        return errmsg_set(err, "no rank left a record");
    qsort(merge->entries, (size_t)merge->nentries, sizeof(*merge->entries),
          by_rank);
    dict_free(&merge->ranks);
    if (add_ranks(merge, job, err) < 0)
        return -1;
    for (int i = 0; i < merge->nnodes; i++)
        if (wire_read(job, merge->nodes[i].records, err) < 0)
            return -1;
    add_unknown_nodes(job);
    if (job->info.size < 0)
        job->info.size = launched_size(merge);
    number_apart(job, launched_size(merge) - merge->nentries);
    if (job->info.size < job->nranks)
        job->info.size = job->nranks;
    if (policy)
        buf_add(policy, merge->entries[0].policy.at,
                cursor_length(merge->entries[0].policy));
    return 0;
}

void merge_free(struct merge *merge)
{
    for (int i = 0; i < merge->nfiles; i++)
        free(merge->files[i]);
    free(merge->files);
    free(merge->entries);
    free(merge->nodes);
    dict_free(&merge->ranks);
    *merge = (struct merge){0};
}
