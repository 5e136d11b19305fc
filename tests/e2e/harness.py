"""What the end-to-end tests share. They run a built bindcheck, as users do.

The environment says what to test:
  BINDCHECK       the program (required)
  MPIEXEC, MPICC  the launcher and wrapper of the MPI that it was built with
  TOPOLOGIES      hwloc XML files of real machines (default: ../shared/topologies)
"""

import functools
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import jsonschema
import pytest

SOURCE = Path(__file__).resolve().parents[2]
LAB = SOURCE / "tests" / "lab"
BINDCHECK = os.path.abspath(os.environ["BINDCHECK"])
MPIEXEC = os.environ.get("MPIEXEC", "")
MPICC = os.environ.get("MPICC", "")
TOPOLOGIES = Path(os.environ.get("TOPOLOGIES") or SOURCE.parent / "shared" / "topologies")
SCHEMA = SOURCE / "share" / "bindcheck-report.schema.json"
SANITIZED = b"__asan_init" in Path(BINDCHECK).read_bytes()
CPUS = sorted(os.sched_getaffinity(0))

# Two packages of four cores; CPUs n and n+8 are one core.
SMALL = "pack:2 numa:1 l3:1 core:4 pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)"

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
needs_topologies = pytest.mark.skipif(not TOPOLOGIES.is_dir(), reason="needs $TOPOLOGIES")


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


needs_mpi = pytest.mark.skipif(not MPIEXEC, reason="needs $MPIEXEC")


@functools.cache
def is_openmpi():
    return "HYDRA" not in run(MPIEXEC, "--version").stdout


def mpiexec(*options):
    """The launcher, told to leave the binding to the test."""
    return [MPIEXEC, *(["--oversubscribe", "--bind-to", "none"] if is_openmpi() else []), *options]


def pinned(cpus, *command):
    """A launch of one rank on each of 'cpus'."""
    blocks = [[":", "-n", 1, "taskset", "-c", cpu, *command] for cpu in cpus]
    return mpiexec(*sum(blocks, [])[1:])


def real_topologies():
    """For parametrize: every real machine, or one skipped case."""
    found = [pytest.param(path, id=path.stem) for path in sorted(TOPOLOGIES.glob("*.xml"))]
    return found or [pytest.param(None, marks=needs_topologies)]


def environment(extra=None):
    """The caller's, less whatever would change a binding or a verdict."""
    dropped = ("OMP_", "GOMP_", "KMP_", "BINDCHECK_", "SLURM_", "COLUMNS", "NO_COLOR")
    env = {k: v for k, v in os.environ.items() if not k.startswith(dropped)}
    env |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    # MPI_Init loads this plugin, whose libpciaccess leaks, in an empty program too.
    if SANITIZED:
        env["HWLOC_PLUGINS_BLACKLIST"] = "hwloc_pci"
    return env | {k: str(v) for k, v in (extra or {}).items()}


def start(*command, env=None, **options):
    """Start a command in a session of its own, with its output piped."""
    options = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
    } | options
    return subprocess.Popen(
        [str(word) for word in command],
        env=environment(env),
        text=True,
        errors="replace",
        start_new_session=True,
        **options,
    )


def finish(process, timeout=120, input=None):
    """Wait for a started command. One that hangs is killed, and fails the test."""
    try:
        out, err = process.communicate(input, timeout)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        pytest.fail(f"no answer in {timeout} s: {process.args}")
    assert "Sanitizer" not in (err or "") and "runtime error:" not in (err or ""), err
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def run(*command, timeout=120, input=None, **options):
    if input is not None:
        options["stdin"] = subprocess.PIPE
    return finish(start(*command, **options), timeout, input)


def bindcheck(*arguments, **options):
    return run(BINDCHECK, *arguments, **options)


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


@functools.cache
def strict_validator():
    """Readers must allow new members, but we must not write any undescribed."""
    schema = json.loads(SCHEMA.read_text())
    for part in [schema, *schema["$defs"].values()]:
        part["additionalProperties"] = False
    return jsonschema.Draft202012Validator(schema)


def parse_report(text):
    """Every report that a test reads is held to the schema."""
    report = json.loads(text)
    strict_validator().validate(report)
    return report


def read_report(path):
    return parse_report(Path(path).read_text())


def report_of(*command, **options):
    """Run a command that ends in bindcheck's options, and return its report."""
    done = run(*command, "--format", "json", **options)
    assert done.returncode in (0, 1) and done.stdout, done.stderr
    return parse_report(done.stdout)


def alarms(report):
    """The rules that gave an error or a warning."""
    return {f["rule"] for f in report["findings"] if f["severity"] != "note"}


def own_faults(report):
    """The same, less what other work on the test machine can cause."""
    return alarms(report) - {"foreign-load", "contention"}


def workers(rank):
    return [thread for thread in rank["threads"] if thread["role"] == "worker"]


def finding(report, rule):
    found = [f for f in report["findings"] if f["rule"] == rule]
    assert found, f"no {rule} among {report['findings']}"
    return found[0]


def numbers(ranges):
    """The set that a list such as "0-3,8" stands for."""
    parts = (part.split("-") for part in ranges.split(",") if part)
    return {n for part in parts for n in range(int(part[0]), int(part[-1]) + 1)}
