#include "config.h"

#include "model/json_read.h"

#include "model/varint.h"
#include "util/text.h"

#include <math.h>

enum { MOST_FIELDS = 64 };

int64_t json_whole_number(const json_t *value)
{
    double real = json_is_real(value) ? json_real_value(value) : -1;

    if (json_is_integer(value))
        return json_integer_value(value);
    return real >= 0 && real < 0x1p63 && real == floor(real) ? (int64_t)real
                                                             : -1;
}

static int convert_mask(struct buf *out, struct pool *pool, const json_t *value,
                        struct errmsg *err)
{
    if (!json_is_string(value))
        return errmsg_set(err, "must be a list in quotes, such as \"0-3\"");

    const struct mask *mask =
        pool_parse_mask(pool, json_string_value(value), err);

    if (!mask)
        return -1;
    varint_put_bytes(out, mask->packed, mask->packed_length);
    return 0;
}

static int convert_enum(struct buf *out, const struct field *field,
                        const json_t *value, struct errmsg *err)
{
    int index = json_is_string(value)
                    ? text_find_word(json_string_value(value), field->names)
                    : -1;
    struct buf choices = {0};

    if (index >= 0) {
        varint_put(out, (uint64_t)index);
        return 0;
    }
    text_add_choices(&choices, field->names);
    errmsg_set(err, "must be %s", buf_text(&choices));
    buf_free(&choices);
    return -1;
}

static int convert_object(struct buf *out, struct pool *pool,
                          const struct field *field, const json_t *value,
                          struct errmsg *err)
{
    struct buf contents = {0};
    int result = json_to_wire(&contents, pool, field->item, value, err);

    varint_put_bytes(out, contents.data, contents.length);
    buf_free(&contents);
    return result;
}

static int convert_array(struct buf *out, struct pool *pool,
                         const struct field *field, const json_t *array,
                         struct errmsg *err)
{
    if (!json_is_array(array))
        return errmsg_set(err, "must be an array");
    varint_put(out, json_array_size(array));
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);

        if ((field->item ? json_to_wire(out, pool, field->item, item, err)
                         : convert_mask(out, pool, item, err)) < 0)
            return errmsg_prefix(err, "item %zu", i);
    }
    return 0;
}

static int convert(struct buf *out, struct pool *pool,
                   const struct field *field, const json_t *value,
                   struct errmsg *err)
{
    switch (field->type) {
    case FIELD_INT:
    case FIELD_LONG:
        if (json_whole_number(value) < 0)
            return errmsg_set(err, "must be a whole number from 0");
        varint_put(out, (uint64_t)json_whole_number(value));
        return 0;
    case FIELD_TEXT:
        if (!json_is_string(value))
            return errmsg_set(err, "must be a string");
        varint_put_bytes(out, json_string_value(value),
                         json_string_length(value));
        return 0;
    case FIELD_ENUM:
        return convert_enum(out, field, value, err);
    case FIELD_MASK:
        return convert_mask(out, pool, value, err);
    case FIELD_OBJECT:
        return convert_object(out, pool, field, value, err);
    default:
        return convert_array(out, pool, field, value, err);
    }
}

int json_to_wire(struct buf *out, struct pool *pool,
                 const struct schema *schema, const json_t *object,
                 struct errmsg *err)
{
    const json_t *values[MOST_FIELDS];
    const int count = schema->nfields;
    uint64_t present = 0;

    if (!json_is_object(object))
        return errmsg_set(err, "must be an object");
    for (int i = 0; i < count; i++) {
        const struct field *field = &schema->fields[i];

        values[i] = json_object_get(object, field->key);
        if (!values[i] && field->flags & FIELD_REQUIRED)
            return errmsg_set(err, "\"%s\" is missing", field->key);
        if (values[i] &&
            (!json_is_null(values[i]) || field->type == FIELD_ENUM))
            present |= UINT64_C(1) << i;
    }
    varint_put(out, present);
    for (int i = 0; i < count; i++)
        if (present >> i & 1 &&
            convert(out, pool, &schema->fields[i], values[i], err) < 0)
            return errmsg_prefix(err, "\"%s\"", schema->fields[i].key);
    return 0;
}
