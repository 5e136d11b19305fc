/* The model's structs as JSON, by their schemas. */
#ifndef BINDCHECK_JSON_WRITE_H
#define BINDCHECK_JSON_WRITE_H

#include "model/schema.h"

#define REPORT_FORMAT "bindcheck-report"
enum { REPORT_VERSION = 1 };

/* Add an object's members, without the braces around them. */
void json_write_members(struct buf *out, const struct schema *schema,
                        const void *object);
void json_write_object(struct buf *out, const struct schema *schema,
                       const void *object);

#endif
