#include "config.h"

#include "judge/rules.h"

#include "judge/checks.h"
#include "util/text.h"

#define PLACEMENT (NEEDS_FINAL_MASKS | NEEDS_ALL_RANKS)

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {"none", "note", "warning", "error"};

    return names[severity];
}

/* Findings are listed in this order. A node rule may rely on what earlier ones
 * left in the trial. */
const struct rule rules[] = {
    {"oversubscribed", SEVERITY_ERROR, .check_node = check_oversubscribed,
     .fires = "some set of workers outnumbers the CPUs in the union of their "
              "masks. It is a warning if the count is only PBS's default, "
              "OMP_NUM_THREADS equal to NCPUS.",
     .harm = "The workers take turns on the CPUs, and every barrier waits for "
             "the slowest. Workers that spin while they wait can lose far more "
             "than their share.",
     .cure = "Give each rank as many CPUs as it has threads, or start fewer "
             "threads. Open MPI needs PE=N in --map-by, and srun needs -c N."},
    {"quota", SEVERITY_ERROR, .check_node = check_quota,
     .fires =
         "the workers under a cgroup, or one of its ancestors, outnumber its "
         "CPU quota, rounded up. It is a warning if only a fraction is short.",
     .harm = "The masks look right, but the kernel stops all of the cgroup's "
             "threads for the rest of each period once the quota is spent.",
     .cure = "Raise the limit (docker --cpus, a Kubernetes CPU limit, "
             "systemd's CPUQuota), or start no more workers than it pays for."},
    {"singleton", SEVERITY_ERROR, .check_job = check_singleton,
     .fires =
         "MPI's size is 1 while the innermost launcher started more processes.",
     .harm =
         "Each process believes that it is the whole job. They all do the same "
         "work and write the same files, and the launcher reports success.",
     .cure =
         "Use the launcher of the MPI that the program was built with. Under "
         "srun, choose the matching --mpi: pmi2 for MPICH, pmix for Open MPI."},
    {"expectation", SEVERITY_ERROR, .check_job = check_expectations,
     .fires = "an expectation from --expect or a policy file does not hold. It "
              "is a warning if written as warn:KEY=VALUE.",
     .harm = "The job is not bound the way that you said it should be.",
     .cure = "Change the launch line, or the policy. --format policy prints "
             "one that the present layout meets."},
    {"incomplete", SEVERITY_ERROR, .check_job = check_incomplete,
     .fires = "some ranks of `run` or --no-mpi never reported.",
     .harm =
         "The missing ranks were not checked, so a pass would prove nothing.",
     .cure = "Give --dir a directory that every node can write, and start "
             "every rank through bindcheck."},
    {"unbound", SEVERITY_WARNING, NEEDS_FINAL_MASKS,
     .check_node = check_unbound,
     .fires = "a rank shares its node and holds the whole allocation, isolated "
              "CPUs aside, of several NUMA domains or packages. It is a note "
              "if there is only one, or if a quota stands in for a cpuset.",
     .harm = "The kernel moves ranks away from their memory and caches, so "
             "runs are slower and their times vary.",
     .cure = "Ask the launcher to bind. If the application pins its own "
             "threads, pass --app-binds."},
    {"smt-sharing", SEVERITY_WARNING, PLACEMENT,
     .check_node = check_smt_sharing,
     .fires = "workers fit their CPUs but must share cores, while a core of "
              "the allocation is in no worker's mask.",
     .harm = "Two hardware threads of one core share its arithmetic units and "
             "caches, so each runs at little over half speed.",
     .cure = "Bind to cores. Slurm counts hardware threads as CPUs, and which "
             "CPU numbers are siblings differs between machines."},
    {"split-numa", SEVERITY_WARNING, NEEDS_FINAL_MASKS,
     .check_node = check_split_numa,
     .fires = "a rank shares its node and touches more NUMA domains or "
              "packages than its cores need, without holding them whole. It is "
              "a note if ranks of these sizes cannot be placed better.",
     .harm = "Some of the rank's threads always work on remote memory, and the "
             "rest wait for them.",
     .cure = "Map ranks by domain, or choose a thread count that divides the "
             "cores of a domain."},
    {"imbalance", SEVERITY_WARNING, PLACEMENT, .check_node = check_imbalance,
     .fires = "a NUMA domain or package holds more than its share of ranks, "
              "rounded up, while another has under half of its own and a core "
              "to spare. If ranks are given GPUs, only those with a GPU count.",
     .harm = "The ranks compete for one domain's memory bandwidth and cache "
             "while another's go unused.",
     .cure = "Spread the ranks over packages and domains instead of packing "
             "them from the first core."},
    {"uneven-ranks", SEVERITY_WARNING, .check_job = check_uneven_ranks,
     .fires = "nodes running one program differ by more than one rank, a "
              "lighter last node aside.",
     .harm = "The job runs at the pace of its fullest node.",
     .cure = "Tell the launcher how many ranks go on each node."},
    {"nodes-differ", SEVERITY_WARNING, .check_job = check_nodes_differ,
     .fires = "nodes running one program differ in packages, NUMA domains, "
              "cores or SMT.",
     .harm = "One launch line gives different bindings on them. Often a node "
             "has another BIOS setting, or CPUs offline.",
     .cure = "Constrain the job to one kind of node, or report the odd node to "
             "the site."},
    {"mixed-cores", SEVERITY_WARNING, NEEDS_FINAL_MASKS,
     .check_node = check_mixed_cores,
     .fires = "bound workers of one program are on both performance and "
              "efficiency cores: cores of another type, or over 15% apart in "
              "capacity or base clock.",
     .harm =
         "With equal shares of work, the fast cores wait for the slow ones.",
     .cure = "Keep the program to one kind of core."},
    {"isolated-cpus", SEVERITY_WARNING, NEEDS_FINAL_MASKS,
     .check_node = check_isolated_cpus,
     .fires = "several workers float in a mask that includes CPUs named by "
              "isolcpus.",
     .harm = "The kernel does not balance load over isolated CPUs, so the "
             "workers can stay piled on one while the others idle.",
     .cure = "Pin each worker to a CPU of its own, or leave the isolated CPUs "
             "out of the mask."},
    {"remote-memory", SEVERITY_WARNING, NEEDS_FINAL_MASKS,
     .check_node = check_remote_memory,
     .fires =
         "a rank's memory policy leaves out every NUMA node local to it, "
         "though it has one. It is a note if its cgroup allows no local one.",
     .harm = "Every access crosses the interconnect, with less bandwidth and "
             "more latency.",
     .cure = "Drop the memory binding, or make it follow the CPUs: numactl "
             "--localalloc, or srun --mem-bind=local."},
    {"remote-gpu", SEVERITY_WARNING, NEEDS_FINAL_MASKS,
     .check_node = check_remote_gpu,
     .fires = "none of the GPUs that a rank sees, or in `run` and `ps` uses, "
              "is among the closest to its CPUs. It is a note if the closer "
              "ones are not the job's.",
     .harm = "Transfers and kernel launches cross the interconnect. GPU "
             "numbers often do not follow CPU numbers.",
     .cure = "Give each rank the GPU beside its CPUs, or the CPUs beside its "
             "GPU. `bindcheck plan --gpus-per-rank` does both."},
    {"gpu-sharing", SEVERITY_WARNING, NEEDS_ALL_RANKS,
     .check_node = check_gpu_sharing,
     .fires =
         "ranks are limited to, or in `run` and `ps` really use, one and the "
         "same GPU while a usable one, local to the allocation, has no rank.",
     .harm = "The ranks take turns on one GPU and share its memory while "
             "another idles.",
     .cure = "Choose the GPU by local rank, in the application or through the "
             "vendor's variable."},
    {"remote-nic", SEVERITY_WARNING, NEEDS_FINAL_MASKS,
     .check_node = check_remote_nic,
     .fires = "a rank is limited to fabric NICs of which none is among the "
              "closest to it.",
     .harm = "Its messages cross the interconnect, and crowd onto a NIC that "
             "other ranks use.",
     .cure = "Unset the limit so that the library chooses, or set it for each "
             "rank."},
    {"request-mismatch", SEVERITY_WARNING, .check_node = check_request_mismatch,
     .fires = "the launcher's variables promise other CPUs, or more, than the "
              "rank has; or the rank is bound outside --allowed.",
     .harm = "What you asked for was dropped or overridden, and a program that "
             "sizes its threads from those variables will oversubscribe.",
     .cure = "Repeat the request on the launch line (some versions of srun do "
             "not inherit -c), and look for a wrapper that binds again."},
    {"rebound", SEVERITY_WARNING, .check_node = check_rebound,
     .fires =
         "after launch, a worker left the launch mask, or the rank's workers "
         "were squeezed onto fewer CPUs than they number and were given.",
     .harm = "The launcher's plan no longer holds: the rank runs on other "
             "ranks' CPUs, or on too few of its own.",
     .cure = "Let only one layer bind: the launcher, the OpenMP runtime or the "
             "application. If it is the application, pass --app-binds."},
    {"foreign-load", SEVERITY_WARNING, .check_node = check_foreign_load,
     .fires = "threads of other programs keep running, and with them the "
              "workers no longer fit.",
     .harm = "A worker that shares its CPU runs at half speed, and the whole "
             "job waits for it.",
     .cure = "End leftover processes, ask for the node exclusively, or bind to "
             "other CPUs."},
    {"contention", SEVERITY_WARNING, .check_job = check_contention,
     .fires =
         "a worker was measured to wait for a CPU over a quarter of the time.",
     .harm = "That time is lost, whatever the masks say.",
     .cure =
         "Look at the other findings, and at the load from outside the job."},
    {"duplicate-runtime", SEVERITY_WARNING,
     .check_node = check_duplicate_runtime,
     .fires = "a process maps two OpenMP runtimes.",
     .harm = "Each starts and binds a team of its own, and the first to bind "
             "can leave the second a single CPU.",
     .cure = "Build the program and its libraries for one runtime; for MKL, "
             "set MKL_THREADING_LAYER."},
    {"split-cache", SEVERITY_NOTE, NEEDS_FINAL_MASKS,
     .check_node = check_split_cache,
     .fires =
         "a rank touches more L3 caches than its cores need, and need not.",
     .harm = "Data that its threads share passes between caches.",
     .cure = "Map ranks by L3 cache."},
    {"uneven-cpus", SEVERITY_NOTE, NEEDS_FINAL_MASKS,
     .check_node = check_uneven_cpus,
     .fires = "ranks of one program on a node have different numbers of CPUs.",
     .harm = "With equal shares of work, the smallest rank sets the pace.",
     .cure = "Give the ranks equal masks, unless their work differs."},
    {"idle-cores", SEVERITY_NOTE, PLACEMENT, .check_node = check_idle_cores,
     .fires = "cores of the allocation are in no worker's mask.",
     .harm = "They are paid for and unused. That is often deliberate, for "
             "memory bandwidth or for the system.",
     .cure = "Start more ranks or threads, or ask for fewer cores."},
    {"idle-nodes", SEVERITY_NOTE, NEEDS_ALL_RANKS,
     .check_job = check_idle_nodes,
     .fires = "the scheduler granted nodes that run no rank.",
     .harm = "They are paid for and unused, unless another step runs there.",
     .cure = "Check that the launcher knows the job's nodes, and how many "
             "ranks go on each."},
    {"hostnames", SEVERITY_NOTE, .check_job = check_hostnames,
     .fires = "one kernel has several host names, or one name several kernels.",
     .harm = "Launchers go by names, so containers on one machine get the same "
             "CPUs.",
     .cure = "Give containers on one machine separate cpusets, and machines "
             "separate names."},
    {"default-team", SEVERITY_NOTE, NEEDS_FINAL_MASKS,
     .check_node = check_default_team,
     .fires = "OMP_NUM_THREADS is unset, and the teams that OpenMP starts by "
              "default would oversubscribe the CPUs.",
     .harm = "A program that uses OpenMP, or a threaded BLAS, would start a "
             "thread for every CPU of a mask that ranks share. Pure MPI "
             "programs are not affected.",
     .cure = "Set OMP_NUM_THREADS. --threads auto judges the default teams."},
    {"untested", SEVERITY_NOTE, .check_job = check_untested,
     .fires =
         "an expectation holds, but could not have failed on this machine.",
     .harm = "A pass on a small CI machine says nothing about a larger node.",
     .cure = "Run the check on the real nodes, or use `preview` with their "
             "topology."},
};

const int rule_count = COUNT_OF(rules);

_Static_assert(COUNT_OF(rules) <= 64, "a policy keeps a bit for each rule");

const struct rule *rule_find(const char *id, struct errmsg *err)
{
    for (int i = 0; i < rule_count; i++)
        if (text_same_word(id, rules[i].id))
            return &rules[i];
    errmsg_set(err, "unknown rule '%s' (`bindcheck explain` lists them)", id);
    return NULL;
}
