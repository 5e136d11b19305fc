#include "config.h"

#include "watch/relay.h"

#include "util/clock.h"

#include <unistd.h>

/* Slurm signals a step's processes one by one, and the node may be busy. */
#define WITNESS_NS (150 * NS_PER_MS)

sigset_t relay_signals(void)
{
    static const int kept[] = {SIGKILL, SIGSTOP, SIGTSTP,
                               SIGTTIN, SIGTTOU, SIGCHLD};
    sigset_t set;

    sigfillset(&set);
    for (int i = 0; i < COUNT_OF(kept); i++)
        sigdelset(&set, kept[i]);
    return set;
}

void relay_init(struct relay *relay, const struct launch *launch)
{
    struct env env = env_of_self();

    relay->by_group = launch->launcher != LAUNCHER_SLURM;
    if (launch->launcher >= LAUNCHER_HYDRA &&
        launch->launcher <= LAUNCHER_SLURM)
        relay->broadcaster = launch_daemon(launch, &env, getpid());
    env_free(&env);
}

static bool broadcasts_miss_child(const struct relay *relay)
{
    return relay->by_group && getpgid(relay->child) != getpgrp();
}

void relay_received(struct relay *relay, int signal_number, int sender)
{
    if (signal_number == SIGCHLD || signal_number >= NSIG || relay->child < 0 ||
        sender == relay->child || sender == getpid())
        return;
    if (broadcasts_miss_child(relay))
        kill(relay->child, signal_number);
    else if ((relay->broadcaster <= 0 || sender != relay->broadcaster) &&
             relay->received_ns[signal_number] == 0)
        relay->received_ns[signal_number] = clock_now_ns();
}

void relay_witnessed(struct relay *relay, int signal_number)
{
    if (signal_number < NSIG)
        relay->witnessed_ns[signal_number] = clock_now_ns();
}

int relay_pass_on(struct relay *relay)
{
    int64_t now = clock_now_ns(), soonest = -1;

    for (int number = 1; number < NSIG; number++) {
        int64_t received = relay->received_ns[number],
                left = received + WITNESS_NS - now;

        if (received == 0)
            continue;
        if (relay->witnessed_ns[number] > received - WITNESS_NS)
            relay->received_ns[number] = relay->witnessed_ns[number] = 0;
        else if (left <= 0) {
            relay->received_ns[number] = 0;
            kill(relay->child, number);
        } else if (soonest < 0 || left < soonest)
            soonest = left;
    }
    return soonest < 0 ? -1 : (int)(soonest / NS_PER_MS) + 1;
}
