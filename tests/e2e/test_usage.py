"""The command line: help, mistakes, and where the output goes."""

import os
import re
from pathlib import Path

import pytest
from harness import BINDCHECK, SMALL, bindcheck, read_report, run

PREVIEW = ["preview", "--topology", SMALL, "--cpus", "list:0:0"]


@pytest.mark.parametrize("command", ["", "run", "ps", "preview", "plan", "report", "explain"])
def test_help_fits_80_columns_and_names_the_man_page(command):
    done = bindcheck(*command.split(), "--help")
    lines = done.stdout.splitlines()
    assert (done.returncode, done.stderr) == (0, "")
    assert max(map(len, lines)) <= 80 and "bindcheck(1)" in lines[-1]


def test_every_rule_is_explained():
    rules = re.findall(
        r"^(\S+) +(?:error|warning|note) ", bindcheck("explain").stdout, re.MULTILINE
    )
    assert len(rules) == 29
    for rule in rules:
        assert "Cure: " in bindcheck("explain", rule.upper().replace("-", "_")).stdout


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("--format xml", "xml"),
        ("--threads 0", "--threads"),
        ("--output r.doc", "extension"),
        ("--fail-on", "needs a value"),
        ("--all=yes", "takes no value"),
        ("--measure soon", "soon"),
        ("--ignore unbond", "unbond"),
        ("--allowed 9-2", "9-2"),
        ("--allowed 60000", "none of these"),
        ("./app", "bindcheck run"),
        ("run", "PROGRAM"),
        ("report", "FILE"),
        ("explain what", "what"),
        ("preview", "--cpus"),
        ("preview --cpus none", "--ranks-per-node"),
        ("preview --cpus list:0 --topology absent.xml", "absent.xml"),
        ("preview --cpus list:0 --topology /etc/passwd", "/etc/passwd"),
        ("preview --cpus list:4 --topology pu:4", "no CPU 4"),
        ("preview --cpus list:0:1 --topology pu:4 --threads 1:2:3", "3 values for 2 ranks"),
        ("preview --cpus list:0 --topology pu:4 --mems 3", "no NUMA node 3"),
        ("preview --cpus list:0 --topology pu:4 --gpus 0", "no GPU 0"),
        ("plan --topology pu:4", "--ranks-per-node"),
        (
            "plan --topology pu:4 --ranks-per-node 3 --threads 2",
            "6 threads in all cannot fit 4 CPUs",
        ),
    ],
)
def test_a_mistake_gets_one_line_that_names_it(arguments, cause):
    done = bindcheck(*arguments.split(), env={"LC_ALL": "C"})
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ["--cpus", "list:0-4000000000"],
        ["--cpus", "map_cpu:0*2000000000"],
        ["--nodes", 99999999],
        ["--threads", 99999999],
        ["--topology", "pack:999 core:9999 pu:9999"],
        ["--topology", "/dev/zero"],
        ["--policy", "/dev/zero"],
        ["--nodes", 16000000],
    ],
)
def test_input_past_a_limit_is_refused(arguments):
    done = bindcheck(*PREVIEW, *arguments)
    assert done.returncode == 2 and re.search(r"limit|more than|from 1 to", done.stderr)


def test_each_output_gets_the_format_of_its_extension():
    formats = {
        "txt": "table",
        "json": "json",
        "csv": "csv",
        "xml": "junit",
        "html": "html",
        "policy": "policy",
    }
    assert (
        bindcheck(*PREVIEW, *(f"--output=r.{extension}" for extension in formats)).returncode == 1
    )
    for extension, name in formats.items():
        assert Path(f"r.{extension}").read_text() == bindcheck(*PREVIEW, "--format", name).stdout


def test_a_file_can_be_named_for_the_job():
    bindcheck("--output", "100%%-%j.json", env={"PBS_JOBID": "17.server"})
    assert read_report("100%-17.server.json")["job"]["id"] == "17.server"


def test_a_failed_write_leaves_the_old_file_as_it_was():
    Path("r.json").write_text("precious")
    done = run(
        "prlimit", "--fsize=100", BINDCHECK, *PREVIEW, "--fail-on", "never", "--output", "r.json"
    )
    assert done.returncode == 2 and "r.json" in done.stderr
    assert os.listdir() == ["r.json"] and Path("r.json").read_text() == "precious"


def test_a_pipe_that_nobody_reads_does_not_hang_it():
    os.mkfifo("r.json")
    assert bindcheck("--output", "r.json").returncode == 2


@pytest.mark.parametrize("arguments", [[], PREVIEW, ["explain"], ["--help"]])
def test_a_full_disk_or_closed_pipe_on_stdout_is_status_2(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    for stdout in [writer, os.open("/dev/full", os.O_WRONLY)]:
        done = bindcheck(*arguments, stdout=stdout)
        os.close(stdout)
        assert done.returncode == 2 and "cannot write to stdout" in done.stderr


@pytest.mark.parametrize(
    "options, env, colored",
    [
        ([], {}, True),
        ([], {"NO_COLOR": 1}, False),
        ([], {"PMI_RANK": 0, "PMI_SIZE": 1}, False),
        (["--color", "never"], {}, False),
        (["--color", "always"], {"NO_COLOR": 1}, True),
    ],
)
def test_colour_is_for_a_terminal_with_no_launcher(options, env, colored):
    screen, terminal = os.openpty()
    bindcheck(*PREVIEW, *options, stdout=terminal, env=env | {"TERM": "xterm"})
    assert (b"\033[" in os.read(screen, 4096)) == colored
    os.close(screen)
    os.close(terminal)
