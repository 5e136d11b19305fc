/* Runs every unit test, each in a process of its own. CK_RUN_CASE=NAME picks
 * one. */
#include "config.h"

#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

/* Only a hang should time out, even under an emulator. */
enum { TIMEOUT_SECONDS = 300 };

static Suite *suite;

void unit_register(const TTest *test, int rounds)
{
    TCase *own = tcase_create(test->name);

    if (!suite)
        suite = suite_create("bindcheck");
    tcase_set_timeout(own, TIMEOUT_SECONDS);
    tcase_add_loop_test(own, test, 0, rounds);
    suite_add_tcase(suite, own);
}

int main(void)
{
    SRunner *runner = srunner_create(suite);

    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    int passed = srunner_ntests_run(runner) - failed;
    srunner_free(runner);
    printf("%d passed, %d failed\n", passed, failed);
    return failed > 0 || passed == 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
