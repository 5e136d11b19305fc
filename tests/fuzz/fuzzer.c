/* libFuzzer's way in, to the target that FUZZ_TARGET names. See scripts/fuzz.
 */
#include "config.h"

#include "targets.h"
#include "util/buf.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct fuzz_target *choose_target(void)
{
    const char *name = getenv("FUZZ_TARGET");

    for (int i = 0; name && i < fuzz_target_count; i++)
        if (strcmp(name, fuzz_targets[i].name) == 0)
            return &fuzz_targets[i];
    fputs("set FUZZ_TARGET to a directory's name in tests/fuzz/corpus\n",
          stderr);
    exit(EXIT_FAILURE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* No larger than need be, so that the sanitizer sees any overrun. */
    char *copy = xcalloc(size + 1, 1);

    memcpy(copy, data, size);
    choose_target()->parse(copy, size);
    free(copy);
    return 0;
}
