"""The main job, alone and under this build's launcher."""

import os
import re
import signal
import socket
from pathlib import Path

import pytest
from harness import (
    BINDCHECK,
    CPUS,
    MPIEXEC,
    bindcheck,
    finding,
    finish,
    is_openmpi,
    mpiexec,
    needs,
    needs_mpi,
    needs_two_cpus,
    numbers,
    own_faults,
    parse_report,
    pinned,
    read_report,
    report_of,
    run,
    start,
    wait_until,
    workers,
)

CONFIG = Path(BINDCHECK).with_name("config.log")
needs_openmp = pytest.mark.skipif(
    CONFIG.exists() and "--disable-openmp" in CONFIG.read_text()[:2000],
    reason="built without OpenMP",
)

# Saves what the shell and the kernel say of a rank, which then becomes bindcheck.
WITNESS = 'grep Cpus_allowed_list /proc/$$/status >pid.$$; exec "$@"'


def assert_as_witnessed(rank):
    mask = Path(f"pid.{rank['pid']}").read_text().split()[1]
    assert rank["cpus"] == rank["setup"]["launch_cpus"] == mask
    assert rank["cpu"] in numbers(mask)
    assert rank["host"] == socket.gethostname()
    assert rank["threads"][0]["tid"] == rank["pid"]


@pytest.mark.parametrize("cpu", [CPUS[0], CPUS[-1]])
def test_with_no_launcher_it_reports_its_own_process(cpu):
    [rank] = report_of("taskset", "-c", cpu, "sh", "-c", WITNESS, "sh", BINDCHECK)["ranks"]
    assert_as_witnessed(rank)
    assert rank["cpu"] == cpu


@needs_mpi
@needs_two_cpus
def test_pids_cpus_and_masks_match_the_kernels():
    report = report_of(
        *pinned(
            [CPUS[-1], CPUS[0]],
            "sh",
            "-c",
            WITNESS,
            "sh",
            BINDCHECK,
            "--output",
            "saved.json",
            "--format",
            "json",
        )
    )
    assert [rank["cpu"] for rank in report["ranks"]] == [CPUS[-1], CPUS[0]]
    for rank in report["ranks"]:
        assert_as_witnessed(rank)
        assert rank["setup"]["cpus_after_init"] == rank["cpus"]
    assert read_report("saved.json") == report
    assert len(report["nodes"]) == len(report["topologies"]) == 1


@needs("strace")
def test_without_sched_getcpu_the_cpu_comes_from_stat_and_no_shell(compiled):
    broken = compiled("programs/no_getcpu.c", "-shared", "-fPIC")
    report = report_of(
        "strace",
        "-f",
        "-o",
        "calls",
        "-e",
        "trace=execve",
        "taskset",
        "-c",
        CPUS[-1],
        "env",
        f"LD_PRELOAD={broken}",
        BINDCHECK,
        env={"ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"},
    )
    assert report["ranks"][0]["cpu"] == CPUS[-1]
    started = re.findall(r'execve\("([^"]+)".* = 0', Path("calls").read_text())
    assert [Path(path).name for path in started][2:] == ["bindcheck", "bindcheck-probe-no-mpi"]


@needs_openmp
@needs_two_cpus
def test_the_launch_mask_is_from_before_openmp_narrows_it():
    env = {"OMP_NUM_THREADS": 2, "OMP_PLACES": "threads", "OMP_PROC_BIND": "close"}
    [rank] = report_of("taskset", "-c", f"{CPUS[0]},{CPUS[1]}", BINDCHECK, env=env)["ranks"]
    assert numbers(rank["cpus"]) == set(CPUS[:2])
    assert [(t["id"], t["name"], t["cpus"], t["cpu"]) for t in workers(rank)] == [
        (0, "bindcheck", str(CPUS[0]), CPUS[0]),
        (1, "openmp_worker", str(CPUS[1]), CPUS[1]),
    ]


@pytest.mark.parametrize(
    "options, env, team",
    [
        ([], {}, 1),
        ([], {"OMP_NUM_THREADS": 3}, 3),
        ([], {"OMP_NUM_THREADS": "3,2"}, 3),
        (["--threads", 5], {"OMP_NUM_THREADS": 3}, 5),
        (["--threads", "auto"], {}, len(CPUS)),
        (["--threads", 300], {}, 300),
        pytest.param(["--threads", 5], {"OMP_THREAD_LIMIT": 2}, 2, marks=needs_openmp),
    ],
)
def test_the_team_is_the_one_that_the_application_would_start(options, env, team):
    assert len(workers(report_of(BINDCHECK, *options, env=env)["ranks"][0])) == team


@needs_mpi
def test_ranks_on_one_cpu_fail_with_status_1():
    done = run(*pinned([CPUS[0]] * 2, BINDCHECK))
    assert done.returncode == 1
    assert f"run 2 threads on 1 CPU ({CPUS[0]}) [oversubscribed]" in done.stdout
    assert done.stdout.count("FAIL: 2 ranks on 1 node") == 1
    assert done.stdout.isascii() and "\033" not in done.stdout
    assert run(*pinned([CPUS[0]] * 2, BINDCHECK, "--fail-on", "never")).returncode == 0


@needs_mpi
def test_the_mpich_format_is_that_of_its_example():
    host, rule = socket.gethostname(), "-" * 22
    assert run(
        *pinned([CPUS[0], CPUS[-1]], BINDCHECK, "--format", "mpich")
    ).stdout.splitlines() == [
        rule,
        " PROCESS/CPU BINDING",
        rule,
        f"{host}[0]: running on CPU {CPUS[0]}",
        f"{host}[1]: running on CPU {CPUS[-1]}",
    ]


@needs_mpi
def test_programs_of_an_mpmd_launch_may_differ():
    done = run(
        *mpiexec("-n", 1, BINDCHECK, "--format", "json", ":", "-n", 2, BINDCHECK, "--threads", 3)
    )
    assert [
        (r["setup"]["program"], len(workers(r))) for r in parse_report(done.stdout)["ranks"]
    ] == [(0, 1), (1, 3), (1, 3)]


@needs_mpi
def test_records_long_enough_to_be_announced_arrive_whole():
    report = report_of(*mpiexec("-n", 3), BINDCHECK, "--threads", 600)
    assert [len({t["tid"] for t in workers(rank)}) for rank in report["ranks"]] == [600] * 3


@needs_mpi
def test_ranks_beyond_the_first_level_of_the_tree_all_arrive():
    report = report_of(*mpiexec("-n", 40), BINDCHECK, timeout=300)
    assert [rank["rank"] for rank in report["ranks"]] == list(range(40))
    assert len({rank["pid"] for rank in report["ranks"]}) == 40


@needs_mpi
@pytest.mark.parametrize(
    "first, rest, cause",
    [
        (["--no-such"], ["--no-such"], "--no-such"),
        ([], ["--no-such"], "rank 1: unknown option '--no-such'"),
        (["--no-such"], [], "--no-such"),
        ([], ["--policy", "absent"], "absent"),
        ([], ["--expect", "bind=core"], "policy differs"),
        (["previw"], ["previw"], "previw"),
        (["--output", "no/where.json"], [], "no/where.json"),
    ],
)
def test_trouble_on_any_rank_gives_one_message_and_status_2(first, rest, cause):
    done = run(*mpiexec("-n", 1, BINDCHECK, *first, ":", "-n", 3, BINDCHECK, *rest))
    assert done.returncode == 2
    assert done.stderr.count("bindcheck: ") == 1 and cause in done.stderr


@needs_mpi
@pytest.mark.parametrize("option, text", [("--help", "Usage:"), ("--version", "bindcheck 1")])
def test_one_rank_answers_for_all(option, text):
    done = run(*mpiexec("-n", 3), BINDCHECK, option)
    assert (done.returncode, done.stdout.count(text)) == (0, 1)


@needs_mpi
def test_a_team_that_cannot_start_does_not_hang_the_others():
    starved = ["sh", "-c", 'OMP_STACKSIZE=900000G OMP_NUM_THREADS=2 GOMP_CPU_AFFINITY=0,60000 "$0"']
    if "libgomp" not in run("ldd", BINDCHECK + "-probe").stdout:
        pytest.skip("only libgomp exits here")
    done = run(*mpiexec("-n", 1, BINDCHECK, ":", "-n", 1, *starved, BINDCHECK))
    assert done.returncode == 2
    assert "rank 1: the OpenMP runtime could not start its team" in done.stderr


@needs_mpi
def test_a_rank_that_never_starts_mpi_does_not_hang_the_job():
    done = run(*mpiexec("-n", 1, BINDCHECK, "--timeout", 2, ":", "-n", 1, "true"))
    assert done.returncode != 0
    assert is_openmpi() or "MPI_Init did not return in 2 s" in done.stderr


@needs_mpi
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_a_rank_lost_in_mid_gather_ends_the_job(how):
    job = start(
        *mpiexec(
            "-n",
            1,
            BINDCHECK,
            "--timeout",
            5,
            ":",
            "-n",
            1,
            "sh",
            "-c",
            'echo $$ >pid; exec "$0" --threads 2 --measure 100',
            BINDCHECK,
        )
    )
    pid = int(wait_until(lambda: Path("pid").exists() and Path("pid").read_text()))
    wait_until(
        lambda: any(
            "openmp_worker" in name.read_text() for name in Path(f"/proc/{pid}/task").glob("*/comm")
        )
    )
    os.kill(pid, how)
    done = finish(job)
    assert done.returncode != 0 and "PASS" not in done.stdout
    assert how == signal.SIGKILL or (done.returncode == 2 and "rank 1" in done.stderr)


@needs_mpi
def test_measuring_shows_workers_waiting_for_one_cpu():
    report = report_of(*pinned([CPUS[0]], BINDCHECK, "--threads", 3, "--measure", 0.5))
    assert finding(report, "contention")["ranks"] == "0"
    for worker in workers(report["ranks"][0]):
        assert worker["stats"]["wait_ns"] > worker["stats"]["run_ns"] > 0
    assert report["job"]["stats"] == report["nodes"][0]["stats"] == report["ranks"][0]["stats"]


def test_another_program_on_our_cpu_is_named(load):
    other = start("taskset", "-c", CPUS[0], load, "spin", 1, 60)
    try:
        report = report_of("taskset", "-c", CPUS[0], BINDCHECK, "--measure", 0.3)
    finally:
        other.kill()
        finish(other)
    assert other.pid in [thread["pid"] for thread in report["nodes"][0]["foreign_threads"]]
    assert finding(report, "foreign-load")["ranks"] == "0" and own_faults(report) == set()


def test_no_secret_reaches_a_report():
    env = {"API_TOKEN": "hunter2", "OMP_SECRET": "hunter2", "OMP_NUM_THREADS": 1}
    for command in [[], ["run", "--", "sh", "-c", "sleep 0.1 # hunter2"]]:
        done = bindcheck(
            *command[:1], "--output", "r.json", "--output", "r.html", *command[1:], env=env
        )
        assert "hunter2" not in done.stdout + done.stderr + Path("r.json").read_text()
        assert "hunter2" not in Path("r.html").read_text()
        assert read_report("r.json")["ranks"][0]["setup"]["environment"] == [
            {"name": "OMP_NUM_THREADS", "value": "1"}
        ]


def test_inherited_hwloc_settings_do_not_replace_this_host():
    plain = report_of(BINDCHECK)
    misled = report_of(BINDCHECK, env={"HWLOC_SYNTHETIC": "pack:7 pu:3", "HWLOC_THISSYSTEM": 1})
    assert misled["topologies"] == plain["topologies"]


def settings_of(*command, **options):
    job = report_of(*command, **options)["job"]
    return {each["name"]: each["value"] for each in job.get("settings", [])}


@needs_mpi
@pytest.mark.skipif(
    any(Path("/sys/class").glob("[ic][nx][fi]*/*")), reason="this node has a fabric"
)
def test_start_up_is_trimmed_only_where_nobody_chose():
    launch = [*mpiexec("-n", 2), BINDCHECK]
    assert settings_of(*launch)["UCX_MEM_EVENTS"] == "no"
    assert "UCX_MEM_EVENTS" not in settings_of(*launch, env={"UCX_MEM_EVENTS": "no"})
    assert settings_of(*launch, env={"BINDCHECK_NO_TRIM": 1}) == {}
    if is_openmpi():
        assert settings_of(*launch, env={"OMPI_MCA_pml": "^v"})["OMPI_MCA_pml"].startswith("^v,")
        assert "OMPI_MCA_pml" not in settings_of(*launch, env={"OMPI_MCA_pml": "ob1"})
        assert "OMPI_MCA_btl" not in settings_of(MPIEXEC, "--mca", "btl", "self,vader", *launch[1:])


@pytest.mark.parametrize(
    "options, env", [(["--threads", 100000], {}), ([], {"OMP_NUM_THREADS": 100000})]
)
def test_an_absurd_team_is_refused(options, env):
    done = bindcheck(*options, env=env)
    assert done.returncode == 2 and "thread" in done.stderr


@needs_two_cpus
def test_a_rank_bound_outside_the_allowed_cpus_is_flagged():
    report = report_of("taskset", "-c", CPUS[1], BINDCHECK, "--allowed", CPUS[0])
    assert own_faults(report) == {"request-mismatch"}
    assert own_faults(report_of(BINDCHECK, "--allowed", CPUS[0])) == set()
