/* AMD's GPUs and their partitions, as ROCm numbers them: the nodes of the KFD
 * driver's topology, in order. */
#include "config.h"

#include "model/bitmap.h"
#include "observe/gpu_vendor.h"
#include "observe/sysfs.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define KFD "/sys/class/kfd/kfd"
#define NODES KFD "/topology/nodes"
#define COMPUTE_QUEUE "0"
#define HOST_PID_NAMESPACE "pid:[4026531836]"

struct card {
    const char *address;
    int minor; /* of its first render node */
};

struct cards {
    int count;
    struct card *items;
};

static int by_minor(const void *a, const void *b)
{
    return ((const struct card *)a)->minor - ((const struct card *)b)->minor;
}

/* In the order in which the driver took them. The caller frees the items. */
static struct cards list_cards(struct arena *arena)
{
    struct cards cards = {0};

    for (char **address = sysfs_driven_by(arena, "amdgpu"); *address;
         address++) {
        struct card card = {*address, gpu_render_minor(arena, *address)};

        if (card.minor >= 0)
            APPEND(cards.items, cards.count, card);
    }
    if (cards.count > 0)
        qsort(cards.items, (size_t)cards.count, sizeof(struct card), by_minor);
    return cards;
}

/* A partition has its number where the PCI function would be. */
static const char *read_address(struct arena *arena, const char *properties,
                                const struct cards *cards)
{
    int domain = text_to_int(sysfs_value(arena, properties, "domain "));
    int place = text_to_int(sysfs_value(arena, properties, "location_id "));

    if (place < 0)
        return NULL;

    char *address = sysfs_format(
        arena, "%04x:%02x:%02x.%x", domain < 0 ? 0U : (unsigned)domain,
        (unsigned)place >> 8, (unsigned)place >> 3 & 31, (unsigned)place & 7);

    for (int i = 0; i < cards->count; i++)
        if (strcmp(cards->items[i].address, address) == 0)
            return address;
    address[strlen(address) - 1] = '0';
    return address;
}

/* The driver refuses these files for a GPU outside the reader's device cgroup,
 * which leaves it blank. */
static struct gpu read_node(struct arena *arena, const char *node,
                            const struct cards *cards)
{
    const char *id = sysfs_text(arena, NODES "/%s/gpu_id", node);
    const char *text = sysfs_text(arena, NODES "/%s/properties", node);
    uintmax_t serial =
        strtoumax(sysfs_value(arena, text, "unique_id "), NULL, 10);
    int minor = text_to_int(sysfs_value(arena, text, "drm_render_minor "));

    return (struct gpu){
        .address = read_address(arena, text, cards),
        .file = gpu_render_file(arena, minor),
        .uuid = serial ? sysfs_format(arena, "GPU-%016jx", serial) : NULL,
        .kfd_id = *id ? id : NULL,
    };
}

/* Cards get their nodes in turn, and normally all get equally many. */
static const char *expected_address(const struct gpus *gpus,
                                    const struct cards *cards, int gpu)
{
    return cards->items[gpu / (gpus->count / cards->count)].address;
}

static bool is_as_expected(const struct gpus *gpus, const struct cards *cards)
{
    if (cards->count == 0 || gpus->count % cards->count != 0)
        return false;
    for (int i = 0; i < gpus->count; i++)
        if (gpus->items[i].address &&
            strcmp(gpus->items[i].address, expected_address(gpus, cards, i)) !=
                0)
            return false;
    return true;
}

/* Ranks in different cgroups must still describe one and the same node. */
static void place_hidden(struct gpus *gpus, const struct cards *cards)
{
    for (int i = 0; i < gpus->count; i++)
        if (gpus->items[i].address)
            continue;
        else if (is_as_expected(gpus, cards))
            gpus->items[i].address = expected_address(gpus, cards, i);
        else
            gpus->doubt = "a cgroup hides some, and the rest are irregular";
}

static struct gpus find(struct arena *arena)
{
    char **nodes = sysfs_list(arena, NODES, "[0-9]*");
    struct cards cards = nodes[0] ? list_cards(arena) : (struct cards){0};
    struct gpus gpus = {0};

    for (char **node = nodes; *node; node++) {
        struct gpu gpu = read_node(arena, *node, &cards);
        bool is_processor = gpu.kfd_id && strcmp(gpu.kfd_id, "0") == 0;

        if (!is_processor)
            APPEND(gpus.items, gpus.count, gpu);
    }
    place_hidden(&gpus, &cards);
    free(cards.items);
    return gpus;
}

/* HIP falls back on CUDA's variable; but beside NVIDIA cards that is theirs. */
static const char *hip_list(const struct client *client)
{
    const char *list = env_get(client->env, "HIP_VISIBLE_DEVICES");

    if (list || sysfs_driven_by(client->arena, "nvidia")[0])
        return list;
    return env_get(client->env, "CUDA_VISIBLE_DEVICES");
}

static void apply_lists(struct gpu_grant *grant)
{
    const char *rocr = env_get(grant->client->env, "ROCR_VISIBLE_DEVICES");
    const char *hip = hip_list(grant->client);

    if (rocr)
        gpu_grant_select(grant, rocr, REPEAT_ENDS_LIST);
    if (hip && !*hip && grant->nvisible > 0)
        grant->doubt = "versions of HIP differ on an empty list";
    else if (hip)
        gpu_grant_select(grant, hip, REPEAT_IS_SKIPPED);
}

static int find_id(const struct gpus *gpus, const char *id)
{
    for (int i = 0; i < gpus->count; i++)
        if (gpus->items[i].kfd_id && strcmp(gpus->items[i].kfd_id, id) == 0)
            return i;
    return -1;
}

/* The runtime opens every GPU, but makes compute queues only where it works.
 * The driver files them under the host's PIDs, which a container cannot
 * know. */
static void find_used(struct gpu_grant *grant)
{
    struct arena *arena = grant->client->arena;
    const char *queues =
        sysfs_format(arena, KFD "/proc/%d/queues", grant->client->pid);

    if (strcmp(sysfs_link(arena, "/proc/self/ns/pid"), HOST_PID_NAMESPACE) != 0)
        return;
    for (char **queue = sysfs_list(arena, queues, "*"); *queue; queue++) {
        const char *type = sysfs_text(arena, "%s/%s/type", queues, *queue);
        int gpu = find_id(grant->gpus,
                          sysfs_text(arena, "%s/%s/gpuid", queues, *queue));

        if (strcmp(type, COMPUTE_QUEUE) != 0)
            continue;
        /* Half of the answer would mislead. */
        if (gpu < 0) {
            hwloc_bitmap_zero(grant->used);
            return;
        }
        bitmap_set(grant->used, gpu);
    }
}

static void observe(struct gpu_grant *grant, struct arena *lasting)
{
    const struct client *client = grant->client;

    (void)lasting;
    if (client->has_our_rights && !client_may_open(client, "/dev/kfd")) {
        gpu_grant_keep(grant, grant->usable);
    } else if (grant->gpus->doubt) {
        grant->doubt = grant->gpus->doubt;
    } else {
        gpu_grant_check_access(grant);
        apply_lists(grant);
        if (client_holds(client, "/dev/kfd"))
            find_used(grant);
    }
}

const struct gpu_vendor gpu_amd = {"amd", "rsmi", 0x1002, find, observe};
