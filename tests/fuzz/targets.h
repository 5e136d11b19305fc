#ifndef BINDCHECK_FUZZ_TARGETS_H
#define BINDCHECK_FUZZ_TARGETS_H

#include <stddef.h>

/* One entry to each parser. Whatever parses is then judged and drawn in every
 * format. tests/fuzz/corpus/NAME has seeds, and inputs that once crashed. */

struct fuzz_target {
    const char *name;
    /* A NUL byte follows 'data'. Returns 0 if it parsed, otherwise -1. */
    int (*parse)(char *data, size_t size);
};

extern const struct fuzz_target fuzz_targets[];
extern const int fuzz_target_count;

#endif
