"""A hostile machine: hidden files, a full disk, and other users."""

import os
from pathlib import Path

import pytest
from harness import (
    BINDCHECK,
    CPUS,
    SANITIZED,
    finish,
    needs_mpi,
    needs_root,
    own_faults,
    parse_report,
    pinned,
    read_report,
    report_of,
    run,
    start,
    wait_until,
)

NOBODY = 65534
needs_no_sanitizer = pytest.mark.skipif(SANITIZED, reason="the sanitizer needs /proc")


def with_empty(*directories, size="1m"):
    mounts = "".join(f"mount -t tmpfs -o size={size} none {path} && " for path in directories)
    return ["unshare", "--mount", "sh", "-c", mounts + 'exec "$@"', "sh"]


@needs_root
@pytest.mark.parametrize(
    "hidden, unknown",
    [
        (["/sys"], "topology"),
        pytest.param(["/proc"], "helper threads", marks=needs_no_sanitizer),
        pytest.param(["/sys", "/proc"], "cgroup limits", marks=needs_no_sanitizer),
    ],
)
def test_without_sys_or_proc_it_says_what_is_unknown(hidden, unknown):
    done = run(
        *with_empty(*hidden),
        "taskset",
        "-c",
        CPUS[0],
        BINDCHECK,
        "--threads",
        2,
        "--output",
        "r.json",
    )
    assert done.returncode == 1 and unknown in done.stdout
    assert own_faults(read_report("r.json")) == {"oversubscribed"}


@needs_root
@needs_no_sanitizer
def test_without_proc_the_application_still_runs():
    done = run(*with_empty("/proc"), BINDCHECK, "run", "--", "sh", "-c", "sleep 1; echo ok; exit 3")
    assert (done.returncode, done.stdout) == (3, "ok\n") and "unknown" in done.stderr
    assert run(*with_empty("/proc"), BINDCHECK, "ps", 1).returncode == 2


@needs_root
@needs_mpi
def test_a_rank_that_cannot_read_its_cgroup_still_takes_part():
    command = pinned([CPUS[0]] * 2, "sh", "-c", 'exec "$@"', "sh", BINDCHECK, "--format", "json")
    report = parse_report(run(*with_empty("/sys/fs/cgroup"), *command).stdout)
    assert len(report["ranks"]) == 2 and own_faults(report) == {"oversubscribed"}


@needs_root
def test_a_full_disk_keeps_the_old_report():
    Path("disk").mkdir()
    script = (
        "echo old >disk/r.json; cat /dev/zero >disk/rest 2>/dev/null; "
        '"$0" --quiet --output disk/r.json >/dev/null; echo $?; ls disk; cat disk/r.json'
    )
    done = run(*with_empty("disk"), "sh", "-c", script, BINDCHECK)
    assert done.stdout.split() == ["2", "r.json", "rest", "old"] and "No space left" in done.stderr


@needs_root
@pytest.mark.parametrize(
    "full, verdict",
    [
        ("records", "PASS"),
        ("records /dev/shm", "PASS"),
        ("records /dev/shm $TMPDIR /tmp", "no place"),
    ],
)
def test_full_disks_do_not_harm_the_application(full, verdict):
    if "/tmp" in full and BINDCHECK.startswith("/tmp/"):
        pytest.skip("the program is in /tmp")
    Path("records").mkdir()
    script = (
        f"for d in {full}; do mount -t tmpfs -o size=4k none $d; cat /dev/zero >$d/x 2>&-; done; "
        'exec "$0" run --dir records -- echo ok'
    )
    done = run("unshare", "--mount", "sh", "-c", script, BINDCHECK)
    assert (done.returncode, done.stdout) == (0, "ok\n") and verdict in done.stderr


def plant_link(path):
    path.symlink_to(Path("victim").resolve())


def plant_directory(path):
    path.mkdir()
    os.chown(path, NOBODY, NOBODY)
    (path / "node-0.rec").symlink_to(Path("victim/file").resolve())


@pytest.mark.parametrize(
    "plant", [plant_link, Path.touch, pytest.param(plant_directory, marks=needs_root)]
)
def test_what_another_user_plants_is_neither_followed_nor_removed(plant):
    env = {"PALS_RANKID": 0, "PMI_SIZE": 2, "PALS_APID": os.getpid()}
    command = [BINDCHECK, "run", "--dir", ".", "--timeout", 10, "--", "sh", "-c"]
    waiting = "until [ -e go ]; do sleep 0.1; done"

    def launch():
        return [start(*command, waiting, env=env | {"PALS_RANKID": rank}) for rank in (0, 1)]

    ranks = launch()
    [records] = wait_until(lambda: list(Path().glob("bindcheck-*")))
    Path("go").touch()
    assert [finish(rank).returncode for rank in ranks] == [0, 0]

    Path("victim").mkdir()
    Path("victim/file").write_text("precious")
    plant(records)
    first, second = map(finish, launch())
    assert (first.returncode, second.returncode) == (0, 0)
    assert "will not use" in first.stderr and "2 ranks on 1 node" in first.stderr
    assert os.listdir("victim") == ["file"] and Path("victim/file").read_text() == "precious"
    assert os.path.lexists(records)


def test_damaged_records_are_refused():
    Path("records").mkdir()
    Path("records/node-1.rec").write_bytes(b"bindcheck records 1\n\xff\xff")
    done = run(BINDCHECK, "report", "records")
    assert done.returncode == 2 and "node-1.rec" in done.stderr


def test_a_closed_stdout_is_status_2():
    assert run("sh", "-c", '"$0" >&-', BINDCHECK).returncode == 2
    assert report_of("sh", "-c", '"$0" "$@" <&- 2>&-', BINDCHECK)["ranks"]
