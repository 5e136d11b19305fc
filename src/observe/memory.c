#include "config.h"

#include "observe/memory.h"

#include "observe/procfs.h"
#include "util/file.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct spelling {
    const char *word;
    enum memory_policy policy;
} spellings[] = {
    {"default", MEMORY_DEFAULT},
    {"local", MEMORY_LOCAL},
    {"bind", MEMORY_BIND},
    {"prefer (many)", MEMORY_PREFERRED},
    {"prefer", MEMORY_PREFERRED},
    {"interleave", MEMORY_INTERLEAVE},
    {"weighted interleave", MEMORY_INTERLEAVE},
};

static const struct mask *parse_nodes(struct pool *pool, const char *text)
{
    char *list = xasprintf("%.*s", (int)strspn(text, "0123456789,-"), text);
    struct errmsg err;
    const struct mask *nodes = pool_parse_mask(pool, list, &err);

    free(list);
    return nodes && nodes->count > 0 ? nodes : NULL;
}

/* A line is: ADDRESS POLICY[=FLAGS][:NODES] details... */
int memory_parse_policy(struct setup *setup, struct pool *pool,
                        const char *numa_maps)
{
    const char *text = strchr(numa_maps, ' ');

    for (int i = 0; i < COUNT_OF(spellings) && text; i++) {
        if (!text_starts_with(text + 1, spellings[i].word))
            continue;
        text += 1 + strlen(spellings[i].word);
        text += strcspn(text, ": \n");
        setup->memory_policy = spellings[i].policy;
        setup->memory_nodes = *text == ':' ? parse_nodes(pool, text + 1) : NULL;
        return 0;
    }
    return -1;
}

/* The kernel walks the pages of each mapping that it prints, so reading further
 * than the first line would stall a large application. */
static int read_first_line(struct buf *line, int pid)
{
    char path[64], piece[32];
    ssize_t got;

    snprintf(path, sizeof(path), "/proc/%d/numa_maps", pid);

    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return -1;
    while (!strstr(buf_text(line), " file=") && !strchr(line->data, '\n') &&
           (got = read(fd, piece, sizeof(piece))) > 0)
        buf_add(line, piece, (size_t)got);
    close(fd);
    return 0;
}

int memory_observe(struct setup *setup, struct pool *pool, int pid)
{
    char *status = file_text("/proc/%d/status", pid);
    const char *allowed = procfs_field(status, "Mems_allowed_list");
    struct buf line = {0};

    if (allowed)
        setup->memory_allowed = parse_nodes(pool, allowed);
    if (read_first_line(&line, pid) == 0)
        memory_parse_policy(setup, pool, buf_text(&line));
    else if (errno == ENOENT && status) /* a kernel without NUMA */
        setup->memory_policy = MEMORY_DEFAULT;
    buf_free(&line);
    free(status);
    return setup->memory_policy == MEMORY_UNKNOWN ? -1 : 0;
}
