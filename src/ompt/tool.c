/* The OMPT tool of `run --ompt`. It names OpenMP's workers, and nothing else.
 *
 * GCC ships no omp-tools.h, so the few types that it needs are declared here,
 * as the OpenMP 5.0 specification fixes them. */
#include "config.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/prctl.h>

enum { CALLBACK_THREAD_BEGIN = 1, THREAD_WORKER = 2, TOOL_STAYS = 1 };

typedef void any_fn(void);
typedef any_fn *lookup_fn(const char *name);
typedef int set_callback_fn(int event, any_fn *callback);

struct start_result {
    int (*initialize)(lookup_fn *lookup, int device, void *data);
    void (*finalize)(void *data);
    uint64_t data;
};

struct start_result *ompt_start_tool(unsigned version, const char *runtime);

static void name_thread(int type, void *data)
{
    (void)data;
    if (type == THREAD_WORKER)
        prctl(PR_SET_NAME, "openmp_worker");
}

static int initialize(lookup_fn *lookup, int device, void *data)
{
    set_callback_fn *set_callback =
        (set_callback_fn *)lookup("ompt_set_callback");

    (void)device, (void)data;
    if (set_callback)
        set_callback(CALLBACK_THREAD_BEGIN, (any_fn *)name_thread);
    return TOOL_STAYS;
}

static void finalize(void *data)
{
    (void)data;
}

struct start_result *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct start_result result = {initialize, finalize, 0};

    (void)version, (void)runtime;
    return &result;
}
