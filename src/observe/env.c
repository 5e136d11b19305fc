#include "config.h"

#include "observe/env.h"

#include "util/file.h"
#include "util/text.h"

#include <string.h>
#include <unistd.h>

enum { LONGEST_ENVIRONMENT = 64 << 20 };

struct env env_of_self(void)
{
    struct env env = {0};

    for (char **entry = environ; entry && *entry; entry++)
        buf_add(&env.block, *entry, strlen(*entry) + 1);
    return env;
}

int env_of_process(struct env *env, int pid)
{
    char path[64];

    *env = (struct env){0};
    snprintf(path, sizeof(path), "/proc/%d/environ", pid);
    if (file_read(&env->block, path, LONGEST_ENVIRONMENT) < 0) {
        env_free(env);
        return -1;
    }
    buf_text(&env->block);
    return 0;
}

void env_free(struct env *env)
{
    buf_free(&env->block);
}

const char *env_get(const struct env *env, const char *name)
{
    size_t length = name ? strlen(name) : 0;

    for (size_t at = 0; name && at < env->block.length;) {
        const char *entry = env->block.data + at;

        if (strncmp(entry, name, length) == 0 && entry[length] == '=')
            return entry + length + 1;
        at += strlen(entry) + 1;
    }
    return NULL;
}

int env_int(const struct env *env, const char *name)
{
    return text_to_int(env_get(env, name));
}
