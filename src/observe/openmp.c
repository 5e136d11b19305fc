#include "config.h"

#include "observe/openmp.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* Python wheels rename their copies, as in libgomp-a34b3233.so.1. */
static bool is_runtime(const char *file)
{
    static const char *const stems[] = {"libgomp",  "libomp",    "libiomp5",
                                        "libnvomp", "libcraymp", "libxlsmp"};

    for (int i = 0; i < COUNT_OF(stems); i++) {
        if (!text_starts_with(file, stems[i]))
            continue;

        const char *rest = file + strlen(stems[i]);

        if (*rest == '-')
            rest += 1 + strspn(rest + 1, "0123456789abcdef");
        if (text_starts_with(rest, ".so"))
            return true;
    }
    return false;
}

/* maps shows real paths, so a libgomp that is a link to libomp counts once. */
const char *openmp_find_duplicates(struct pool *pool, const char *maps)
{
    char *copy = xstrdup(maps), *rest = copy;
    struct buf names = {0};
    struct dict seen = {0};

    for (const char *line; (line = strsep(&rest, "\n"));) {
        const char *path = strchr(line, '/'), *file = strrchr(line, '/');
        int known = seen.count;

        if (path && is_runtime(file + 1) &&
            dict_put(&seen, path, strlen(path))->number == known) {
            buf_separate(&names, " and ");
            buf_puts(&names, file + 1);
        }
    }

    const char *result =
        seen.count > 1 ? pool_text(pool, buf_text(&names)) : NULL;

    dict_free(&seen);
    buf_free(&names);
    free(copy);
    return result;
}
