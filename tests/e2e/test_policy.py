"""Expectations, and the files that hold them."""

from pathlib import Path

import pytest
from harness import BINDCHECK, SMALL, alarms, bindcheck, finding, report_of

PREVIEW = ["preview", "--topology", SMALL]
# One rank on each package's first two cores, with both siblings.
HYBRID = [*PREVIEW, "--cpus", "list:0-1,8-9:4-5,12-13", "--threads", 2, "--nodes", 2]
POLICY = (
    "# ours\nranks-per-node = 2\nwarn:bind@0-1 = core\nignore = idle-cores\nfail-on = warning\n"
)


@pytest.mark.parametrize(
    "key, holds, breaks, found",
    [
        ("ranks", "4", "5-8", "4"),
        ("nodes", "1-2", "1", "2"),
        ("hosts", "2", "3", "2"),
        ("ranks-per-node", "2", "4", "2"),
        ("threads", "2", "1", "2"),
        ("cpus-per-rank", "4", "2", "4"),
        ("cores-per-rank", "2", "4", "2"),
        ("cpus-per-thread", "4", "1", "4"),
        ("cpus-per-core", "2", "1", "2"),
        ("gpus-per-rank", "0", "1", "0"),
        ("within", "l3", "core", "CPUs 0-1,8-9, in 2 cores (0-1)"),
        ("thread-bind", "socket", "pu", "a worker on CPUs 0-1,8-9"),
        ("cover", "numa", "core", "4 cores (2-3,6-7) without a worker"),
        ("map", "package", "core", "CPUs 0-1,8-9, in 2 cores (0-1), where core 0 was due"),
        ("cpus", "mask_cpu:0x303,0x3030", "list:0-1,8-9:4", "CPUs 4-5,12-13 in place of 4"),
        ("memory", "default", "interleave", "default"),
    ],
)
def test_a_key_shows_wanted_against_found(key, holds, breaks, found):
    assert bindcheck(*HYBRID, "--expect", f"{key}={holds}").returncode == 0
    message = finding(report_of(BINDCHECK, *HYBRID, "--expect", f"{key}={breaks}"), "expectation")[
        "message"
    ]
    assert f"wanted {key}=" in message and message.endswith(f"found {found}")


@pytest.mark.parametrize(
    "cpus, expectation, breakers",
    [
        ("list:0,8:1,9", "bind=core", None),
        ("list:0,8:1", "bind=core", "1"),
        ("list:0,8:1", "bind@0=core", None),
        ("list:0-15:0-7", "bind=none", "1"),
        ("list:0:8:4", "exclusive=core", "0-1"),
        ("list:0:8:4", "exclusive=hwthread", None),
        ("list:0:1:4", "thread-exclusive=l3", "0-1"),
        ("list:0:1:4", "map=compact", None),
        ("list:0:4:1", "map=compact", "2"),
        ("list:0-3:0-3:4-7", "map=compact", None),
        ("list:0:0:1", "map=compact", "1"),
        ("list:0:4", "within=l2", "0-1"),
    ],
)
def test_only_the_ranks_that_break_it_are_named(cpus, expectation, breakers):
    report = report_of(BINDCHECK, *PREVIEW, "--cpus", cpus, "--expect", expectation)
    assert [f["ranks"] for f in report["findings"] if f["rule"] == "expectation"] == (
        [breakers] if breakers else []
    )


def test_part_of_an_object_suggests_within():
    assert "within=numa" in bindcheck(*HYBRID, "--expect", "bind=numa").stdout


def test_an_expectation_that_could_not_fail_is_noted():
    report = report_of(
        BINDCHECK,
        "preview",
        "--topology",
        "pack:1 core:2 pu:1",
        "--cpus",
        "list:0:1",
        "--expect",
        "within=package",
    )
    assert report["verdict"] == "pass" and finding(report, "untested")["severity"] == "note"


@pytest.mark.parametrize(
    "saved",
    [
        POLICY.encode(),
        POLICY.replace("\n", "\r\n").encode("utf-8-sig"),
        POLICY.replace("\n", "\r").encode(),
        POLICY.upper().replace("RANKS-PER-", "ranks_per_").rstrip().encode(),
        POLICY.replace(" = ", "\t=\u00a0").replace("core\n", '"core"  # why\n\n').encode(),
        POLICY.replace("ours", "caf\u00e9").encode("latin-1"),
    ],
)
def test_a_file_is_read_however_it_was_saved(saved):
    Path("p").write_bytes(saved)
    report = report_of(BINDCHECK, *HYBRID, "--policy", "p")
    assert report["policy"] == [
        "ranks-per-node=2",
        "warn:bind@0-1=core",
        "ignore=idle-cores",
        "fail-on=warning",
    ]
    assert [(f["severity"], f["ranks"]) for f in report["findings"]] == [("warning", "0-1")]
    assert report["verdict"] == "fail"


@pytest.mark.parametrize(
    "line, cause",
    [
        ("bnd = core", "bnd"),
        ("bind = cor", "cor"),
        ("bind core", "KEY=VALUE"),
        ("threads = 2x", "2x"),
        ("threads =", "threads"),
        ("threads = 4-2", "4-2"),
        ("ignore = unbond", "unbond"),
        ("fail-on = always", "always"),
        ("note:bind = core", "note"),
        ("bind@x = core", "x"),
        ("nodes@0 = 1", "whole job"),
        ("cpus = 0-3", "list:"),
        ("memory = bind", "bind"),
    ],
)
def test_a_mistyped_line_is_never_a_pass(line, cause):
    Path("site.policy").write_text(f"# fine\nranks = 4\n{line}\n")
    done = bindcheck(*HYBRID, "--fail-on", "never", "--policy", "site.policy")
    assert (done.returncode, done.stdout) == (2, "")
    assert "site.policy:3: " in done.stderr and cause in done.stderr


@pytest.mark.parametrize("contents", [b"\n", b"\xef\xbb\xbf\r\n"])
def test_an_empty_file_is_no_pass_unless_it_is_the_sites(contents):
    Path("p").write_bytes(contents)
    assert "is empty" in bindcheck(*HYBRID, "--policy", "p").stderr
    assert bindcheck(*HYBRID, env={"BINDCHECK_POLICY": "p"}).returncode == 0


def test_a_sites_policy_is_only_a_default():
    Path("site").write_text("threads=1\n")
    Path("own").write_text("ranks=4\n")
    statuses = [
        bindcheck(*HYBRID, *options, env={"BINDCHECK_POLICY": "site"}).returncode
        for options in [[], ["--expect", "ranks=4"], ["--expect", "threads=2"], ["--policy", "own"]]
    ]
    assert statuses == [1, 1, 0, 0]


def test_a_baseline_holds_today_and_catches_a_change():
    bindcheck(*HYBRID, "--output", "base.policy")
    assert bindcheck(*HYBRID, "--policy", "base.policy").returncode == 0
    assert bindcheck(*HYBRID, "--policy", "base.policy", "--cpus", "list:0-1:4-5").returncode == 1


def test_app_binds_judges_threads_against_the_allocation():
    narrow = [BINDCHECK, *PREVIEW, "--cpus", "list:0:4", "--threads"]
    assert alarms(report_of(*narrow, 4)) == {"oversubscribed"}
    assert alarms(report_of(*narrow, 4, "--app-binds")) == set()
    assert alarms(report_of(*narrow, 9, "--app-binds")) == {"oversubscribed"}


def test_allowed_makes_the_rest_of_the_node_no_concern():
    crowded = [BINDCHECK, *PREVIEW, "--cpus", "list:0:1:2:3"]
    assert alarms(report_of(*crowded)) == {"imbalance"}
    assert report_of(*crowded, "--allowed", "0-3")["findings"] == []


def test_ranks_that_do_not_exist_are_no_pass():
    done = bindcheck(*HYBRID, "--expect", "threads@4-7=2")
    assert done.returncode == 1 and "no such rank" in done.stdout
