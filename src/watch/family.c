#include "config.h"

#include "watch/family.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct relative *family_find(const struct family *family, int pid)
{
    for (int i = 0; i < family->count; i++)
        if (family->members[i].sampler.pid == pid)
            return &family->members[i];
    return NULL;
}

static void add(struct family *family, int pid, const struct task_stat *stat)
{
    APPEND(family->members, family->count,
           ((struct relative){
               .sampler = {.pid = pid, .from_now = family->from_now},
               .parent = stat->parent,
               .start_ticks = stat->start_ticks,
               .slot = -1}));
}

void family_adopt(struct family *family, int pid)
{
    struct task_stat stat;

    if (!family_find(family, pid) && procfs_stat(pid, pid, &stat) == 0)
        add(family, pid, &stat);
}

/* PIDs are given out in a circle. */
static bool is_recent(int pid, int after, int last)
{
    if (after <= 0 || last <= 0)
        return true;
    return after <= last ? pid > after : pid > after || pid <= last;
}

struct newcomer {
    int pid;
    struct task_stat stat;
};

/* Not every kernel lists a process's children, and reading the stat file of
 * every process on the node would cost more than all else. */
static int list_newcomers(struct family *family, struct newcomer **newcomers)
{
    int after = family->last_pid[0], running, last, *pids = NULL, count = 0;

    procfs_load(&running, &last);
    family->last_pid[0] = family->last_pid[1];
    family->last_pid[1] = last;

    int listed = after > 0 && after == last ? 0 : procfs_processes(&pids);

    for (int i = 0; i < listed; i++) {
        struct newcomer newcomer = {.pid = pids[i]};

        if (is_recent(pids[i], after, last) && pids[i] != getpid() &&
            !family_find(family, pids[i]) &&
            procfs_stat(pids[i], pids[i], &newcomer.stat) == 0)
            APPEND(*newcomers, count, newcomer);
    }
    free(pids);
    return count;
}

static void discover(struct family *family)
{
    struct newcomer *newcomers = NULL;
    int count = list_newcomers(family, &newcomers);

    for (int before = -1; before != family->count;) {
        before = family->count;
        for (struct newcomer *next = newcomers;
             next && next < newcomers + count; next++)
            if (next->pid > 0 && ((family->wrapper > 0 &&
                                   next->stat.parent == family->wrapper) ||
                                  family_find(family, next->stat.parent))) {
                add(family, next->pid, &next->stat);
                next->pid = 0;
            }
    }
    free(newcomers);
}

static bool is_still(const struct relative *member, struct task_stat *stat)
{
    int pid = member->sampler.pid;

    return procfs_stat(pid, pid, stat) == 0 &&
           stat->start_ticks == member->start_ticks;
}

static bool look_at(struct relative *member, struct pool *pool, bool thorough)
{
    struct task_stat stat;

    if (!is_still(member, &stat))
        return false;

    bool renamed =
        strncmp(member->name, stat.name, sizeof(member->name) - 1) != 0;

    snprintf(member->name, sizeof(member->name), "%.15s", stat.name);
    member->looks = renamed ? 1 : member->looks + 1;
    return sampler_look(&member->sampler, pool, thorough || renamed) == 0;
}

void family_look(struct family *family, struct pool *pool, bool thorough)
{
    struct relative *kept = NULL;
    int count = 0;

    discover(family);
    family->from_now = false;
    for (int i = 0; i < family->count; i++)
        if (look_at(&family->members[i], pool, thorough))
            APPEND(kept, count, family->members[i]);
        else
            sampler_free(&family->members[i].sampler);
    free(family->members);
    family->members = kept;
    family->count = count;
}

void family_signal(const struct family *family, int signal_number)
{
    struct task_stat stat;

    for (int i = 0; i < family->count; i++)
        if (is_still(&family->members[i], &stat))
            kill(family->members[i].sampler.pid, signal_number);
}

void family_free(struct family *family)
{
    for (int i = 0; i < family->count; i++)
        sampler_free(&family->members[i].sampler);
    free(family->members);
}
