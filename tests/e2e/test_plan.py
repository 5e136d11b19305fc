"""`plan`, held to `preview`. tests/cases/plan.toml holds it to real launchers."""

import random

import pytest
from harness import (
    TOPOLOGIES,
    needs_topologies,
    BINDCHECK,
    SMALL,
    alarms,
    bindcheck,
    finding,
    numbers,
    real_topologies,
    report_of,
)
from jobs import Job


def plan(*options):
    done = bindcheck("plan", *options)
    assert (done.returncode, done.stdout.count("\n")) == (0, 1), done.stderr
    return done.stdout.strip()


def passed_over_gpus(report):
    """Unused GPUs that are local to a rank that was given a remote one."""
    gpus = report["topologies"][0].get("gpus", [])
    given = [numbers(rank["setup"].get("gpus", "")) for rank in report["ranks"]]
    unused = {i for i, gpu in enumerate(gpus) if gpu["kind"] == gpus[0]["kind"]}.difference(*given)
    found = set()
    for rank, own in zip(report["ranks"], given):
        local = {i for i, gpu in enumerate(gpus) if numbers(gpu["cpus"]) & numbers(rank["cpus"])}
        if own - local:
            found |= local & unused
    return found


@pytest.mark.parametrize("topology", real_topologies())
def test_plans_for_a_real_machine_raise_no_warning(topology):
    machine = ["--topology", topology]
    report = report_of(BINDCHECK, "preview", *machine, "--cpus", "none", "--ranks-per-node", 1)
    everything = sorted(numbers(report["nodes"][0]["allocation"]))
    vendors = [gpu["kind"] for gpu in report["topologies"][0].get("gpus", [])]
    gpus = sum(vendor == vendors[0] for vendor in vendors)
    shapes = random.Random(topology.name)
    for trial in range(20):
        cpus = shapes.randint(1, len(everything)) if trial % 4 == 0 else len(everything)
        machine = ["--topology", topology, "--allowed", ",".join(map(str, everything[-cpus:]))]
        ranks = shapes.randint(1, min(cpus, 24))
        threads = shapes.choice([1, cpus // ranks, shapes.randint(1, cpus // ranks)])
        extra = (
            ["--gpus-per-rank", shapes.randint(1, max(1, gpus // ranks))]
            if gpus and ranks % 3
            else []
        )
        masks = plan(*machine, "--ranks-per-node", ranks, "--threads", threads, *extra).split()
        judged = report_of(BINDCHECK, "preview", *machine, *masks, "--expect", "exclusive=hwthread")
        slow = numbers(judged["topologies"][0].get("efficiency_cpus", ""))
        fast_cores = sum(
            bool(numbers(core) & set(everything[-cpus:]) - slow)
            for core in judged["topologies"][0]["cores"]
        )
        unavoidable = {"mixed-cores"} if ranks * threads > fast_cores else set()
        assert alarms(judged) <= unavoidable, (masks, judged["findings"])
        assert not passed_over_gpus(judged), masks


PINNED = "OMP_PLACES=cores OMP_PROC_BIND=close"


@pytest.mark.parametrize(
    "options, line",
    [
        ("2 --threads 4", "--cpus list:0-3:4-7 --threads 4"),
        ("2 --threads 8", "--cpus list:0-3,8-11:4-7,12-15 --threads 8"),
        ("4", "--cpus list:0:1:4:5 --threads 1"),
        ("2 --threads 3:1", "--cpus list:0-2:4 --threads 3:1"),
        ("2 --threads 2 --allowed 1-3,5-7", "--cpus list:1-2:5-6 --threads 2"),
        ("8 --launcher hydra", "OMP_NUM_THREADS=1 mpiexec -n 8 -bind-to core"),
        ("16 --launcher hydra", "OMP_NUM_THREADS=1 mpiexec -n 16 -bind-to hwthread"),
        (
            "2 --threads 8 --launcher hydra",
            "OMP_NUM_THREADS=8 OMP_PLACES=threads OMP_PROC_BIND=close mpiexec -n 2 -bind-to core:4",
        ),
        (
            "2 --threads 2 --launcher openmpi",
            f"OMP_NUM_THREADS=2 {PINNED} mpirun -n 2 --map-by ppr:1:socket:PE=2 --bind-to core",
        ),
        (
            "4 --threads 2 --nodes 3 --launcher slurm",
            f"OMP_NUM_THREADS=2 {PINNED} srun -n 12 --ntasks-per-node=4 -c 4 -m block:block "
            "--cpu-bind=cores",
        ),
        (
            "2 --threads 4 --launcher pals",
            f"OMP_NUM_THREADS=4 {PINNED} mpiexec -n 2 --ppn 2 --cpu-bind list:0-3:4-7",
        ),
    ],
)
def test_the_line_is_short_where_it_can_be(options, line):
    assert plan("--topology", SMALL, "--ranks-per-node", *options.split()) == line


def test_the_fix_of_a_finding_is_the_plan():
    report = report_of(
        BINDCHECK, "preview", "--topology", SMALL, "--cpus", "list:0:0:1", "--threads", 2
    )
    assert finding(report, "oversubscribed")["fix"] == plan(
        "--topology", SMALL, "--ranks-per-node", 3, "--threads", 2
    )


@needs_topologies
@pytest.mark.parametrize(
    "name, options, gpus",
    [
        ("turin-nps4-h200", "--ranks-per-node 5 --threads 16 --gpus-per-rank 1", 4),
        ("turin-nps4-h200", "--ranks-per-node 7 --threads 36 --gpus-per-rank 1", 4),
        ("tioga-epyc-mi250x", "--ranks-per-node 3 --gpus-per-rank 3", 8),
    ],
)
def test_no_gpu_is_left_over_while_others_are_shared(name, options, gpus):
    dealt = plan("--topology", TOPOLOGIES / f"{name}.xml", *options.split()).split()[-1]
    assert numbers(dealt.replace(":", ",")) == set(range(gpus))


@needs_topologies
def test_all_of_a_ranks_gpus_are_local_where_they_can_be():
    options = "--ranks-per-node 3 --threads 24 --gpus-per-rank 6".split()
    dealt = plan("--topology", TOPOLOGIES / "tuolumne-mi300a-cpx.xml", *options).split()[-1]
    assert [numbers(own) for own in dealt.split(":")] == [
        set(range(first, first + 6)) for first in (0, 6, 12)
    ]


@needs_topologies
def test_dies_without_memory_are_used_last():
    machine = ["--topology", TOPOLOGIES / "threadripper-mixed-gpus.xml"]
    masks = plan(*machine, "--ranks-per-node", 4).split()
    report = report_of(BINDCHECK, "preview", *machine, *masks)
    domains = [numbers(node["cpus"]) for node in report["topologies"][0]["numa_nodes"]]
    held = [sum(numbers(rank["cpus"]) <= cpus for rank in report["ranks"]) for cpus in domains]
    assert held == [2, 2]


@needs_topologies
def test_shared_gpus_get_equally_many_ranks():
    options = "--ranks-per-node 12 --threads 9 --gpus-per-rank 1".split()
    dealt = plan("--topology", TOPOLOGIES / "sapphirerapids-snc4-h100.xml", *options).split()[-1]
    assert sorted(dealt.split(":")) == sorted("0123" * 3)


@needs_topologies
@pytest.mark.parametrize("ranks, threads, gpus", [(2, 32, 2), (2, 17, 1), (4, 24, 1)])
def test_a_rank_larger_than_a_domain_is_still_beside_its_gpus(ranks, threads, gpus):
    machine = ["--topology", TOPOLOGIES / "turin-nps4-h200.xml"]
    masks = plan(*machine, "--ranks-per-node", ranks, "--threads", threads, "--gpus-per-rank", gpus)
    report = report_of(BINDCHECK, "preview", *machine, *masks.split())
    assert alarms(report) == set()
    for rank in report["ranks"]:
        for gpu in numbers(rank["setup"]["gpus"]):
            assert numbers(report["topologies"][0]["gpus"][gpu]["cpus"]) & numbers(rank["cpus"])


@needs_topologies
@pytest.mark.parametrize(
    "name, ranks, threads, gpus",
    [
        ("tioga-epyc-mi250x", 2, 27, 3),
        ("sapphirerapids-snc4-h100", 3, 16, 4),
        ("sapphirerapids-snc4-h100", 24, 8, 4),
    ],
)
def test_ranks_with_several_gpus_are_not_split(name, ranks, threads, gpus):
    machine = ["--topology", TOPOLOGIES / f"{name}.xml"]
    masks = plan(*machine, "--ranks-per-node", ranks, "--threads", threads, "--gpus-per-rank", gpus)
    report = report_of(BINDCHECK, "preview", *machine, *masks.split())
    assert "split-numa" not in {found["rule"] for found in report["findings"]}


@pytest.mark.parametrize(
    "options, rule, fix",
    [
        ("list:0-1:2-3", "imbalance", "--cpus list:0-1:4-5 --threads 1"),
        ("list:0-3:0-3", "imbalance", "--cpus list:0:4 --threads 1"),
        ("list:0-3:4-7 --expect within=core", "expectation", "--cpus list:0:4 --threads 1"),
    ],
)
def test_a_fix_keeps_the_cores_that_ranks_had_to_themselves(options, rule, fix):
    report = report_of(BINDCHECK, "preview", "--topology", SMALL, "--cpus", *options.split())
    assert finding(report, rule)["fix"] == fix


def test_no_masks_are_offered_where_threads_would_still_share_them():
    options = "--cpus list:0-3:4-7 --threads 4 --expect thread-exclusive=core".split()
    report = report_of(BINDCHECK, "preview", "--topology", SMALL, *options)
    assert "OMP_PROC_BIND" in finding(report, "expectation")["fix"]


def test_no_rank_is_made_of_the_scraps_of_many_domains():
    machine = ["--topology", "pack:2 numa:4 core:16 pu:1"]
    masks = plan(*machine, "--ranks-per-node", 9, "--threads", 14).split()
    report = report_of(BINDCHECK, "preview", *machine, *masks)
    assert alarms(report) == set()
    assert max(len({cpu // 16 for cpu in numbers(r["cpus"])}) for r in report["ranks"]) == 2


def fix_of(job, rule):
    return finding(report_of(BINDCHECK, "report", job.save()), rule)["fix"]


def launched(launcher, *options, **variables):
    job = Job(*options)
    job.report["job"]["source"] = "probe"
    for rank in job.ranks:
        rank["setup"]["launcher"] = launcher
        rank["setup"]["environment"] = [{"name": k, "value": v} for k, v in variables.items()]
    return job


@pytest.mark.parametrize("variable", ["GOMP_CPU_AFFINITY", "KMP_AFFINITY"])
def test_a_fix_unsets_what_would_outrank_it(variable):
    job = launched("hydra", "--cpus", "list:0:4", **{variable: "0"})
    job.pin(1, "0")
    crowded = finding(report_of(BINDCHECK, "report", job.save()), "oversubscribed")
    assert f"{variable}=0" in crowded["message"]
    assert crowded["fix"].startswith(f"unset {variable}; OMP_NUM_THREADS=1 mpiexec -n 2 ")


def test_a_fix_for_part_of_a_slurm_node_replaces_bad_pinning():
    job = launched("slurm", "--cpus", "list:0-1", "--threads", 2, OMP_PROC_BIND="primary")
    job.ranks[0]["setup"]["cpuset"] = "0-1,8-9"
    job.pin(0, "0", "0")
    assert fix_of(job, "oversubscribed") == (
        f"OMP_NUM_THREADS=2 {PINNED} srun -n 1 -c 4 --cpu-bind=cores"
    )


def test_a_fix_does_not_merge_programs():
    job = launched("hydra", "--cpus", "list:0:0")
    job.ranks[1]["setup"]["program"] = 1
    assert fix_of(job, "oversubscribed").startswith("keep each program's block, and bind as in: ")


def test_a_node_with_a_program_of_its_own_does_not_set_the_line():
    job = launched("hydra", "--cpus", "list:0:4", "--nodes", 2)
    job.bind(3, "0")
    for rank in job.ranks[2:]:
        rank["setup"]["program"] = 1
    assert fix_of(job, "oversubscribed") == (
        "give each such node's ranks --cpus list:0:4 --threads 1"
    )


def test_a_fix_that_needs_both_kinds_of_core_says_so():
    job = Job("--cpus", "list:0-3,8-11", "--threads", 6)
    job.topology["efficiency_cpus"] = "4-7,12-15"
    assert fix_of(job, "smt-sharing") == (
        "run no more workers than the 4 performance cores, on CPUs 0-3,8-11; "
        "or, with mixed cores: --cpus list:0-5 --threads 6"
    )


@pytest.mark.parametrize(
    "cpus, gpus, line",
    [
        ("1-3:5-7", "10", "--cpus list:1-3:5-7 --threads 1 --gpus 0:1"),
        ("2:3", "01", "--cpus list:0:4 --threads 1 --gpus 0:1"),
    ],
)
def test_a_gpu_fix_keeps_to_the_ranks_cores_if_they_serve(cpus, gpus, line):
    job = Job("--cpus", f"list:{cpus}")
    job.add_gpus("0-3,8-11", "4-7,12-15")
    for rank, gpu in zip(job.ranks, gpus):
        rank["setup"]["gpus"] = gpu
    assert fix_of(job, "remote-gpu").endswith(f"; for all ranks: {line}")
