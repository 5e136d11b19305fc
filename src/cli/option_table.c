/* The commands and their options. */
#include "config.h"

#include "cli/options.h"

#include <stddef.h>

const struct command_facts commands[COMMAND_COUNT] = {
    {"", "", "check what a launch line does: mpiexec -n 8 bindcheck"},
    {"run", "-- PROGRAM [ARGUMENT]...",
     "watch an application: mpiexec -n 8 bindcheck run -- ./app"},
    {"ps", "[PID]...", "judge processes that are running on this node"},
    {"preview", "", "judge masks against any topology, with no cluster"},
    {"plan", "", "print a launch line that binds well"},
    {"report", "FILE|DIR...",
     "judge or draw saved reports, or a killed job's records"},
    {"explain", "[RULE]", "say what a finding means and how to cure it"},
};

const char *const plan_launcher_names[] = {"masks", "slurm", "openmpi",
                                           "hydra", "pals",  NULL};
static const char *const color_names[] = {"auto", "always", "never", NULL};

enum {
    PROBE = 1 << COMMAND_PROBE,
    RUN = 1 << COMMAND_RUN,
    PS = 1 << COMMAND_PS,
    PREVIEW = 1 << COMMAND_PREVIEW,
    PLAN = 1 << COMMAND_PLAN,
    JUDGES = PROBE | RUN | PS | PREVIEW | 1 << COMMAND_REPORT,
    ANY = (1 << COMMAND_COUNT) - 1,
};

#define AS(type, member) OPTION_##type, offsetof(struct options, member)

const struct option_facts option_table[] = {
    {"threads", "N|auto", PROBE, AS(TEXT, threads),
     .help =
         "start a team of N in each rank, or OpenMP's default team; otherwise "
         "the OpenMP variables decide, and with none set it is 1"},
    {"no-mpi", NULL, PROBE, AS(FLAG, no_mpi),
     .help = "merge the ranks through a directory, for jobs that have no MPI; "
             "automatic under torchrun"},
    {"measure", "SECONDS", PROBE, AS(SECONDS, measure_ns),
     .help = "spin the workers that long, and report scheduler statistics"},
    {"after", "SECONDS", RUN, AS(SECONDS, after_ns),
     .help = "give the verdict that long after the start; with --fail-on, end "
             "a job that fails"},
    {"ompt", NULL, RUN, AS(FLAG, ompt),
     .help = "load an OMPT tool that names the OpenMP workers"},
    {"dir", "DIR", PROBE | RUN, AS(TEXT, dir),
     .help = "where nodes leave their records when there is no MPI to carry "
             "them (default: the working directory)"},
    {"timeout", "SECONDS", PROBE | RUN, AS(SECONDS, timeout_ns),
     .help = "how long to wait for other ranks (default: 60 through MPI, 10 "
             "with --no-mpi, 5 after an application; more in large jobs)"},
    {"name", "NAME", PS, AS(WORDS, names),
     .help = "the processes of this program (default: your own that carry a "
             "launcher's rank); repeatable"},
    {"measure", "SECONDS", PS, AS(SECONDS, measure_ns),
     .help = "how long to watch (default: 1)"},
    {"topology", "T", PREVIEW | PLAN, AS(TEXT, topology),
     .help = "an hwloc XML file, or a description such as 'pack:2 numa:1 "
             "core:8 pu:2' (default: this host)"},
    {"cpus", "MASKS", PREVIEW, AS(TEXT, cpus),
     .help = "a node's ranks: list:0-3:4-7, map_cpu:0,4, mask_cpu:0xf,0xf0, or "
             "none with --ranks-per-node"},
    {"ranks-per-node", "N", PREVIEW | PLAN, AS(COUNT, ranks_per_node),
     .help = "how many ranks each node runs"},
    {"threads", "N[:N]...", PREVIEW | PLAN, AS(TEXT, threads),
     .help = "the workers of every rank, or of each (default: 1)"},
    {"gpus", "LIST[:LIST]...", PREVIEW, AS(TEXT, gpus),
     .help = "the GPUs, by runtime index, that every rank sees, or each"},
    {"mems", "LIST[:LIST]...", PREVIEW, AS(TEXT, mems),
     .help = "the NUMA nodes that the memory of every rank is bound to, or of "
             "each"},
    {"gpus-per-rank", "N", PLAN, AS(COUNT, gpus_per_rank),
     .help = "give each rank N GPUs beside its CPUs"},
    {"nodes", "N", PREVIEW | PLAN, AS(COUNT, nodes),
     .help = "how many such nodes the job has (default: 1)"},
    {"launcher", "NAME", PLAN, AS(CHOICE, launcher),
     .help =
         "whose line to print; the default, masks, gives options for preview",
     .choices = plan_launcher_names},
    {"format", "F", JUDGES, AS(CHOICE, format),
     .help = "what to print (default: table)", .choices = format_names},
    {"output", "FILE", JUDGES, AS(WORDS, outputs),
     .help =
         "also write FILE, in the format of its extension: .json, .csv, .xml, "
         ".html, .policy or .txt; %j is the job and step; repeatable"},
    {"expect", "KEY=VALUE", JUDGES, AS(WORDS, expectations),
     .help = "state the intended binding, as in bind=core; repeatable"},
    {"policy", "FILE", JUDGES, AS(WORDS, policy_files),
     .help = "read expectations from FILE (default: $BINDCHECK_POLICY); "
             "repeatable"},
    {"fail-on", "LEVEL", JUDGES, AS(TEXT, fail_on),
     .help =
         "which findings give exit status 1 (default: error; for run, never)",
     .choices = fail_on_names},
    {"ignore", "RULE[,RULE]", JUDGES, AS(WORDS, ignored),
     .help = "drop the findings of these rules; repeatable"},
    {"allowed", "LIST", JUDGES | PLAN, AS(TEXT, allowed),
     .help = "the CPUs that this job may use, where no cpuset says so"},
    {"app-binds", NULL, JUDGES, AS(FLAG, app_binds),
     .help = "the application pins its own threads: judge their number against "
             "the allocation, not the launch mask"},
    {"all", NULL, JUDGES, AS(FLAG, all),
     .help = "show every rank, thread and finding, unfolded"},
    {"quiet", NULL, JUDGES, AS(FLAG, quiet),
     .help = "show only the findings and the verdict"},
    {"color", "WHEN", JUDGES, AS(CHOICE, color),
     .help = "use colour; auto, the default, is off under a launcher and with "
             "NO_COLOR",
     .choices = color_names},
    {"help", NULL, ANY, AS(FLAG, help), .help = "show this help"},
    {"version", NULL, ANY, AS(FLAG, version), .help = "show the version"},
};

const int option_count = COUNT_OF(option_table);

bool option_is_for(const struct option_facts *option, enum command command)
{
    return option->commands >> command & 1;
}
