/* Replays the fuzzers' corpus. A file named ok-* must parse, and one named
 * bad-* must be refused. */
#include "config.h"

#include "../fuzz/targets.h"
#include "unit.h"
#include "util/file.h"
#include "util/text.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static void replay(const struct fuzz_target *target, const char *path)
{
    struct buf input = {0};

    ck_assert_int_eq(file_read(&input, path, 1 << 20), 0);
    int result = target->parse(buf_text(&input), input.length);
    ck_assert_msg(
        text_starts_with(strrchr(path, '/'), result == 0 ? "/ok-" : "/bad-"),
        "%s gave %d", path, result);
    buf_free(&input);
}

TEST_ROUNDS(the_corpus_parses_or_is_refused, fuzz_target_count)
{
    char *pattern = xasprintf(CORPUS_DIR "/%s/*", fuzz_targets[_i].name);
    glob_t found;

    ck_assert_int_eq(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        replay(&fuzz_targets[_i], found.gl_pathv[i]);
    globfree(&found);
    free(pattern);
}
