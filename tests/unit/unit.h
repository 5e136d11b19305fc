#ifndef BINDCHECK_TESTS_UNIT_H
#define BINDCHECK_TESTS_UNIT_H

#include <check.h>

/* Defines a test that runs 'count' times, as round '_i'. It registers itself,
 * so no test can be written and then left out of a list. */
#define TEST_ROUNDS(name, count)                                               \
    static void name(int _i);                                                  \
    __attribute__((constructor)) static void register_##name(void)             \
    {                                                                          \
        static const TTest test = {#name, name, __FILE__, __LINE__};           \
        unit_register(&test, count);                                           \
    }                                                                          \
    static void name(int _i __attribute__((unused)))

#define TEST(name) TEST_ROUNDS(name, 1)

void unit_register(const TTest *test, int rounds);

#endif
