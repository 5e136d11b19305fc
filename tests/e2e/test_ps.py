"""`ps`: processes that are running already."""

import os
from pathlib import Path

import pytest
from harness import (
    BINDCHECK,
    CPUS,
    bindcheck,
    finding,
    finish,
    needs_mpi,
    needs_root,
    own_faults,
    pinned,
    report_of,
    run,
    start,
    wait_until,
    workers,
)


@pytest.fixture
def running(load, tmp_path):
    """Starts the load, under a name that nothing else on the machine has."""
    program, started = tmp_path / f"app{os.getpid()}", []
    program.symlink_to(load)

    def begin(mode, threads):
        started.append(start("taskset", "-c", CPUS[0], program, mode, threads, 100))
        wait_until(
            lambda: len(os.listdir(f"/proc/{started[-1].pid}/task")) >= threads
            and Path(f"/proc/{started[-1].pid}/comm").read_text().strip() == program.name
        )
        return started[-1].pid

    yield begin
    for process in started:
        process.kill()
        finish(process)


def test_processes_are_found_by_pid_or_by_name(running):
    pids = [running("spin", 1), running("spin", 2)]
    for chosen in [pids, ["--name", f"app{os.getpid()}"]]:
        report = report_of(BINDCHECK, "ps", *chosen)
        assert {rank["pid"]: len(workers(rank)) for rank in report["ranks"]} == dict(
            zip(pids, [1, 2])
        )
        assert "3 threads on 1 CPU" in finding(report, "oversubscribed")["message"]


def test_load_from_outside_is_kept_apart(running):
    ours, other = running("spin", 1), running("spin", 1)
    report = report_of(BINDCHECK, "ps", ours)
    assert other in [thread["pid"] for thread in report["nodes"][0]["foreign_threads"]]
    assert report["nodes"][0]["outside_millicpus"] > 0
    assert finding(report, "contention")["ranks"] == "0" and own_faults(report) == set()


def test_threads_may_vanish_while_it_looks(running):
    pid = running("churn", 4)
    assert [rank["pid"] for rank in report_of(BINDCHECK, "ps", pid)["ranks"]] == [pid]


def test_a_process_may_end_while_it_looks(load):
    brief = start(load, "spin", 1, 2)
    assert report_of(BINDCHECK, "ps", "--measure", 4, brief.pid)["ranks"][0]["pid"] == brief.pid
    finish(brief)


@needs_root
def test_what_it_may_not_read_is_said_to_be_unknown(running):
    pid = running("spin", 2)
    report = report_of(
        "setpriv",
        "--reuid=65534",
        "--inh-caps=-all",
        "--bounding-set=-all",
        "/proc/self/fd/0",
        "ps",
        pid,
        stdin=os.open(BINDCHECK, os.O_RDONLY),
        env={"ASAN_OPTIONS": "detect_leaks=0"},
    )
    assert "environment" in report["ranks"][0]["setup"]["unknown"]
    assert own_faults(report) == {"oversubscribed"}


@needs_mpi
@needs_root
def test_by_default_it_takes_the_ranks_of_a_launcher(load):
    launch = " ".join(map(str, pinned([CPUS[0]] * 2, load, "spin", 1, 100)))
    script = f'{launch} & until [ "$(pgrep -xc load)" = 2 ]; do sleep 0.1; done; "$0" ps "$@"'
    report = report_of("unshare", "--pid", "--fork", "--mount-proc", "sh", "-c", script, BINDCHECK)
    assert [rank["rank"] for rank in report["ranks"]] == [0, 1]
    assert finding(report, "oversubscribed")["ranks"] == "0-1"


@pytest.mark.parametrize(
    "chosen, cause",
    [
        (["99999999"], "no process 99999999"),
        (["app"], "--name"),
        (["--name", "no such"], "no such"),
    ],
)
def test_finding_nothing_is_no_pass(chosen, cause):
    done = bindcheck("ps", *chosen)
    assert done.returncode == 2 and cause in done.stderr


def test_it_leaves_the_process_alone(running):
    pid = running("spin", 1)
    bindcheck("ps", "--measure", 0.1, pid)
    assert run("taskset", "-cp", pid).stdout.split()[-1] == str(CPUS[0])
