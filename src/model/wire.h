/* The model's compact form, in which ranks send it through MPI and nodes leave
 * it in files. It is no saved format: only the same version reads it.
 *
 * An object is a bit for each field of its schema that is present, then those
 * fields. A stream is a run of records: a type, a length and an object. */
#ifndef BINDCHECK_WIRE_H
#define BINDCHECK_WIRE_H

#include "model/job.h"
#include "model/schema.h"
#include "model/varint.h"

enum record_type {
    RECORD_INFO = 1,
    RECORD_RANK,
    RECORD_NODE,
    RECORD_TOPOLOGY,
    RECORD_ERROR, /* plain text: why its sender cannot check */
};

void wire_encode(struct buf *out, const struct schema *schema,
                 const void *object);

/* Add a record. For RECORD_ERROR, 'object' is the text. */
void wire_put(struct buf *out, enum record_type type, const void *object);

/* Add one record's contents, which need not be sound, to a job. */
int wire_add_record(struct job *job, enum record_type type,
                    struct cursor contents, struct errmsg *err);

/* Add a stream's records to a job. An error record fails, with its text. */
int wire_read(struct job *job, struct cursor stream, struct errmsg *err);

/* A copy of 'setup' in the job's pool, shared with any equal one. */
const struct setup *wire_share_setup(struct job *job,
                                     const struct setup *setup);

/* A key that equal topologies share and others do not. */
int64_t wire_topo_key(const struct topo *topo);

#endif
