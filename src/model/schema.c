#include "config.h"

#include "model/schema.h"

#include "model/job.h"
#include "model/limits.h"

#include <limits.h>
#include <string.h>

_Static_assert(sizeof(enum role) == sizeof(int), "enums are read as ints");

/* OWNER is the struct whose table is being written. */
#define FIELD(name, kind, member)                                              \
    .key = (name), .type = FIELD_##kind, .offset = offsetof(OWNER, member)
#define LIST(name, member, schema)                                             \
    FIELD(name, LIST, member), .count_offset = offsetof(OWNER, n##member),     \
                               .item = &(schema)
#define LEVEL(name, level)                                                     \
    FIELD(name, MASKS, levels[level].objects),                                 \
        .count_offset = offsetof(OWNER, levels[level].count)
#define REQUIRED .flags = FIELD_REQUIRED
#define SCHEMA(table)                                                          \
    {                                                                          \
        sizeof(OWNER), table, COUNT_OF(table)                                  \
    }

#define OWNER struct variable
static const struct field variable_fields[] = {
    {FIELD("name", TEXT, name), REQUIRED},
    {FIELD("value", TEXT, value), REQUIRED},
};
static const struct schema variable_schema = SCHEMA(variable_fields);
#undef OWNER

#define OWNER struct job_info
static const struct field info_fields[] = {
    {FIELD("source", ENUM, source), .names = source_names, REQUIRED},
    {FIELD("id", TEXT, id)},
    {FIELD("size", INT, size), .max = MAX_RANKS},
    {FIELD("launched", INT, launched), .max = INT_MAX},
    {FIELD("granted_nodes", INT, granted_nodes), .max = INT_MAX},
    {FIELD("caveat", TEXT, caveat)},
    {LIST("settings", settings, variable_schema)},
};
const struct schema info_schema = SCHEMA(info_fields);
#undef OWNER

#define OWNER struct sched_stats
static const struct field stats_fields[] = {
    {FIELD("wall_ns", LONG, wall_ns), REQUIRED},
    {FIELD("run_ns", LONG, run_ns)},
    {FIELD("wait_ns", LONG, wait_ns)},
    {FIELD("migrations", LONG, migrations)},
    {FIELD("voluntary_switches", LONG, voluntary_switches)},
    {FIELD("forced_switches", LONG, forced_switches)},
};
const struct schema stats_schema = SCHEMA(stats_fields);
#undef OWNER

#define OWNER struct thread
static const struct field thread_fields[] = {
    {FIELD("id", INT, id), .max = MAX_THREADS, REQUIRED},
    {FIELD("tid", INT, tid), .max = INT_MAX, REQUIRED},
    {FIELD("name", TEXT, name), REQUIRED},
    {FIELD("role", ENUM, role), .names = role_names, REQUIRED},
    {FIELD("cpu", INT, cpu), .max = MAX_CPU, REQUIRED},
    {FIELD("cpus", MASK, cpus)},
    {FIELD("stats", OBJECT, stats), .item = &stats_schema},
};
static const struct schema thread_schema = SCHEMA(thread_fields);
#undef OWNER

#define OWNER struct quota
static const struct field quota_fields[] = {
    {FIELD("cgroup", LONG, cgroup), REQUIRED},
    {FIELD("name", TEXT, name), REQUIRED},
    {FIELD("millicpus", INT, millicpus), .max = INT_MAX, REQUIRED},
};
static const struct schema quota_schema = SCHEMA(quota_fields);
#undef OWNER

#define OWNER struct setup
static const struct field setup_fields[] = {
    {FIELD("launcher", ENUM, launcher), .names = launcher_names},
    {FIELD("program", INT, program), .max = INT_MAX},
    {FIELD("launch_cpus", MASK, launch)},
    {FIELD("cpus_after_init", MASK, after_init)},
    {FIELD("cpuset", MASK, cpuset)},
    {FIELD("granted_cpus", INT, granted_cpus), .max = INT_MAX},
    {FIELD("promised_cpus", MASK, promised)},
    {FIELD("promised_count", INT, promised_count), .max = INT_MAX},
    {FIELD("memory_policy", ENUM, memory_policy), .names = memory_policy_names},
    {FIELD("memory_nodes", MASK, memory_nodes)},
    {FIELD("memory_allowed", MASK, memory_allowed)},
    {LIST("quotas", quotas, quota_schema)},
    {FIELD("default_team", INT, default_team), .max = MAX_THREADS},
    {FIELD("asked_threads", INT, asked_threads), .max = MAX_THREADS},
    {FIELD("usable_gpus", MASK, usable_gpus)},
    {FIELD("gpus", MASK, gpus)},
    {FIELD("used_gpus", MASK, used_gpus)},
    {FIELD("gpu_doubt", TEXT, gpu_doubt)},
    {FIELD("nics", MASK, nics)},
    {FIELD("openmp_runtimes", TEXT, runtimes)},
    {FIELD("unknown", TEXT, unknown)},
    {LIST("environment", variables, variable_schema)},
};
const struct schema setup_schema = SCHEMA(setup_fields);
#undef OWNER

#define OWNER struct rank
static const struct field rank_fields[] = {
    {FIELD("rank", INT, id), .max = MAX_RANKS - 1, REQUIRED},
    {FIELD("host", TEXT, host), REQUIRED},
    {FIELD("node", LONG, node), REQUIRED},
    {FIELD("pid", INT, pid), .max = INT_MAX, REQUIRED},
    {FIELD("cpu", INT, cpu), .max = MAX_CPU, REQUIRED},
    {FIELD("cpus", MASK, cpus)},
    {LIST("threads", threads, thread_schema), REQUIRED},
    {FIELD("setup", OBJECT, setup), .item = &setup_schema,
     .flags = FIELD_REQUIRED | FIELD_SHARED},
};
const struct schema rank_schema = SCHEMA(rank_fields);
#undef OWNER

#define OWNER struct foreign_thread
static const struct field foreign_fields[] = {
    {FIELD("pid", INT, pid), .max = INT_MAX, REQUIRED},
    {FIELD("name", TEXT, name), REQUIRED},
    {FIELD("cpus", MASK, cpus), REQUIRED},
};
static const struct schema foreign_schema = SCHEMA(foreign_fields);
#undef OWNER

#define OWNER struct node
static const struct field node_fields[] = {
    {FIELD("id", LONG, key), REQUIRED},
    {FIELD("host", TEXT, host)},
    {FIELD("topology", LONG, topology), REQUIRED},
    {FIELD("allocation", MASK, allocation)},
    {FIELD("isolated_cpus", MASK, isolated)},
    {LIST("foreign_threads", foreign, foreign_schema)},
    {FIELD("outside_millicpus", INT, outside_millicpus), .max = INT_MAX},
    {FIELD("unknown", TEXT, unknown)},
};
const struct schema node_schema = SCHEMA(node_fields);
#undef OWNER

#define OWNER struct numa_node
static const struct field numa_fields[] = {
    {FIELD("id", INT, os_index), .max = MAX_CPU, REQUIRED},
    {FIELD("cpus", MASK, cpus), REQUIRED},
};
static const struct schema numa_schema = SCHEMA(numa_fields);
#undef OWNER

#define OWNER struct device
static const struct field device_fields[] = {
    {FIELD("name", TEXT, name), REQUIRED},
    {FIELD("kind", TEXT, kind), REQUIRED},
    {FIELD("address", TEXT, address)},
    {FIELD("index", INT, index), .max = MAX_CPU},
    {FIELD("cpus", MASK, cpus), REQUIRED},
};
static const struct schema device_schema = SCHEMA(device_fields);
#undef OWNER

#define OWNER struct topo
static const struct field topo_fields[] = {
    {FIELD("id", LONG, key), REQUIRED},
    {FIELD("cpus", MASK, cpus), REQUIRED},
    {LEVEL("packages", LEVEL_PACKAGE)},
    {LIST("numa_nodes", numa_nodes, numa_schema)},
    {LEVEL("l3", LEVEL_L3)},
    {LEVEL("l2", LEVEL_L2)},
    {LEVEL("cores", LEVEL_CORE), REQUIRED},
    {FIELD("efficiency_cpus", MASK, efficiency_cpus)},
    {LIST("gpus", gpus, device_schema)},
    {LIST("nics", nics, device_schema)},
};
const struct schema topo_schema = SCHEMA(topo_fields);
#undef OWNER
