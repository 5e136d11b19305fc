/* A stand-in application without MPI.
 *
 * load MODE THREADS SECONDS
 *   spin   all threads compute
 *   turns  they compute one at a time, under a lock
 *   burst  they compute for a tenth of a second, and then only the first does
 *   churn  each lives for a moment, and a new one replaces it
 *   sleep  none computes
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static double start, end;
static const char *mode;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void spin_until(double deadline)
{
    while (now() < deadline)
        continue;
}

static void take_a_turn(void)
{
    pthread_mutex_lock(&turn);
    spin_until(now() + 0.02);
    pthread_mutex_unlock(&turn);
    usleep(1000);
}

static void *live_briefly(void *unused)
{
    char name[16];

    snprintf(name, sizeof(name), "t%d", gettid());
    pthread_setname_np(pthread_self(), name);
    spin_until(now() + 0.002);
    return unused;
}

static void *work(void *first)
{
    pthread_t brief;

    spin_until(strcmp(mode, "burst") == 0 ? start + 0.1 : 0);
    while (now() < end)
        if (strcmp(mode, "spin") == 0 || (strcmp(mode, "burst") == 0 && first))
            spin_until(end);
        else if (strcmp(mode, "turns") == 0)
            take_a_turn();
        else if (strcmp(mode, "churn") == 0 &&
                 pthread_create(&brief, NULL, live_briefly, NULL) == 0)
            pthread_join(brief, NULL);
        else
            usleep(100000);
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    if (argc != 4)
        return EXIT_FAILURE;
    mode = argv[1];
    start = now();
    end = start + strtod(argv[3], NULL);
    for (long i = strtol(argv[2], NULL, 10); i > 1; i--) {
        if (pthread_create(&thread, NULL, work, NULL) != 0)
            return EXIT_FAILURE;
        pthread_setname_np(thread, "a) \"\033[2J\n<b>\xff");
    }
    work(&thread);
    return EXIT_SUCCESS;
}
