/* One rank of a running application: the processes that a launcher gave one
 * rank, or that descend from one that it did. */
#ifndef BINDCHECK_SLOT_H
#define BINDCHECK_SLOT_H

#include "observe/launch.h"
#include "watch/family.h"
#include "watch/phases.h"

struct slot {
    struct launch launch;
    int outer; /* the slot of the process that launched it, or -1 */
    /* If there is none, the PID that tells its launch from others. */
    int origin;
    /* The wrapper's mask, in the wrapper's own slot. */
    const struct mask *given;
    struct phases phases;
    /* From the process that has done most of the work. */
    int pid;
    char name[16];
    int64_t cpu_ns;
    struct job *keeper; /* of what 'setup' points to; replaced with it */
    struct setup setup;
    const struct mask *launch_mask; /* NULL if it has to be inferred */
    struct sighting main_thread;
};

/* Read the setup of process 'pid', unless it is too late. */
void slot_read_setup(struct slot *slot, int pid, enum source source);

/* How many workers it would report. */
int slot_count_workers(const struct slot *slot);
/* Add its record, as rank 'id'. */
void slot_add_record(struct buf *records, const struct slot *slot, int id);

void slot_free(struct slot *slot);

#endif
