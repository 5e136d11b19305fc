/* The directory, in local memory, where a node's ranks keep their latest
 * records. Apart from joining and closing, hold the lock while using it. */
#ifndef BINDCHECK_SPOOL_H
#define BINDCHECK_SPOOL_H

#include "util/buf.h"
#include "util/errmsg.h"

#include <stdbool.h>

/* The ranks of one launch start within this time of each other. */
enum { LAUNCH_SECONDS = 30 };

struct spool {
    char *path;
    int dir;
    char id[17];   /* differs from that of any other spool of the job */
    bool is_first; /* this rank began it */
    int rank;
    int presence; /* a file that stays locked while this rank lives */
};

/* It replaces what an earlier launch left. On success, the spool is locked. */
int spool_join(struct spool *spool, uint64_t job, int rank, struct errmsg *err);
/* Cease to be present. Returns whether that leaves nobody. */
bool spool_quit(struct spool *spool);
void spool_close(struct spool *spool);

void spool_lock(const struct spool *spool);
void spool_unlock(const struct spool *spool);

int spool_write_node(const struct spool *spool, const struct buf *contents);
int spool_write_own(const struct spool *spool, const struct buf *contents,
                    bool final);
void spool_read_all(const struct spool *spool, struct buf *out);

void spool_mark_published(const struct spool *spool);
/* Has any record been written since? */
bool spool_has_news(const struct spool *spool);
/* Has every rank that will write again done so since? */
bool spool_is_ripe(const struct spool *spool);

#endif
