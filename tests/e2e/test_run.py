"""`run`: the verdict on an application, which must not notice."""

import os
import signal
import sys
from pathlib import Path

import pytest
from harness import (
    BINDCHECK,
    CPUS,
    alarms,
    bindcheck,
    finding,
    finish,
    mpiexec,
    needs,
    needs_mpi,
    needs_two_cpus,
    numbers,
    own_faults,
    pinned,
    read_report,
    report_of,
    run,
    start,
    wait_until,
    workers,
)

RUN = [BINDCHECK, "run", "--output", "r.json"]
ONE_CPU = ["taskset", "-c", CPUS[0]]


def watch(*command, before=ONE_CPU, **options):
    done = run(*before, *RUN, "--", *command, **options)
    assert done.returncode == 0, done.stderr
    return read_report("r.json")


def leftovers():
    return sorted(Path().glob("bindcheck-*"))


def children(pid):
    stats = (path.read_text(errors="replace") for path in Path("/proc").glob("[0-9]*/stat"))
    try:
        return {
            int(s.split()[0]): s[s.index("(") + 1 : s.rindex(")")]
            for s in stats
            if int(s.rpartition(")")[2].split()[1]) == pid
        }
    except OSError:
        return {}


def child_named(pid, name):
    return wait_until(lambda: [child for child, own in children(pid).items() if own == name])[0]


@pytest.mark.parametrize("prelude", ["", "trap '' CHLD PIPE USR2; exec 7</dev/null 2>&-;"])
@pytest.mark.parametrize(
    "program",
    [
        ["grep", "-E", "^(Sig(Blk|Ign)|Cpus_allowed_list|Umask)", "/proc/self/status"],
        ["ls", "/proc/self/fd"],
        ["env"],
        ["cat", "/proc/self/limits", "-"],
    ],
)
def test_the_application_starts_as_it_would_alone(prelude, program):
    shell = [*ONE_CPU, "bash", "-c", prelude + ' exec "$@"', "bash"]
    alone = run(*shell, *program, input="typed")
    watched = run(*shell, *RUN, "--", *program, input="typed")
    assert watched.stdout == alone.stdout != ""
    assert watched.returncode == 0 and leftovers() == []


@pytest.mark.parametrize(
    "script, status",
    [
        ("exit 0", 0),
        ("exit 7", 7),
        ("exit 255", 255),
        ("kill -SEGV $$", -signal.SIGSEGV),
        ("kill -KILL $$", -signal.SIGKILL),
        ("kill $$", -signal.SIGTERM),
    ],
)
def test_the_status_or_fatal_signal_is_the_applications(script, status):
    done = bindcheck("run", "--fail-on", "error", "--", "sh", "-c", script)
    assert done.returncode == status
    assert done.stdout == "" and "too short to judge" in done.stderr


def test_a_program_that_cannot_start_is_reported_as_a_shell_would():
    Path("data").write_text("")
    assert [bindcheck("run", "--", name).returncode for name in ["./absent", "./data"]] == [
        127,
        126,
    ]


def test_a_reader_sees_the_end_of_stdout_when_the_application_closes_it():
    job = start(*RUN, "--", "sh", "-c", "exec >&-; until [ -e seen ]; do sleep 0.1; done")
    assert job.stdout.read() == ""
    Path("seen").touch()
    assert finish(job).returncode == 0


@pytest.mark.parametrize(
    "mode, threads, expected",
    [
        ("spin", 1, 1),
        ("spin", 4, 4),
        ("turns", 4, 1),
        ("burst", 16, 1),
        ("sleep", 8, 0),
    ],
)
def test_only_threads_that_keep_wanting_a_cpu_are_workers(load, mode, threads, expected):
    report = watch(load, mode, threads, 2)
    assert len(report["ranks"][0]["threads"]) == threads
    assert len(workers(report["ranks"][0])) == expected
    assert own_faults(report) == ({"oversubscribed"} if expected > 1 else set())


def test_python_threads_share_one_lock_and_so_one_worker():
    program = (
        "import threading, time\n"
        "def work(end=time.time() + 2):\n"
        "    while time.time() < end: pass\n"
        "for _ in range(6): threading.Thread(target=work).start()"
    )
    assert own_faults(watch(sys.executable, "-c", program)) == set()


def test_a_verdict_changes_the_status_only_with_fail_on(load):
    statuses = [
        run(*ONE_CPU, *RUN, *options, "--", load, "spin", 3, 1.5).returncode
        for options in [[], ["--fail-on", "error"]]
    ]
    assert statuses == [0, 1]
    assert "contention" in alarms(read_report("r.json"))


def test_hostile_thread_names_stay_text(load):
    done = run(*RUN, "--all", "--output", "r.csv", "--output", "r.xml", "--", load, "spin", 2, 1.5)
    assert r'a) "\x1b[2J\x0a<b>\xff' in done.stderr and "\033" not in done.stderr
    assert read_report("r.json")["ranks"][0]["threads"][1]["name"] == 'a) "\033[2J\n<b>\\xff'


@needs_two_cpus
def test_a_wrapper_scripts_settings_are_read_from_the_working_process(load):
    report = watch(
        "sh", "-c", f"OMP_NUM_THREADS=2 taskset -c {CPUS[1]} {load} spin 2 2; true", before=[]
    )
    [rank] = report["ranks"]
    assert rank["cpus"] == str(CPUS[1]) and rank["threads"][0]["name"] == "load"
    assert "OMP_NUM_THREADS=2" in finding(report, "oversubscribed")["message"]
    assert own_faults(report) == {"oversubscribed"}


def test_processes_of_a_pool_add_up(load):
    report = watch("sh", "-c", f"for i in 1 2 3; do {load} spin 1 2 & done; wait")
    assert "3 threads on 1 CPU" in finding(report, "oversubscribed")["message"]


def test_descendants_with_a_rank_of_their_own_are_ranks(load):
    torchrun = (
        "for i in 0 1; do TORCHELASTIC_RUN_ID=x RANK=$i LOCAL_RANK=$i WORLD_SIZE=2 "
        f"LOCAL_WORLD_SIZE=2 {load} spin 1 2 & done; wait"
    )
    report = watch("sh", "-c", torchrun)
    assert [rank["setup"]["launcher"] for rank in report["ranks"]] == ["torchrun"] * 2
    assert finding(report, "oversubscribed")["ranks"] == "0-1"


@needs("clang")
@pytest.mark.parametrize("options, name", [([], "team"), (["--ompt"], "openmp_worker")])
def test_ompt_names_the_workers_only_when_asked(compiled, options, name):
    team = compiled("programs/team.c", "-fopenmp", compiler="clang")
    assert run(*RUN, *options, "--", team, env={"OMP_NUM_THREADS": 3}).returncode == 0
    assert [t["name"] for t in read_report("r.json")["ranks"][0]["threads"]] == ["team", name, name]


@pytest.mark.parametrize("target", ["wrapper", "group"])
def test_a_signal_arrives_once_with_no_launcher(compiled, target):
    job = start(*RUN, "--", compiled("programs/count_signals.c"))
    wait_until(lambda: list(Path().glob("ready.*")))
    child_named(job.pid, "binding-monitor")
    (os.kill if target == "wrapper" else os.killpg)(job.pid, signal.SIGUSR1)
    assert finish(job).stdout == "signals=1\n"


@needs_mpi
def test_a_signal_to_the_launcher_arrives_once(compiled):
    job = start(*mpiexec("-n", 2), *RUN, "--", compiled("programs/count_signals.c"))
    wait_until(lambda: len(list(Path().glob("ready.*"))) == 2)
    job.send_signal(signal.SIGUSR1)
    done = finish(job)
    assert (done.returncode, done.stdout) == (0, "signals=1\n" * 2)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
def test_trouble_in_the_monitor_leaves_the_application_alone(how):
    job = start(
        *RUN, "--timeout", 0.1, "--", "sh", "-c", "until [ -e go ]; do sleep 0.1; done; echo ok"
    )
    os.kill(child_named(job.pid, "binding-monitor"), how)
    Path("go").touch()
    done = finish(job)
    assert (done.returncode, done.stdout) == (0, "ok\n")
    assert "there is no report" in done.stderr


def test_an_unwritable_output_does_not_fail_the_application():
    done = bindcheck("run", "--output", "no/where.json", "--", "true")
    assert done.returncode == 0 and "no/where.json" in done.stderr


@needs_mpi
@needs_two_cpus
def test_an_mpi_job_gives_one_report_and_leaves_nothing(busy):
    spools = set(Path("/dev/shm").glob("bindcheck-spool-*"))
    done = run(*pinned(CPUS[:2], *RUN, "--", busy, "-s", 3))
    report = read_report("r.json")
    assert (done.returncode, done.stdout, done.stderr.count("2 ranks on 1 node")) == (0, "", 1)
    assert [numbers(rank["cpus"]) for rank in report["ranks"]] == [{CPUS[0]}, {CPUS[1]}]
    assert [len(workers(rank)) for rank in report["ranks"]] == [1, 1]
    assert leftovers() == []
    mine = [path for path in Path("/dev/shm").glob("bindcheck-spool-*") if path not in spools]
    wait_until(lambda: not any(path.exists() for path in mine))


@needs_mpi
def test_a_job_on_one_node_needs_no_writable_directory(load):
    done = run(*pinned([CPUS[0]] * 2, BINDCHECK, "run", "--", load, "spin", 1, 2), cwd="/proc")
    assert done.returncode == 0 and "run 2 threads on 1 CPU" in done.stderr


@needs_mpi
def test_concurrent_jobs_in_one_directory_do_not_mix(load):
    jobs = [
        start(
            *mpiexec("-n", 2), BINDCHECK, "run", "--output", f"{n}.json", "--", load, "sleep", n, 2
        )
        for n in (1, 2)
    ]
    assert [finish(job).returncode for job in jobs] == [0, 0]
    for n in (1, 2):
        assert [len(rank["threads"]) for rank in read_report(f"{n}.json")["ranks"]] == [n, n]


@needs_mpi
def test_a_late_rank_is_judged_on_its_latest_record(load):
    done = run(
        *mpiexec(
            "-n",
            1,
            *RUN,
            "--timeout",
            1,
            "--",
            load,
            "sleep",
            1,
            2,
            ":",
            "-n",
            1,
            *ONE_CPU,
            *RUN,
            "--",
            load,
            "spin",
            3,
            7,
        )
    )
    assert done.returncode == 0 and leftovers() == []
    assert own_faults(read_report("r.json")) == {"oversubscribed"}


@needs_mpi
def test_a_rank_that_never_writes_is_incomplete():
    done = run(
        *mpiexec(
            "-n", 1, *RUN, "--timeout", 1, "--fail-on", "error", "--", "true", ":", "-n", 1, "true"
        )
    )
    assert done.returncode == 1
    assert finding(read_report("r.json"), "incomplete")["ranks"] == "1"


@needs_mpi
def test_a_job_killed_outright_leaves_records_to_judge(load):
    job = start(
        *pinned(
            [CPUS[0]] * 2,
            "sh",
            "-c",
            'echo $$ >>pids; exec "$@"',
            "sh",
            *RUN,
            "--dir",
            "records",
            "--",
            load,
            "spin",
            1,
            100,
        )
    )
    wait_until(lambda: "oversubscribed" in bindcheck("report", "records").stdout)
    for wrapper in map(int, Path("pids").read_text().split()):
        for pid in [*children(wrapper), wrapper][::-1]:
            run("kill", "-KILL", pid)
    assert finish(job).returncode != 0
    assert finding(report_of(BINDCHECK, "report", "records"), "oversubscribed")["ranks"] == "0-1"


@needs_mpi
def test_after_with_fail_on_ends_a_misbound_job(busy):
    done = run(
        *pinned([CPUS[0]] * 2, *RUN, "--after", 3, "--fail-on", "error", "--", busy, "-s", 1000)
    )
    assert done.returncode == 1 and "ending the job" in done.stderr
    assert "oversubscribed" in alarms(read_report("r.json")) and leftovers() == []


@needs_mpi
def test_after_alone_reports_once_and_lets_the_job_finish():
    waiting = "until [ -e r.json ]; do sleep 0.1; done; sleep 0.5; echo ok"
    done = run(*mpiexec("-n", 2), *RUN, "--after", 1, "--", "sh", "-c", waiting)
    assert (done.returncode, done.stdout, done.stderr.count("2 ranks on")) == (0, "ok\nok\n", 1)
    assert leftovers() == []


@needs_mpi
@pytest.mark.parametrize("first", [[], ["--no-such"]])
def test_a_bad_option_ends_the_job_with_one_message(busy, first):
    done = run(
        *mpiexec("-n", 1, *RUN, *first, "--", busy, ":", "-n", 2, *RUN, "--no-such", "--", busy)
    )
    assert (done.returncode, done.stderr.count("bindcheck: ")) == (2, 1)
    assert leftovers() == []


@needs_mpi
def test_two_watched_programs_of_one_launch_are_reported_apart(load):
    script = f'for n in 1 2; do "$0" run --output $n.json -- {load} sleep $n 1.5; done'
    assert run(*mpiexec("-n", 2), "sh", "-c", script, BINDCHECK).returncode == 0
    for n in (1, 2):
        assert [len(rank["threads"]) for rank in read_report(f"{n}.json")["ranks"]] == [n, n]
    assert leftovers() == []


@needs_mpi
def test_the_probe_can_merge_without_mpi():
    report = report_of(*pinned([CPUS[0]] * 3, BINDCHECK, "--no-mpi", "--format", "json"))
    assert report["job"]["source"] == "probe-no-mpi" and leftovers() == []
    assert finding(report, "oversubscribed")["ranks"] == "0-2"


def test_under_torchrun_the_probe_needs_no_option():
    env = {"TORCHELASTIC_RUN_ID": "none", "WORLD_SIZE": 2, "LOCAL_WORLD_SIZE": 2}
    ranks = [start(*ONE_CPU, BINDCHECK, env=env | {"RANK": n, "LOCAL_RANK": n}) for n in (0, 1)]
    first, second = map(finish, ranks)
    assert (first.returncode, second.returncode, second.stdout) == (1, 0, "")
    assert "run 2 threads on 1 CPU" in first.stdout


NUMPY = """
import numpy, os, sys, time
for tid in os.listdir("/proc/self/task") if sys.argv[1:] else []:
    os.sched_setaffinity(int(tid), [int(sys.argv[1])])
a, end = numpy.ones((600, 600)), time.time() + 2.5
while time.time() < end:
    a @ a
"""


@needs_two_cpus
def test_openblas_sizes_its_pool_from_the_mask_that_it_starts_with():
    pytest.importorskip("numpy")
    program, env = [sys.executable, "-c", NUMPY], {"OPENBLAS_NUM_THREADS": 2}
    assert own_faults(watch(*program, env=env)) == set()
    narrowed_later = watch(*program, CPUS[0], before=[], env=env)
    assert own_faults(narrowed_later) == {"oversubscribed", "rebound"}


@needs_two_cpus
def test_hundreds_of_threads_on_one_cpu_do_not_starve_the_monitor(load):
    done = run(*ONE_CPU, *RUN, "--after", 2, "--fail-on", "error", "--", load, "spin", 256, 100)
    assert done.returncode == 1 and "[oversubscribed]" in done.stderr


@needs_two_cpus
def test_leaving_the_launch_mask_behind_a_script_is_rebinding(load):
    report = watch("sh", "-c", f"exec taskset -c {CPUS[1]} {load} spin 1 2")
    assert own_faults(report) == {"rebound"}


@pytest.mark.parametrize(
    "seconds, reason", [(0, "too short"), (2, "no thread was seen to compute")]
)
def test_workers_that_were_not_seen_are_not_counted_as_none(seconds, reason):
    done = run(*RUN, "--output", "r.policy", "--expect", "threads=4", "--", "sleep", seconds)
    assert reason in done.stderr and "threads" not in Path("r.policy").read_text()
    assert [f["rule"] for f in read_report("r.json")["findings"]] == ["untested"]
