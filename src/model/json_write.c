#include "config.h"

#include "model/json_write.h"

#include "util/text.h"

static void write_plain(struct buf *out, const char *text)
{
    buf_putc(out, '"');
    buf_puts(out, text);
    buf_putc(out, '"');
}

static void write_array(struct buf *out, const struct field *field,
                        const void *items, int64_t count)
{
    buf_putc(out, '[');
    for (size_t i = 0; i < (size_t)count; i++) {
        if (i > 0)
            buf_putc(out, ',');
        if (field->type == FIELD_MASKS)
            write_plain(out, ((const struct mask *const *)items)[i]->list);
        else
            json_write_object(out, field->item,
                              (const char *)items + i * field->item->size);
    }
    buf_putc(out, ']');
}

static void write_value(struct buf *out, const struct field *field,
                        const void *object)
{
    switch (field->type) {
    case FIELD_INT:
    case FIELD_LONG:
        if (field_is_absent(field, object))
            buf_puts(out, "null");
        else
            buf_int(out, field_number(field, object));
        break;
    case FIELD_ENUM:
        write_plain(out, field->names[field_number(field, object)]);
        break;
    case FIELD_TEXT:
        text_add_json(out, field_pointer(field, object));
        break;
    case FIELD_MASK:
        write_plain(out,
                    ((const struct mask *)field_pointer(field, object))->list);
        break;
    case FIELD_OBJECT:
        json_write_object(out, field->item, field_pointer(field, object));
        break;
    case FIELD_MASKS:
    case FIELD_LIST:
        write_array(out, field, field_pointer(field, object),
                    field_number(field, object));
        break;
    }
}

void json_write_members(struct buf *out, const struct schema *schema,
                        const void *object)
{
    size_t start = out->length;

    for (int i = 0; i < schema->nfields; i++) {
        const struct field *field = &schema->fields[i];

        if (!(field->flags & FIELD_REQUIRED) && field_is_absent(field, object))
            continue;
        if (out->length > start)
            buf_putc(out, ',');
        write_plain(out, field->key);
        buf_putc(out, ':');
        write_value(out, field, object);
    }
}

void json_write_object(struct buf *out, const struct schema *schema,
                       const void *object)
{
    buf_putc(out, '{');
    json_write_members(out, schema, object);
    buf_putc(out, '}');
}
