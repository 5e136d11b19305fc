/* Some processes and all their descendants, as they come and go. */
#ifndef BINDCHECK_FAMILY_H
#define BINDCHECK_FAMILY_H

#include "watch/sampler.h"

struct relative {
    struct sampler sampler; /* has its PID */
    int parent;
    int64_t start_ticks;
    char name[16];
    int looks; /* since it took that name, as by exec */
    /* For the tracker. */
    int slot;
    bool had_wrapper_mask;
};

/* Zero-initialise it, and set the first two fields if there is a wrapper. */
struct family {
    int wrapper;     /* no member, but its children are, bar the caller */
    int last_pid[2]; /* all members up to the older of these are known */
    int count;
    struct relative *members; /* parents before their children */
    bool from_now;            /* as for a sampler */
};

void family_adopt(struct family *family, int pid);

/* Find new descendants, look at every member, and drop those that are gone. */
void family_look(struct family *family, struct pool *pool, bool thorough);

struct relative *family_find(const struct family *family, int pid);
void family_signal(const struct family *family, int signal_number);
void family_free(struct family *family);

#endif
