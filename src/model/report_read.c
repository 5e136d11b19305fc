#include "config.h"

#include "model/report_read.h"

#include "model/json_read.h"
#include "model/json_stream.h"
#include "model/json_write.h"
#include "model/wire.h"

#include <inttypes.h>
#include <string.h>

struct reader {
    struct json_stream stream;
    struct job *job;
    struct buf *policy;
    struct buf wire;
    struct errmsg *err;
    /* A newer version must be named as such, even if its other members come
     * first and make no sense. So their first fault is kept until the end. */
    bool faulty;
    struct errmsg fault;
    int fault_line;
};

struct member {
    const char *key;
    bool is_array;
    int (*read)(struct reader *reader, const struct member *member,
                const json_t *value);
    enum record_type type;
    const struct schema *schema;
};

static int read_format(struct reader *reader, const struct member *member,
                       const json_t *value)
{
    (void)member;
    if (!json_is_string(value) ||
        strcmp(json_string_value(value), REPORT_FORMAT) != 0)
        return errmsg_set(reader->err, "not a bindcheck report: its \"format\" "
                                       "is not \"" REPORT_FORMAT "\"");
    return 0;
}

static int read_version(struct reader *reader, const struct member *member,
                        const json_t *value)
{
    (void)member;
    if (json_whole_number(value) < 1)
        return errmsg_set(reader->err, "\"version\" must be a number from 1");
    if (json_whole_number(value) > REPORT_VERSION)
        return errmsg_set(reader->err,
                          "this report has version %" PRId64
                          ", and this bindcheck "
                          "reads up to version %d: use a newer one",
                          json_whole_number(value), REPORT_VERSION);
    return 0;
}

static void keep_fault(struct reader *reader, const struct member *member)
{
    reader->faulty = true;
    reader->fault_line = reader->stream.line;
    errmsg_prefix(&reader->fault, "in \"%s\"", member->key);
}

static int read_record(struct reader *reader, const struct member *member,
                       const json_t *value)
{
    reader->wire.length = 0;
    if (!reader->faulty &&
        (json_to_wire(&reader->wire, &reader->job->pool, member->schema, value,
                      &reader->fault) < 0 ||
         wire_add_record(reader->job, member->type, cursor_over(&reader->wire),
                         &reader->fault) < 0))
        keep_fault(reader, member);
    return 0;
}

static int read_policy_line(struct reader *reader, const struct member *member,
                            const json_t *value)
{
    if (json_is_string(value))
        buf_printf(reader->policy, "%s\n", json_string_value(value));
    else if (!reader->faulty) {
        errmsg_set(&reader->fault, "each item must be a string");
        keep_fault(reader, member);
    }
    return 0;
}

static const struct member members[] = {
    {.key = "format", .read = read_format},
    {.key = "version", .read = read_version},
    {"job", false, read_record, RECORD_INFO, &info_schema},
    {.key = "policy", .is_array = true, .read = read_policy_line},
    {"ranks", true, read_record, RECORD_RANK, &rank_schema},
    {"nodes", true, read_record, RECORD_NODE, &node_schema},
    {"topologies", true, read_record, RECORD_TOPOLOGY, &topo_schema},
};

/* 'member' is NULL for one that is passed over. */
static int read_value(struct reader *reader, const struct member *member)
{
    json_t *value = json_stream_value(&reader->stream, reader->err);
    int result = !value ? -1 : member ? member->read(reader, member, value) : 0;

    json_decref(value);
    return result;
}

static int read_member(struct reader *reader, const struct member *member)
{
    struct json_stream *stream = &reader->stream;

    if (member && !member->is_array)
        return read_value(reader, member);
    if (!json_stream_take(stream, '[')) {
        if (member && !reader->faulty) {
            errmsg_set(&reader->fault, "expected an array");
            keep_fault(reader, member);
        }
        return read_value(reader, NULL);
    }
    if (json_stream_take(stream, ']'))
        return 0;
    do {
        if (read_value(reader, member) < 0)
            return -1;
    } while (json_stream_take(stream, ','));
    return json_stream_expect(stream, ']', reader->err);
}

/* Sets '*member' to NULL for a key that is not in the table. */
static int read_key(struct reader *reader, const struct member **member)
{
    json_t *key = json_stream_value(&reader->stream, reader->err);
    bool valid = json_is_string(key);

    *member = NULL;
    for (int i = 0; i < COUNT_OF(members) && valid; i++)
        if (strcmp(json_string_value(key), members[i].key) == 0)
            *member = &members[i];
    if (key && !valid)
        errmsg_set(reader->err, "not JSON: expected a name in quotes");
    json_decref(key);
    return valid ? json_stream_expect(&reader->stream, ':', reader->err) : -1;
}

static int read_members(struct reader *reader, bool *seen)
{
    struct json_stream *stream = &reader->stream;
    const struct member *member;

    if (json_stream_take(stream, '}'))
        return 0;
    do {
        if (read_key(reader, &member) < 0)
            return -1;
        if (member && seen[member - members])
            return errmsg_set(reader->err, "\"%s\" appears twice", member->key);
        if (member)
            seen[member - members] = true;
        if (read_member(reader, member) < 0)
            return -1;
    } while (json_stream_take(stream, ','));
    return json_stream_expect(stream, '}', reader->err);
}

static int read_document(struct reader *reader)
{
    struct json_stream *stream = &reader->stream;
    bool seen[COUNT_OF(members)] = {false};

    for (const char *bom = "\xef\xbb\xbf"; *bom; bom++)
        json_stream_take(stream, (unsigned char)*bom);
    if (json_stream_take(stream, EOF))
        return errmsg_set(reader->err, "the file is empty");
    if (!json_stream_take(stream, '{'))
        return errmsg_set(reader->err, "not a bindcheck report: one is UTF-8 "
                                       "JSON, as from --output FILE.json");
    if (read_members(reader, seen) < 0 ||
        json_stream_expect(stream, EOF, reader->err) < 0)
        return -1;
    for (int i = 0; i < COUNT_OF(members); i++)
        if (!seen[i])
            return errmsg_set(reader->err,
                              "not a %sbindcheck report: \"%s\" is "
                              "missing",
                              i ? "whole " : "", members[i].key);
    if (reader->faulty) {
        *reader->err = reader->fault;
        stream->line = reader->fault_line;
    }
    return reader->faulty ? -1 : 0;
}

/* Unless ranks could go missing on their way, they were edited out. */
static int check_size(const struct job *job, struct errmsg *err)
{
    const struct job_info *info = &job->info;

    if (info->size < 0 || job->nranks == info->size ||
        (job->nranks < info->size &&
         (source_may_lack_ranks(info->source) || info->source == SOURCE_PS)))
        return 0;
    return errmsg_set(err, "it lists %d ranks, but its job has %d", job->nranks,
                      info->size);
}

int report_read(struct job *job, struct buf *policy, FILE *file,
                const char *name, struct errmsg *err)
{
    struct reader reader = {
        .stream = {.file = file}, .job = job, .policy = policy, .err = err};
    int result = read_document(&reader);

    if (result < 0)
        errmsg_prefix(err, "%s:%d", name, reader.stream.line + 1);
    else if (check_size(job, err) < 0)
        result = errmsg_prefix(err, "%s", name);
    json_stream_free(&reader.stream);
    buf_free(&reader.wire);
    return result;
}
