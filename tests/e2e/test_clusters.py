"""A real Slurm, and several hosts, on this machine's own kernel."""

import os
import shlex
from pathlib import Path

import pytest
from harness import (
    BINDCHECK,
    CPUS,
    LAB,
    finding,
    is_openmpi,
    mpiexec,
    needs,
    needs_mpi,
    needs_root,
    own_faults,
    read_report,
    report_of,
    run,
    workers,
)

pytestmark = [needs_mpi, needs_root, needs("ip")]
needs_slurm = needs("slurmd", "slurmctld", "munged", "srun")
PIN = f"taskset -c {CPUS[0]}"


def under(lab, script):
    path = f"{Path(BINDCHECK).parent}:{os.environ['PATH']}"
    return run(LAB / lab[0], *lab[1:], "--", "bash", "-c", script, env={"PATH": path}, timeout=300)


def in_slurm(script):
    return under(
        ["slurm-up"], script.replace("srun", f"srun -O --mpi={'pmix' if is_openmpi() else 'pmi2'}")
    )


def on_hosts(count, ranks_each, script):
    """In the script, $launch starts the ranks."""
    names = [f"host{n + 1}" for n in range(count)]
    places = (
        ["-H", ",".join(f"{name}:{ranks_each}" for name in names)]
        if is_openmpi()
        else ["-hosts", ",".join(names), "-ppn", ranks_each]
    )
    launch = shlex.join(map(str, mpiexec(*places, "-n", count * ranks_each)))
    return under(["hosts", count], f"launch={shlex.quote(launch)}; {script}")


@needs_slurm
def test_srun_gives_one_report_named_for_the_step():
    done = in_slurm(f"srun -n 2 {PIN} bindcheck --output %j.json")
    report = read_report("1.0.json")
    assert done.returncode == 1 and finding(report, "oversubscribed")["ranks"] == "0-1"
    assert report["ranks"][1]["setup"]["launcher"] == "slurm"


@needs_slurm
def test_a_launcher_inside_an_allocation_is_the_innermost():
    in_slurm(f"salloc -O -n 2 {shlex.join(mpiexec('-n', '2'))} bindcheck --output r.json")
    launchers = {rank["setup"]["launcher"][:5] for rank in read_report("r.json")["ranks"]}
    assert launchers == {"openm" if is_openmpi() else "hydra"}


@needs_slurm
def test_a_batch_script_is_no_launch():
    in_slurm("sbatch --wait -O -n 2 --wrap 'bindcheck --output r.json'")
    assert [rank["setup"].get("launcher") for rank in read_report("r.json")["ranks"]] == [None]


@needs_slurm
def test_run_under_srun_keeps_the_applications_status(busy):
    done = in_slurm(f"srun -n 2 {PIN} bindcheck run --output r.json -- {busy} -s 3 -x 5")
    assert done.returncode == 5
    assert finding(read_report("r.json"), "oversubscribed")["ranks"] == "0-1"


@needs_slurm
@pytest.mark.parametrize("send", ["kill -USR1 $!", "scancel --signal=USR1 1"])
def test_a_checkpoint_signal_arrives_once_under_srun(compiled, send):
    done = in_slurm(
        f"srun -n 2 bindcheck run -- {compiled('programs/count_signals.c')} & "
        f"until [ $(ls | grep -c ready) = 2 ]; do sleep 0.1; done; sleep 0.5; {send}; wait"
    )
    assert done.stdout == "signals=1\n" * 2


@needs_slurm
@pytest.mark.parametrize("how", ["", "--signal=KILL"])
def test_a_cancelled_job_can_still_be_judged(load, how):
    done = in_slurm(
        f"srun -n 2 {PIN} bindcheck run -- {load} spin 1 100 & "
        "until bindcheck report . 2>&- | grep -q oversub; do kill -0 $! || exit; sleep 0.2; done; "
        f"scancel {how} 1; wait $!"
    )
    assert done.returncode != 0
    assert finding(report_of(BINDCHECK, "report", "."), "oversubscribed")["ranks"] == "0-1"


@needs_slurm
def test_after_ends_a_misbound_step(busy):
    done = in_slurm(f"srun -n 2 {PIN} bindcheck run --after 3 --fail-on error -- {busy} -s 1000")
    assert done.returncode in ((1, 137) if is_openmpi() else (1,))
    assert "[oversubscribed]" in done.stderr


def test_one_cpu_of_each_host_is_several_cpus():
    done = on_hosts(4, 1, f"$launch {PIN} bindcheck --output r.json")
    report = read_report("r.json")
    assert done.returncode == 0 and own_faults(report) == set()
    assert [node["host"] for node in report["nodes"]] == ["host1", "host2", "host3", "host4"]
    assert len(report["topologies"]) == 1 and "settings" not in report["job"]


def test_a_host_that_differs_sends_its_own_topology():
    hide = '[ $(hostname) != host2 ] || mount -t tmpfs none /sys/devices/system; exec "$@"'
    Path("odd").write_text(hide)
    on_hosts(3, 1, "$launch sh odd bindcheck --no-mpi --output r.json")
    assert [node["topology"] for node in read_report("r.json")["nodes"]] == [0, 1, 0]


def test_run_writes_one_file_a_node_and_then_removes_them(load):
    done = on_hosts(
        2,
        2,
        f"$launch {PIN} bindcheck run --output r.json -- sh -c "
        f"'{load} spin 1 3; ls bindcheck-*/*.rec >seen.$$'",
    )
    report = read_report("r.json")
    assert done.returncode == 0 and not list(Path().glob("bindcheck-*"))
    assert max(len(path.read_text().split()) for path in Path().glob("seen.*")) == 2
    assert [len(workers(rank)) for rank in report["ranks"]] == [1] * 4
    assert finding(report, "oversubscribed")["hosts"] == "host[1-2]"


def test_nodes_that_share_no_directory_are_incomplete_until_joined():
    on_hosts(
        2,
        1,
        "$launch sh -c 'exec bindcheck run --timeout 1 --dir $(hostname) --output r.json true'",
    )
    assert finding(read_report("r.json"), "incomplete")["ranks"] == "1"
    assert len(report_of(BINDCHECK, "report", "host1", "host2")["nodes"]) == 2


def test_after_ends_the_ranks_of_every_host(load):
    done = on_hosts(
        2,
        2,
        f"$launch {PIN} bindcheck run --after 3 --fail-on error -- {load} spin 1 1000; "
        "echo $?; sleep 1; pgrep -xc load",
    )
    assert done.stdout.split()[-2:] == ["1", "0"]


def torchrun_rank(rank, command):
    """On a host of its own. Without a scheduler, torchrun gives every job this identity."""
    env = f"TORCHELASTIC_RUN_ID=none WORLD_SIZE=2 LOCAL_WORLD_SIZE=1 LOCAL_RANK=0 RANK={rank}"
    return f"$HOSTS_RSH host{rank + 1} {shlex.quote(f'exec env {env} {command}')}"


WATCHED = "setsid bindcheck run -- sleep 100"
EARLIER_JOBS = {
    "killed": f"{torchrun_rank(0, WATCHED)} & a=$!; {torchrun_rank(1, WATCHED)} & b=$!; "
    "until bindcheck report . 2>&- | grep -q ': 2 ranks'; do sleep 0.1; done; "
    "kill -KILL -- -$a -$b; wait; sleep 0.5",
    "crashed": f"{torchrun_rank(1, 'bindcheck run --timeout 1 -- true')}; "
    + torchrun_rank(0, "bindcheck run -- sh -c 'kill -TERM $$'"),
}


@pytest.mark.parametrize("earlier", EARLIER_JOBS)
def test_an_earlier_job_of_the_same_identity_stands_in_for_no_rank(earlier):
    probe = torchrun_rank(0, "bindcheck --timeout 1 --output r.json")
    done = under(["hosts", 2], f"{EARLIER_JOBS[earlier]}; ls bindcheck-*/*.rec >left; {probe}")
    assert len(Path("left").read_text().split()) == 2
    assert done.returncode == 1 and finding(read_report("r.json"), "incomplete")["ranks"] == "1"


@pytest.mark.parametrize("earlier", EARLIER_JOBS)
def test_a_job_reports_whole_after_another_of_the_same_identity(earlier):
    probes = [torchrun_rank(rank, "bindcheck --output r.json") for rank in (1, 0)]
    done = under(["hosts", 2], f"{EARLIER_JOBS[earlier]}; rm -r bindcheck-*; {' & '.join(probes)}")
    report = read_report("r.json")
    assert done.returncode == 0 and [len(workers(rank)) for rank in report["ranks"]] == [1, 1]
    assert not any("unknown" in node for node in report["nodes"])


@pytest.mark.parametrize("seconds", [3600, -3600])
def test_the_clocks_of_nodes_and_files_need_not_agree(compiled, seconds):
    library = compiled("programs/skewed_clock.c", "-shared", "-fPIC")
    skewed = (
        f"SKEW={seconds} LD_PRELOAD={library} ASAN_OPTIONS=verify_asan_link_order=0 "
        "bindcheck --timeout 1 --output r.json"
    )
    done = under(["hosts", 2], f"{torchrun_rank(1, skewed)}; {torchrun_rank(0, skewed)}")
    assert done.returncode == 0 and len(read_report("r.json")["nodes"]) == 2
