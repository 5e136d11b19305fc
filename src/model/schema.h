/* The saved fields of the model's structs. One table a struct drives the wire
 * form, the JSON writer and the JSON reader, so they cannot disagree. */
#ifndef BINDCHECK_SCHEMA_H
#define BINDCHECK_SCHEMA_H

#include "model/pool.h"

enum field_type {
    FIELD_INT,    /* int, from -1 to 'max' */
    FIELD_LONG,   /* int64_t, from -1 */
    FIELD_ENUM,   /* an enum, spelled by 'names' */
    FIELD_TEXT,   /* const char * */
    FIELD_MASK,   /* const struct mask * */
    FIELD_OBJECT, /* a pointer to one 'item' */
    FIELD_MASKS,  /* an array of masks, with an int at 'count_offset' */
    FIELD_LIST,   /* an array of 'item', with an int at 'count_offset' */
};

enum field_flags {
    /* Always in JSON, even when unknown. A pointer may not be NULL. */
    FIELD_REQUIRED = 1,
    /* An object of which equal ones are stored once. */
    FIELD_SHARED = 2,
};

struct field {
    const char *key;
    enum field_type type;
    int flags;
    size_t offset;
    size_t count_offset;
    int max;
    const char *const *names;
    const struct schema *item;
};

struct schema {
    size_t size;
    const struct field *fields;
    int nfields;
};

extern const struct schema info_schema, rank_schema, setup_schema, node_schema,
    topo_schema, stats_schema;

/* Make every field absent: numbers -1, all else zero. */
void schema_clear(const struct schema *schema, void *object);

bool field_is_absent(const struct field *field, const void *object);
/* The value of a number or enum, or the length of an array. */
int64_t field_number(const struct field *field, const void *object);
/* The value of any other field. */
const void *field_pointer(const struct field *field, const void *object);
void field_set_number(const struct field *field, void *object, int64_t value);
void field_set_pointer(const struct field *field, void *object,
                       const void *value);

#endif
