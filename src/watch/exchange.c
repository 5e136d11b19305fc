#include "config.h"

#include "watch/exchange.h"

#include "observe/procfs.h"
#include "util/clock.h"
#include "watch/jobkey.h"
#include "watch/privdir.h"
#include "watch/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Marks the records of a launch whose rank 0 is done with them. */
#define JUDGED_FILE "judged"

enum {
    LONGEST_POLL_MS = 500,
    UNKNOWN_SIZE_WAIT_MS = 2000,
    RANKS_PER_EXTRA_SECOND = 2000,
};

struct exchange {
    struct launch launch;
    uint64_t key;
    struct spool spool;
    char *path;           /* of the job's directory */
    int dir;              /* -1 if it cannot be used; 'fault' says why */
    struct cutoff cutoff; /* of that directory */
    bool faulty;
    struct errmsg fault;
    bool saw_trouble;
    bool under_script;
};

/* By the directory's own clock, as a file server's may be minutes from ours. A
 * rank that is running writes again, so its earlier files are not needed. */
static struct cutoff find_cutoff(int dir, bool first_of_node)
{
    if (first_of_node)
        futimens(dir, NULL);

    int64_t now = privdir_written(dir, ".");
    int64_t launched = now - LAUNCH_SECONDS * NS_PER_SECOND;
    int64_t judged = privdir_written(dir, JUDGED_FILE);

    return (struct cutoff){judged >= launched ? judged + 1 : launched, now};
}

struct exchange *exchange_join(const struct launch *launch,
                               const struct env *env, int pid, const char *dir,
                               struct errmsg *err)
{
    struct exchange *exchange = xcalloc(1, sizeof(*exchange));

    exchange->launch = *launch;
    exchange->key = jobkey_of(launch, env, pid);
    exchange->under_script =
        launch_daemon(launch, env, pid) != procfs_parent(pid);
    if (spool_join(&exchange->spool, exchange->key, launch->rank, err) < 0) {
        free(exchange);
        return NULL;
    }
    exchange->path = xasprintf("%s/" RECORDS_PREFIX "%012" PRIx64,
                               dir ? dir : ".", exchange->key >> 16);
    if (dir && exchange->spool.is_first)
        mkdir(dir, 0777);
    exchange->dir = privdir_open(exchange->path, exchange->spool.is_first,
                                 &exchange->fault);
    exchange->faulty = exchange->dir < 0;
    if (!exchange->faulty)
        exchange->cutoff = find_cutoff(exchange->dir, exchange->spool.is_first);
    /* Held until now, so that the node's other ranks find the directory. */
    spool_unlock(&exchange->spool);
    return exchange;
}

/* The spool is locked. */
static void publish(struct exchange *exchange)
{
    if (exchange->dir < 0)
        return;

    char *name = xasprintf("node-%s" RECORDS_SUFFIX, exchange->spool.id);
    struct buf contents = {0};

    spool_read_all(&exchange->spool, &contents);
    exchange->faulty = privdir_write(exchange->dir, name, &contents) < 0;
    if (exchange->faulty)
        errmsg_set(&exchange->fault, "cannot write in %s: %s", exchange->path,
                   strerror(errno));
    else
        spool_mark_published(&exchange->spool);
    buf_free(&contents);
    free(name);
}

static void post(struct exchange *exchange, struct buf *records,
                 struct buf *policy, int flags)
{
    struct entry entry = {
        exchange->key,   exchange->launch.rank, exchange->launch.size, flags,
        clock_wall_ns(), cursor_over(policy),   cursor_over(records)};
    struct buf contents = {0};

    entry_encode(&contents, &entry);
    spool_lock(&exchange->spool);
    if (flags & ENTRY_NODE)
        spool_write_node(&exchange->spool, &contents);
    else if (spool_write_own(&exchange->spool, &contents,
                             flags & ENTRY_FINAL) == 0 &&
             (flags & ENTRY_CRASHED || spool_is_ripe(&exchange->spool)))
        publish(exchange);
    spool_unlock(&exchange->spool);
    buf_free(&contents);
    buf_free(policy);
}

void exchange_post_node(struct exchange *exchange, struct buf *records)
{
    post(exchange, records, &(struct buf){0}, ENTRY_NODE);
}

void exchange_post(struct exchange *exchange, struct buf *records,
                   const struct policy *policy, int flags)
{
    struct buf text = {0};

    policy_format(&text, policy);
    post(exchange, records, &text, flags);
}

bool exchange_speaks_for_node(const struct exchange *exchange)
{
    return exchange->spool.is_first;
}

static struct merge read_all(const struct exchange *exchange)
{
    struct merge merge = {0};
    /* A bad file's ranks go missing, which is reported. */
    struct errmsg ignored;

    merge_add_directory(&merge, exchange->spool.dir, (struct cutoff){0},
                        &ignored);
    if (exchange->dir >= 0)
        merge_add_directory(&merge, exchange->dir, exchange->cutoff, &ignored);
    return merge;
}

/* The longer a wait has been, the less a shared file system is asked. */
static void pause_after(int64_t waited_ns)
{
    int64_t pause = waited_ns / 4 + NS_PER_MS;

    clock_sleep_ns(pause < LONGEST_POLL_MS * NS_PER_MS
                       ? pause
                       : LONGEST_POLL_MS * NS_PER_MS);
}

int exchange_collect(struct exchange *exchange, struct job *job,
                     int64_t patience_ns, struct errmsg *err)
{
    int size = exchange->launch.size;
    int64_t start = clock_now_ns(), waited = 0;
    int64_t at_least = size < 0 ? UNKNOWN_SIZE_WAIT_MS * NS_PER_MS : 0;
    struct merge merge = read_all(exchange);

    patience_ns += size / RANKS_PER_EXTRA_SECOND * NS_PER_SECOND;
    while (waited < patience_ns &&
           (waited < at_least || !merge_all_have(&merge, ENTRY_FINAL))) {
        pause_after(waited);
        merge_free(&merge);
        merge = read_all(exchange);
        waited = clock_now_ns() - start;
    }
    exchange->saw_trouble =
        !merge_all_have(&merge, 0) || merge_any_has(&merge, ENTRY_CRASHED);

    int result = merge_build(&merge, job, NULL, err);

    merge_free(&merge);
    return result;
}

bool exchange_saw_trouble(const struct exchange *exchange)
{
    return exchange->saw_trouble;
}

const char *exchange_path(const struct exchange *exchange)
{
    return exchange->faulty ? exchange->spool.path : exchange->path;
}

const char *exchange_fault(const struct exchange *exchange)
{
    return exchange->faulty ? exchange->fault.text : NULL;
}

void exchange_remove(struct exchange *exchange)
{
    spool_lock(&exchange->spool);
    if (exchange->dir >= 0)
        privdir_remove(exchange->dir, exchange->path);
    privdir_remove(exchange->spool.dir, exchange->spool.path);
    spool_unlock(&exchange->spool);
}

bool exchange_is_over(const struct exchange *exchange)
{
    return privdir_is_removed(exchange->dir >= 0 ? exchange->dir
                                                 : exchange->spool.dir);
}

static int stop_place(const struct exchange *exchange)
{
    return exchange->dir >= 0 ? exchange->dir : exchange->spool.dir;
}

static const char *const stop_names[] = {"stop-failed", "stop-misused"};

bool exchange_call_stop(struct exchange *exchange, int status)
{
    int fd = openat(stop_place(exchange), stop_names[status - 1],
                    O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (fd >= 0)
        close(fd);
    return fd >= 0 || (errno != EEXIST && !exchange_is_over(exchange));
}

int exchange_stop_status(const struct exchange *exchange)
{
    for (int i = COUNT_OF(stop_names); i > 0; i--)
        if (privdir_written(stop_place(exchange), stop_names[i - 1]) >=
            exchange->cutoff.any_ns)
            return i;
    return 0;
}

void exchange_linger(const struct exchange *exchange, int64_t patience_ns)
{
    for (int64_t start = clock_now_ns(), waited = 0;
         exchange->under_script && waited < patience_ns &&
         !exchange_is_over(exchange);
         waited = clock_now_ns() - start)
        pause_after(waited);
}

void exchange_leave(struct exchange *exchange)
{
    struct spool *spool = &exchange->spool;

    spool_lock(spool);
    bool last = spool_quit(spool), over = exchange_is_over(exchange);
    if (last && !over && spool_has_news(spool))
        publish(exchange);
    if (exchange->launch.rank == 0 && !over && exchange->dir >= 0)
        privdir_write(exchange->dir, JUDGED_FILE, &(struct buf){0});
    if (over || (last && !exchange->faulty))
        privdir_remove(spool->dir, spool->path);
    spool_close(spool);
    if (exchange->dir >= 0)
        close(exchange->dir);
    free(exchange->path);
    free(exchange);
}
