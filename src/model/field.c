/* Access to a struct's members through its schema. */
#include "config.h"

#include "model/schema.h"

#include <string.h>

static size_t number_offset(const struct field *field)
{
    return field->type >= FIELD_MASKS ? field->count_offset : field->offset;
}

int64_t field_number(const struct field *field, const void *object)
{
    const void *place = (const char *)object + number_offset(field);

    return field->type == FIELD_LONG ? *(const int64_t *)place
                                     : *(const int *)place;
}

void field_set_number(const struct field *field, void *object, int64_t value)
{
    void *place = (char *)object + number_offset(field);

    if (field->type == FIELD_LONG)
        *(int64_t *)place = value;
    else
        *(int *)place = (int)value;
}

const void *field_pointer(const struct field *field, const void *object)
{
    const void *value;

    memcpy(&value, (const char *)object + field->offset, sizeof(value));
    return value;
}

void field_set_pointer(const struct field *field, void *object,
                       const void *value)
{
    memcpy((char *)object + field->offset, &value, sizeof(value));
}

bool field_is_absent(const struct field *field, const void *object)
{
    switch (field->type) {
    case FIELD_INT:
    case FIELD_LONG:
        return field_number(field, object) < 0;
    case FIELD_ENUM:
    case FIELD_MASKS:
    case FIELD_LIST:
        return field_number(field, object) == 0;
    default:
        return !field_pointer(field, object);
    }
}

void schema_clear(const struct schema *schema, void *object)
{
    memset(object, 0, schema->size);
    for (int i = 0; i < schema->nfields; i++)
        if (schema->fields[i].type <= FIELD_LONG)
            field_set_number(&schema->fields[i], object, -1);
}
