/* All that a picture shows of a node: how its cores nest, who holds each CPU
 * and GPU, and what state each CPU is in. */
#ifndef BINDCHECK_FLOORPLAN_H
#define BINDCHECK_FLOORPLAN_H

#include "render/fold.h"
#include "render/remarks.h"
#include "render/zones.h"

/* In the order of a legend. */
enum cpu_state {
    CPU_OWN,
    CPU_SHARED,
    CPU_CONTESTED,
    CPU_INTRUDED,
    CPU_CRAMPED,
    CPU_SPARE,
    CPU_IDLE,
    CPU_ISOLATED,
    CPU_UNAVAILABLE,
    CPU_STATE_COUNT
};

/* A CPU is drawn as its holder's label, if it has one, and its state's mark. */
extern const struct cpu_state_facts {
    const char *name;
    const char *mark;
    const char *sample; /* of a label, for the legend */
    const char *meaning;
} cpu_states[CPU_STATE_COUNT];

/* Colours repeat after this many ranks. */
enum { HUE_COUNT = 5 };

/* The ranks that hold some CPUs. */
struct holder {
    struct ranges ranks;
    bool several;
    int hue;        /* of its first rank */
    char label[12]; /* the rank's number, or letters for several */
};

/* A CPU's holder is the ranks whose workers may run on it, or if there are
 * none, the ranks that have it in their masks. */
struct seat {
    enum cpu_state state;
    const struct holder *holder; /* or NULL */
};

struct floorplan {
    const struct node *node;
    struct zone whole;
    struct seat *seats; /* by the OS numbers of whole.cpus */
    int nholders;
    struct holder **holders;
    struct rank_set *gpu_holders; /* for each of the topology's GPUs */
    unsigned states;              /* a bit for each one that appears */
    struct pool pool;
};

void floorplan_make(struct floorplan *plan, const struct strains *strains,
                    const struct node *node);
void floorplan_free(struct floorplan *plan);

bool floorplan_has_smt(const struct floorplan *plan);

/* Add "GPU cuda0: rank 1", unescaped, given its position in the topology. */
void floorplan_add_gpu(struct buf *out, const struct floorplan *plan, int gpu);
/* Add "A = ranks 0-3". */
void holder_add_key(struct buf *out, const struct holder *holder);

/* Say which ranks the picture cannot show at work, and why. */
void floorplan_remarks(const struct floorplan *plan, remark_fn *take,
                       void *context);

#endif
