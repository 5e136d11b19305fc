#include "config.h"

#include "probe/openmpi.h"

#include "cli/handover.h"
#include "util/file.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct framework {
    const char *name;
    const char *fabrics; /* its components that look for hardware */
} frameworks[] = {
    {"pml", "cm,ucx"}, {"mtl", "ofi,psm,psm2"}, {"btl", "ofi,openib,uct,usnic"},
    {"osc", "ucx"},    {"coll", "hcoll,ucc"},
};

/* The last value that a parameter file gives 'name', to be freed, or NULL. */
static char *value_in(const char *directory, const char *file, const char *name)
{
    char *text = directory ? file_text("%s/%s", directory, file) : NULL;
    char *rest = text, *found = NULL;

    for (char *value; (value = strsep(&rest, "\n"));) {
        value[strcspn(value, "#")] = '\0';
        if (strcmp(text_trim(strsep(&value, "=")), name) == 0 && value) {
            free(found);
            found = xstrdup(text_trim(value));
        }
    }
    free(text);
    return found;
}

/* In Open MPI's order of precedence. */
static char *value_of(const char *name)
{
    char *variable = xasprintf("OMPI_MCA_%s", name);
    char *value = getenv(variable) ? xstrdup(getenv(variable)) : NULL;

    free(variable);
    if (!value)
        value = value_in(getenv("HOME"), ".openmpi/mca-params.conf", name);
    if (!value)
        value = value_in(OPENMPI_SYSCONFDIR, "openmpi-mca-params.conf", name);
    return value ? value : xstrdup("");
}

static bool is_configured_library(const char *library)
{
    struct stat used, configured;

    return library && stat(library, &used) == 0 &&
           stat(OPENMPI_LIBDIR "/libmpi.so", &configured) == 0 &&
           used.st_dev == configured.st_dev && used.st_ino == configured.st_ino;
}

static bool reads_other_files(void)
{
    static const char *const variables[] = {
        "OPAL_PREFIX",
        "OPAL_SYSCONFDIR",
        "OPAL_DESTDIR",
        "OMPI_MCA_mca_base_param_files",
        "OMPI_MCA_mca_param_files",
        "OMPI_MCA_mca_base_param_file_prefix",
        "OMPI_MCA_mca_base_envar_file_prefix",
        "OMPI_MCA_mca_base_override_param_file"};

    for (int i = 0; i < COUNT_OF(variables); i++)
        if (getenv(variables[i]))
            return true;
    return access(OPENMPI_SYSCONFDIR "/openmpi-mca-params-override.conf",
                  F_OK) == 0;
}

static void exclude(const struct framework *framework, const char *before)
{
    char *variable = xasprintf("OMPI_MCA_%s", framework->name);
    char *list = xasprintf("%s%s%s", *before ? before : "^", *before ? "," : "",
                           framework->fabrics);

    handover_set(variable, list);
    free(variable);
    free(list);
}

void openmpi_trim(const char *library)
{
    char *values[COUNT_OF(frameworks)];
    bool chosen = false;

    if (!handover_may_trim() || !is_configured_library(library) ||
        reads_other_files())
        return;
    /* Frameworks lean on each other: pml=cm needs an mtl, and without ob1 or a
     * local btl, only the fabrics are left. */
    for (int i = 0; i < COUNT_OF(frameworks); i++) {
        values[i] = value_of(frameworks[i].name);
        chosen |=
            (*values[i] && *values[i] != '^') || strstr(values[i], "ob1") ||
            strstr(values[i], "vader") || strstr(values[i], "self") ||
            (strcmp(frameworks[i].name, "btl") == 0 && strstr(values[i], "sm"));
    }
    for (int i = 0; i < COUNT_OF(frameworks); i++) {
        if (!chosen)
            exclude(&frameworks[i], values[i]);
        free(values[i]);
    }
}
