#include "config.h"

#include "watch/tracker.h"

#include "util/clock.h"
#include "watch/slot.h"

#include <stdlib.h>
#include <string.h>

/* A script that launches jobs in a loop must not grow us without end. */
enum { MOST_SLOTS = 1 << 16 };

struct tracker {
    enum source source;
    struct family family;
    struct pool masks;
    int nslots;
    struct slot *slots; /* with a wrapper, the first is its own */
    int64_t looked_ns;
    /* Of the wrapper. */
    const struct mask *mask;
    int child;
    char program[16];
};

struct tracker *tracker_of_wrapper(int wrapper, int child, const char *program,
                                   const struct launch *launch)
{
    struct tracker *tracker = xcalloc(1, sizeof(*tracker));
    const char *slash = strrchr(program, '/');
    struct slot own = {.launch = *launch, .outer = -1, .pid = child};

    *tracker = (struct tracker){
        .source = SOURCE_RUN,
        .child = child,
        .looked_ns = clock_now_ns(),
        .family = {.wrapper = wrapper, .last_pid = {wrapper, wrapper}}};
    snprintf(tracker->program, sizeof(tracker->program), "%s",
             slash ? slash + 1 : program);
    tracker->mask = own.given = own.launch_mask =
        procfs_mask(&tracker->masks, 0);
    /* The program may be gone before the first look; it began as we did. */
    own.main_thread = (struct sighting){
        .pid = child, .tid = child, .cpu = -1, .cpus = tracker->mask};
    memcpy(own.main_thread.name, tracker->program, sizeof(tracker->program));
    slot_read_setup(&own, wrapper, SOURCE_RUN);
    APPEND(tracker->slots, tracker->nslots, own);
    family_adopt(&tracker->family, child);
    return tracker;
}

struct tracker *tracker_of_processes(const int *pids, int count)
{
    struct tracker *tracker = xcalloc(1, sizeof(*tracker));

    tracker->source = SOURCE_PS;
    tracker->family.from_now = true;
    for (int i = 0; i < count; i++)
        family_adopt(&tracker->family, pids[i]);
    return tracker;
}

void tracker_destroy(struct tracker *tracker)
{
    if (!tracker)
        return;
    for (int i = 0; i < tracker->nslots; i++)
        slot_free(&tracker->slots[i]);
    free(tracker->slots);
    family_free(&tracker->family);
    pool_free(&tracker->masks);
    free(tracker);
}

static bool same_rank(const struct launch *a, const struct launch *b)
{
    return a->launcher == b->launcher && a->rank == b->rank &&
           a->size == b->size;
}

static int find_or_add_slot(struct tracker *tracker,
                            const struct launch *launch, int outer, int origin)
{
    for (int i = 0; i < tracker->nslots; i++)
        if (same_rank(&tracker->slots[i].launch, launch) &&
            tracker->slots[i].outer == outer &&
            tracker->slots[i].origin == origin)
            return i;
    if (tracker->nslots == MOST_SLOTS)
        return outer < 0 ? 0 : outer;
    APPEND(tracker->slots, tracker->nslots,
           ((struct slot){.launch = *launch,
                          .outer = outer,
                          .origin = origin,
                          .cpu_ns = -1}));
    return tracker->nslots - 1;
}

/* A process belongs with its parent, unless a launcher gave it a rank. */
static void assign_slot(struct tracker *tracker, struct relative *member)
{
    struct relative *parent = family_find(&tracker->family, member->parent);
    int pid = member->sampler.pid;
    struct env env;

    if (parent && parent->slot < 0 &&
        parent->start_ticks <= member->start_ticks) {
        member->slot = 0; /* ends any circle that reused PIDs could make */
        assign_slot(tracker, parent);
    }
    env_of_process(&env, pid);

    struct launch launch = launch_detect(&env, pid);
    int outer = parent ? parent->slot : tracker->family.wrapper ? 0 : -1;

    if (outer >= 0 && (launch.launcher == LAUNCHER_NONE ||
                       same_rank(&launch, &tracker->slots[outer].launch)))
        member->slot = outer;
    else
        member->slot =
            find_or_add_slot(tracker, &launch, outer,
                             outer >= 0 ? 0
                             : launch.launcher == LAUNCHER_NONE
                                 ? pid
                                 : launch_daemon(&launch, &env, pid));
    env_free(&env);
}

/* A script between us and the program may have bound it anew, which is
 * launching, not rebinding. The wrapper's mask counts if the program is seen to
 * have it. */
static void trace_launch_mask(struct tracker *tracker, struct relative *member)
{
    if (member->looks == 1)
        member->had_wrapper_mask = member->sampler.pid == tracker->child &&
                                   strcmp(member->name, tracker->program) == 0;
    for (int i = 0; i < member->sampler.count && member->slot == 0; i++)
        member->had_wrapper_mask |=
            member->sampler.threads[i].seen.cpus == tracker->mask;
}

static void note_working_process(struct tracker *tracker,
                                 const struct relative *member, bool thorough)
{
    struct slot *slot = &tracker->slots[member->slot];
    int pid = member->sampler.pid;
    int64_t cpu_ns = procfs_cpu_ns(pid);

    if (pid != slot->pid && cpu_ns <= slot->cpu_ns && slot->keeper)
        return;
    if (thorough || pid != slot->pid || strcmp(member->name, slot->name) != 0)
        slot_read_setup(slot, pid, tracker->source);
    slot->pid = pid;
    slot->cpu_ns = cpu_ns > slot->cpu_ns ? cpu_ns : slot->cpu_ns;
    memcpy(slot->name, member->name, sizeof(slot->name));
    slot->launch_mask = member->had_wrapper_mask ? tracker->mask : NULL;
    slot->main_thread = member->sampler.threads[0].seen;
}

static void add_interval(struct tracker *tracker, int index,
                         int64_t interval_ns)
{
    struct sighting *threads = NULL;
    int count = 0;

    for (int m = 0; m < tracker->family.count; m++) {
        const struct relative *member = &tracker->family.members[m];

        for (int i = 0; i < member->sampler.count && member->slot == index; i++)
            APPEND(threads, count, member->sampler.threads[i].seen);
    }
    if (count > 0)
        phases_add(&tracker->slots[index].phases, threads, count, interval_ns);
}

void tracker_look(struct tracker *tracker, bool thorough, bool evidence)
{
    struct family *family = &tracker->family;
    int64_t now = clock_now_ns();

    family_look(family, &tracker->masks, thorough);
    for (int i = 0; i < family->count; i++) {
        struct relative *member = &family->members[i];

        /* Until its exec, a child shows its parent's environment. */
        if (member->slot < 0 || member->looks <= 2)
            assign_slot(tracker, member);
        trace_launch_mask(tracker, member);
        note_working_process(tracker, member, thorough);
    }
    for (int i = 0; i < tracker->nslots && evidence; i++)
        add_interval(tracker, i, now - tracker->looked_ns);
    tracker->looked_ns = now;
}

/* Where launchers nest, the ranks are the inner ones; unless the outer process
 * did the work, and only launched some tool in passing. */
static bool *find_ranks(const struct tracker *tracker)
{
    bool *is_rank = xcalloc((size_t)tracker->nslots, sizeof(*is_rank));

    for (int i = 0; i < tracker->nslots; i++) {
        const struct slot *slot = &tracker->slots[i];

        is_rank[i] = slot->keeper &&
                     (slot->outer < 0 || slot_count_workers(slot) > 0 ||
                      slot_count_workers(&tracker->slots[slot->outer]) == 0);
        if (is_rank[i] && slot->outer >= 0)
            is_rank[slot->outer] = false;
    }
    return is_rank;
}

/* `ps` can find processes with no rank, or several jobs. */
static bool numbers_clash(const struct tracker *tracker, const bool *is_rank)
{
    struct dict seen = {0};
    int count = 0;

    for (int i = 0; i < tracker->nslots; i++)
        if (is_rank[i]) {
            dict_put(&seen, &tracker->slots[i].launch.rank, sizeof(int));
            count++;
        }

    bool clash = seen.count < count;

    dict_free(&seen);
    return clash;
}

int tracker_add_records(struct buf *records, const struct tracker *tracker)
{
    bool *is_rank = find_ranks(tracker),
         renumber = numbers_clash(tracker, is_rank);
    int size = -1;

    for (int i = 0, next = 0; i < tracker->nslots; i++) {
        const struct launch *launch = &tracker->slots[i].launch;
        int told =
            tracker->source == SOURCE_PS ? launch->local_size : launch->size;

        if (!is_rank[i])
            continue;
        slot_add_record(records, &tracker->slots[i],
                        renumber ? next++ : launch->rank);
        size = told > size && !renumber ? told : size;
    }
    free(is_rank);
    return size;
}

bool tracker_has(const struct tracker *tracker, int pid)
{
    return family_find(&tracker->family, pid) != NULL;
}

bool tracker_has_evidence(const struct tracker *tracker)
{
    for (int i = 0; i < tracker->nslots; i++)
        if (phases_choose(&tracker->slots[i].phases, NULL))
            return true;
    return false;
}

bool tracker_is_empty(const struct tracker *tracker)
{
    return tracker->family.count == 0;
}

void tracker_signal(const struct tracker *tracker, int signal_number)
{
    family_signal(&tracker->family, signal_number);
}
