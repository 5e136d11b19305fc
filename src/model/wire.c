#include "config.h"

#include "model/wire.h"

#include "model/limits.h"

#include <inttypes.h>
#include <string.h>

static const struct schema *const record_schemas[] = {
    [RECORD_INFO] = &info_schema,
    [RECORD_RANK] = &rank_schema,
    [RECORD_NODE] = &node_schema,
    [RECORD_TOPOLOGY] = &topo_schema,
};

static void encode_mask(struct buf *out, const struct mask *mask)
{
    varint_put_bytes(out, mask->packed, mask->packed_length);
}

static void encode_with_length(struct buf *out, const struct schema *schema,
                               const void *object)
{
    struct buf contents = {0};

    wire_encode(&contents, schema, object);
    varint_put_bytes(out, contents.data, contents.length);
    buf_free(&contents);
}

static void encode_array(struct buf *out, const struct field *field,
                         const void *items, int64_t count)
{
    varint_put(out, (uint64_t)count);
    for (size_t i = 0; i < (size_t)count; i++)
        if (field->type == FIELD_MASKS)
            encode_mask(out, ((const struct mask *const *)items)[i]);
        else
            wire_encode(out, field->item,
                        (const char *)items + i * field->item->size);
}

static void encode_field(struct buf *out, const struct field *field,
                         const void *object)
{
    if (field->type <= FIELD_ENUM) {
        varint_put(out, (uint64_t)field_number(field, object));
        return;
    }

    const void *value = field_pointer(field, object);

    if (field->type == FIELD_TEXT)
        varint_put_bytes(out, value, strlen(value));
    else if (field->type == FIELD_MASK)
        encode_mask(out, value);
    else if (field->type == FIELD_OBJECT)
        encode_with_length(out, field->item, value);
    else
        encode_array(out, field, value, field_number(field, object));
}

void wire_encode(struct buf *out, const struct schema *schema,
                 const void *object)
{
    uint64_t present = 0;

    for (int i = 0; i < schema->nfields; i++)
        if (!field_is_absent(&schema->fields[i], object))
            present |= UINT64_C(1) << i;
    varint_put(out, present);
    for (int i = 0; i < schema->nfields; i++)
        if (present >> i & 1)
            encode_field(out, &schema->fields[i], object);
}

void wire_put(struct buf *out, enum record_type type, const void *object)
{
    buf_putc(out, (int)type);
    if (type == RECORD_ERROR)
        varint_put_bytes(out, object, strlen(object));
    else
        encode_with_length(out, record_schemas[type], object);
}

struct decoder {
    struct pool *pool;
    struct errmsg *err;
};

static int decode(const struct decoder *decoder, struct cursor *in,
                  const struct schema *schema, void *object);

static int damaged(const struct decoder *decoder)
{
    return errmsg_set(decoder->err, "a record is damaged");
}

static int decode_number(const struct decoder *decoder, struct cursor *in,
                         const struct field *field, void *object)
{
    uint64_t value,
        max = field->type == FIELD_LONG ? INT64_MAX : (uint64_t)field->max;

    if (!varint_get(in, &value))
        return damaged(decoder);
    while (field->type == FIELD_ENUM && field->names[max + 1])
        max++;
    if (value > max)
        return errmsg_set(decoder->err,
                          "\"%s\" is %" PRIu64 ", above the limit of %" PRIu64,
                          field->key, value, max);
    field_set_number(field, object, (int64_t)value);
    return 0;
}

static const struct mask *decode_mask(const struct decoder *decoder,
                                      struct cursor *in)
{
    const struct mask *mask = NULL;
    struct cursor packed;

    if (varint_get_bytes(in, &packed))
        mask =
            pool_unpack_mask(decoder->pool, packed.at, cursor_length(packed));
    if (!mask)
        damaged(decoder);
    return mask;
}

static const void *decode_object(const struct decoder *decoder,
                                 struct cursor bytes, const struct field *field)
{
    struct dict_entry *shared = NULL;

    if (field->flags & FIELD_SHARED) {
        shared =
            dict_put(&decoder->pool->objects, bytes.at, cursor_length(bytes));
        if (shared->value)
            return shared->value;
    }

    void *object = arena_alloc(&decoder->pool->arena, field->item->size);

    if (decode(decoder, &bytes, field->item, object) < 0)
        return NULL;
    if (shared)
        shared->value = object;
    return object;
}

static const void *decode_array(const struct decoder *decoder,
                                struct cursor *in, const struct field *field,
                                void *object)
{
    size_t size = field->item ? field->item->size : sizeof(const void *);
    uint64_t count;

    /* Every item takes a byte, which bounds what damage can make us reserve. */
    if (!varint_get(in, &count) || count > cursor_length(*in) ||
        count > MAX_THREADS) {
        damaged(decoder);
        return NULL;
    }

    void *items = arena_alloc(&decoder->pool->arena, count * size);

    for (size_t i = 0; i < count; i++)
        if (field->item
                ? decode(decoder, in, field->item, (char *)items + i * size) < 0
                : !(((const struct mask **)items)[i] =
                        decode_mask(decoder, in)))
            return NULL;
    field_set_number(field, object, (int64_t)count);
    return items;
}

static int decode_field(const struct decoder *decoder, struct cursor *in,
                        const struct field *field, void *object)
{
    const void *value;
    struct cursor bytes;

    if (field->type <= FIELD_ENUM)
        return decode_number(decoder, in, field, object);
    if (field->type >= FIELD_MASKS)
        value = decode_array(decoder, in, field, object);
    else if (field->type == FIELD_MASK)
        value = decode_mask(decoder, in);
    else if (!varint_get_bytes(in, &bytes))
        return damaged(decoder);
    else if (field->type == FIELD_TEXT)
        value = pool_bytes(decoder->pool, bytes.at, cursor_length(bytes));
    else
        value = decode_object(decoder, bytes, field);
    field_set_pointer(field, object, value);
    return value ? 0 : -1;
}

static bool needs_pointer(const struct field *field)
{
    return field->flags & FIELD_REQUIRED && field->type >= FIELD_TEXT &&
           field->type <= FIELD_OBJECT;
}

static int decode(const struct decoder *decoder, struct cursor *in,
                  const struct schema *schema, void *object)
{
    uint64_t present;

    if (!varint_get(in, &present) || present >> schema->nfields)
        return damaged(decoder);
    schema_clear(schema, object);
    for (int i = 0; i < schema->nfields; i++) {
        const struct field *field = &schema->fields[i];

        if (present >> i & 1) {
            if (decode_field(decoder, in, field, object) < 0)
                return -1;
        } else if (needs_pointer(field))
            return errmsg_set(decoder->err, "\"%s\" is missing", field->key);
    }
    return 0;
}

static int add_topo(struct job *job, struct topo *topo, struct errmsg *err)
{
    for (int i = 0; i < topo->nnuma_nodes; i++)
        if (topo->numa_nodes[i].os_index < 0)
            return errmsg_set(err, "a NUMA node has no number");
    if (topo_complete(topo, &job->pool, err) < 0)
        return -1;
    job_add_topo(job, topo);
    return 0;
}

static int add_rank(struct job *job, const struct rank *rank,
                    struct errmsg *err)
{
    if (rank->id < 0)
        return errmsg_set(err, "a rank has no number");
    if (job->nranks == MAX_RANKS)
        return errmsg_set(err, "there are more than %d ranks", MAX_RANKS);
    job_add_rank(job, rank);
    return 0;
}

int wire_add_record(struct job *job, enum record_type type,
                    struct cursor contents, struct errmsg *err)
{
    const struct decoder decoder = {&job->pool, err};
    union {
        struct job_info info;
        struct rank rank;
        struct node node;
        struct topo topo;
    } record;

    if (type == RECORD_ERROR)
        return errmsg_set(err, "%.*s", (int)cursor_length(contents),
                          contents.at);
    if (type < RECORD_INFO || type > RECORD_TOPOLOGY)
        return damaged(&decoder);
    if (decode(&decoder, &contents, record_schemas[type], &record) < 0)
        return -1;
    if (type == RECORD_RANK)
        return add_rank(job, &record.rank, err);
    if (type == RECORD_TOPOLOGY)
        return add_topo(job, &record.topo, err);
    if (type == RECORD_NODE)
        job_add_node(job, &record.node);
    else
        job->info = record.info;
    return 0;
}

int wire_read(struct job *job, struct cursor stream, struct errmsg *err)
{
    while (stream.at < stream.end) {
        enum record_type type = (unsigned char)*stream.at++;
        struct cursor contents;

        if (!varint_get_bytes(&stream, &contents))
            return errmsg_set(err, "a record is cut short");
        if (wire_add_record(job, type, contents, err) < 0)
            return -1;
    }
    return 0;
}

const struct setup *wire_share_setup(struct job *job, const struct setup *setup)
{
    static const struct field shared = {.flags = FIELD_SHARED,
                                        .item = &setup_schema};
    struct errmsg err;
    struct buf bytes = {0};

    wire_encode(&bytes, &setup_schema, setup);

    const struct setup *copy = decode_object(
        &(struct decoder){&job->pool, &err}, cursor_over(&bytes), &shared);

    buf_free(&bytes);
    return copy;
}

int64_t wire_topo_key(const struct topo *topo)
{
    struct topo nameless = *topo;
    struct buf bytes = {0};

    nameless.key = -1;
    wire_encode(&bytes, &topo_schema, &nameless);

    uint64_t hash = dict_hash(bytes.data, bytes.length);

    buf_free(&bytes);
    return (int64_t)(hash >> 1);
}
