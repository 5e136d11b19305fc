/* From JSON to the wire form, whose decoder then builds the model. */
#ifndef BINDCHECK_JSON_READ_H
#define BINDCHECK_JSON_READ_H

#include "model/schema.h"

#include <jansson.h>

/* Negative unless the value is a whole number from 0, as 3 and 3.0 are. */
int64_t json_whole_number(const json_t *value);

/* Add the wire form of 'object'. Members that the schema lacks are passed
 * over. A failure names the member at fault. */
int json_to_wire(struct buf *out, struct pool *pool,
                 const struct schema *schema, const json_t *object,
                 struct errmsg *err);

#endif
