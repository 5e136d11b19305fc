#include "config.h"

#include "cli/companion.h"

#include "install_paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

char *companion_path(const char *name, struct errmsg *err)
{
    /* Unlike /proc/self/exe, this works where /proc is hidden. */
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    char *home = realpath((const char *)getauxval(AT_EXECFN), NULL);

    if (!home) {
        errmsg_set(err, "cannot tell where bindcheck is: %s", strerror(errno));
        return NULL;
    }
    *strrchr(home, '/') = '\0';

    char *path = xasprintf("%s/%s", home, name); /* as in the build tree */

    if (access(path, F_OK) < 0) {
        free(path);
        path = xasprintf("%s/" BINDIR_TO_PKGLIBEXECDIR "/%s", home, name);
    }
    free(home);
    if (access(path, R_OK) == 0)
        return path;
    errmsg_set(err, "cannot use %s: %s", path, strerror(errno));
    free(path);
    return NULL;
}
