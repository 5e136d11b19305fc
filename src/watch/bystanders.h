/* A node, and the other programs on it, over the life of a job. */
#ifndef BINDCHECK_BYSTANDERS_H
#define BINDCHECK_BYSTANDERS_H

#include "util/buf.h"

struct bystanders;

/* The descendants of process 'ancestor' are the job. */
struct bystanders *bystanders_create(int ancestor);
/* It accepts NULL. */
void bystanders_destroy(struct bystanders *bystanders);

void bystanders_look(struct bystanders *bystanders);
/* Add the records of the node and its topology. */
void bystanders_add_records(struct buf *records,
                            const struct bystanders *bystanders);

#endif
