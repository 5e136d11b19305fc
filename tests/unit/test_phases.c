/* Which of an application's threads count as workers, and when. */
#include "config.h"

#include "unit.h"
#include "util/clock.h"
#include "watch/phases.h"

#include <stdlib.h>

static const struct mask narrow, wide;

/* Add 'seconds' looks at threads that each run and wait so many percent. */
static void watch(struct phases *phases, int seconds, int count, int run,
                  int wait, const struct mask *cpus)
{
    for (int look = 0; look < seconds; look++) {
        struct sighting *threads = xcalloc((size_t)count, sizeof(*threads));
        for (int i = 0; i < count; i++)
            threads[i] = (struct sighting){
                .tid = i + 1,
                .cpus = cpus,
                .stats = {NS_PER_SECOND, run * (NS_PER_SECOND / 100),
                          wait * (NS_PER_SECOND / 100)}};
        phases_add(phases, threads, count, NS_PER_SECOND);
    }
}

static const struct {
    int threads, run, wait, workers;
} loads[] = {
    {4, 100, 0, 4}, /* each on its own CPU */
    {4, 25, 75, 4}, /* all on one */
    {4, 25, 0, 1},  /* taking turns */
    {8, 12, 10, 1}, /* passing a lock around */
    {6, 8, 60, 1},  /* the same, beside another program */
    {4, 12, 88, 4}, /* all on one, beside another program */
    {2, 50, 31, 2}, /* on one, sleeping at barriers */
    {4, 70, 0, 4},  /* with pauses for I/O */
    {100, 0, 0, 0}, /* a pool that sleeps */
};

TEST_ROUNDS(workers_are_the_threads_that_want_a_cpu_at_once, COUNT_OF(loads))
{
    struct phases phases = {0};

    watch(&phases, 5, loads[_i].threads, loads[_i].run, loads[_i].wait,
          &narrow);
    ck_assert_int_eq(phases_choose(&phases, &narrow)->nworkers,
                     loads[_i].workers);
    phases_free(&phases);
}

TEST(a_burst_at_start_up_is_not_evidence)
{
    struct phases phases = {0};

    watch(&phases, 1, 64, 2, 98, &wide);
    watch(&phases, 5, 1, 100, 0, &narrow);
    ck_assert_int_eq(phases_choose(&phases, &narrow)->nworkers, 1);
    phases_free(&phases);
}

TEST(a_long_serial_stretch_does_not_hide_the_parallel_one)
{
    struct phases phases = {0};

    watch(&phases, 30, 1, 100, 0, &narrow);
    watch(&phases, 10, 8, 12, 88, &narrow);
    watch(&phases, 30, 1, 100, 0, &narrow);
    ck_assert_int_eq(phases_choose(&phases, &narrow)->nworkers, 8);
    phases_free(&phases);
}

TEST(one_look_is_too_short_to_judge)
{
    struct phases phases = {0};

    watch(&phases, 1, 4, 25, 75, &narrow);
    ck_assert_ptr_null(phases_choose(&phases, &narrow));
    phases_free(&phases);
}

TEST(endless_change_does_not_push_out_the_main_phase)
{
    struct phases phases = {0};

    watch(&phases, 100, 2, 100, 0, &narrow);
    for (int count = 1; count < 4 * MOST_PHASES; count++)
        watch(&phases, 1, count, 100, 0, &wide);
    ck_assert_int_eq(phases.count, MOST_PHASES);
    ck_assert_int_eq(phases_choose(&phases, &narrow)->nworkers, 2);
    phases_free(&phases);
}
