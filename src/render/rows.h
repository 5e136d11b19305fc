/* The rows of the table of ranks, for any format that lays them out. */
#ifndef BINDCHECK_ROWS_H
#define BINDCHECK_ROWS_H

#include "render/cells.h"
#include "render/fold.h"

enum column {
    COLUMN_HOST,
    COLUMN_RANK,
    COLUMN_PID,
    COLUMN_TID,
    COLUMN_ON,
    COLUMN_CPUS,
    COLUMN_CORES,
    COLUMN_L3,
    COLUMN_NUMA,
    COLUMN_PACKAGE,
    COLUMN_MEMORY,
    COLUMN_GPUS,
    COLUMN_NICS,
    COLUMN_RUN,
    COLUMN_WAIT,
    COLUMN_MIGRATIONS,
    COLUMN_VOLUNTARY,
    COLUMN_FORCED,
    COLUMN_THREADS,
    COLUMN_COUNT
};

extern const struct column_facts {
    const char *title;
    bool is_number;
} columns[COLUMN_COUNT];

/* Each row_of_*() call replaces the cells, which hold unescaped text. */
struct row {
    const struct verdict *verdict;
    bool shown[COLUMN_COUNT]; /* the columns that tell something */
    enum severity alarm;      /* of its ranks; see rank_alarm() */
    /* Where its ranks or its thread may run; NULL if that is unknown. */
    const struct node *node;
    const struct mask *cpus;
    struct buf cells[COLUMN_COUNT];
    struct places places;
    struct pool unions; /* of the masks of rank sets */
};

/* With 'all', lists are whole, and threads have their TIDs. */
void row_init(struct row *row, const struct verdict *verdict, bool all);
void row_free(struct row *row);

void row_of_titles(struct row *row);
void row_of_rank(struct row *row, const struct rank *rank);
void row_of_thread(struct row *row, const struct rank *rank,
                   const struct thread *thread);
void row_of_set(struct row *row, const struct rank_set *set);

#endif
