#include "config.h"

#include "watch/stop.h"

#include "util/clock.h"
#include "util/pmi.h"
#include "util/status.h"

#include <unistd.h>

enum {
    NOTICE_MS = 1500,
    FOLLOW_MS = 5000,
    POLL_MS = 50,
    ABORT_MS = 500,
};

/* Hydra takes a rank that ends before MPI_Finalize for a crash, and returns a
 * status of its own making, unless it is sent PMI's abort. */
static void abort_through_hydra(const struct launch *launch, int status)
{
    char command[64];

    snprintf(command, sizeof(command), "cmd=abort exitcode=%d\n", status);
    if (launch->launcher == LAUNCHER_HYDRA)
        pmi_tell(pmi_socket(), command, ABORT_MS);
}

void stop_lead(struct exchange *exchange, const struct launch *launch,
               int status)
{
    if (launch->size != 1)
        clock_sleep_ns(NOTICE_MS * NS_PER_MS);
    else if (launch->launcher == LAUNCHER_HYDRA)
        clock_sleep_ns(PMI_FORWARDING_MS * NS_PER_MS);
    exchange_remove(exchange);
    exchange_leave(exchange);
    abort_through_hydra(launch, status);
}

void stop_follow(struct exchange *exchange)
{
    for (int waited = 0; waited < FOLLOW_MS && !exchange_is_over(exchange);
         waited += POLL_MS)
        clock_sleep_ns(POLL_MS * NS_PER_MS);
    exchange_leave(exchange);
    clock_sleep_ns(ABORT_MS * NS_PER_MS);
}

void stop_refusing(const struct launch *launch, const char *dir, int status,
                   const struct errmsg *why)
{
    struct env env = env_of_self();
    struct errmsg err;
    struct exchange *exchange =
        launch->size == 1 ? NULL
                          : exchange_join(launch, &env, getpid(), dir, &err);

    env_free(&env);
    if (!exchange) {
        if (launch->local_rank <= 0)
            errmsg_print(why);
    } else if (exchange_call_stop(exchange, STATUS_TROUBLE)) {
        errmsg_print(why);
        stop_lead(exchange, launch, status);
    } else
        stop_follow(exchange);
}
