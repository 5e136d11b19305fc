"""Saved reports, and the formats that programs read."""

import csv
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import (
    BINDCHECK,
    SMALL,
    SOURCE,
    alarms,
    bindcheck,
    finding,
    parse_report,
    read_report,
    real_topologies,
    report_of,
)

FORMATS = ["table", "map", "json", "csv", "junit", "html", "policy", "mpich"]
HOSTILE = '=cmd|"a",<b>&\x1b[2J\n\u00e9'


@pytest.fixture
def saved():
    bindcheck(
        "preview",
        "--topology",
        SMALL,
        "--cpus",
        "list:0-1:1-2:4-5",
        "--threads",
        2,
        "--expect",
        "ranks=3",
        "--expect",
        "within=core",
        "--output",
        "r.json",
    )
    return read_report("r.json")


def test_a_report_is_judged_again_under_another_policy(saved):
    assert report_of(BINDCHECK, "report", "r.json") == saved
    assert alarms(report_of(BINDCHECK, "report", "r.json", "--expect", "ranks=3")) == {
        "oversubscribed"
    }
    assert bindcheck("report", "r.json", "--ignore", "expectation,oversubscribed").returncode == 0


def test_its_saved_verdict_is_not_believed(saved):
    Path("r.json").write_text(json.dumps(saved | {"verdict": "pass", "findings": []}))
    assert report_of(BINDCHECK, "report", "r.json") == saved


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda report: json.dumps(report, indent=4, sort_keys=True).encode(),
        lambda report: json.dumps(report, indent="\t").replace("\n", "\r\n").encode("utf-8-sig"),
        lambda report: json.dumps(json.loads(json.dumps(report), parse_int=float)).encode(),
        lambda report: json.dumps(
            report | {"ticket": {"id": [17]}, "ranks": report["ranks"][::-1]}
        ).encode(),
    ],
)
def test_it_survives_other_tools(saved, rewrite):
    Path("r.json").write_bytes(rewrite(saved))
    assert report_of(BINDCHECK, "report", "r.json") == saved


@pytest.mark.parametrize(
    "path", sorted((SOURCE / "tests" / "data").glob("*.json")), ids=lambda p: p.name
)
def test_reports_of_released_versions_open_whole(path):
    then, now = json.loads(path.read_text()), report_of(BINDCHECK, "report", path)
    for member in ["job", "policy", "ranks", "nodes", "topologies", "verdict"]:
        assert now[member] == then[member]
    assert alarms(now) == alarms(then) != set()


def test_a_report_cut_anywhere_is_refused(saved):
    text = Path("r.json").read_text().rstrip()
    for length in [*range(0, len(text), 97), len(text) - 1]:
        done = bindcheck("report", "-", input=text[:length])
        assert (done.returncode, done.stdout) == (2, "")
        assert "cut short" in done.stderr or length == 0


@pytest.mark.parametrize(
    "edit, cause",
    [
        (lambda r: r.update(version=2, ranks="elsewhere"), "version 2"),
        (lambda r: r.update(format="other"), "not a bindcheck report"),
        (lambda r: r.pop("topologies"), "topologies"),
        (lambda r: r["ranks"].pop(), "2 ranks"),
        (lambda r: r["ranks"][1].update(rank=0), "twice"),
        (lambda r: r["ranks"][1].update(node=7), "node 7"),
        (lambda r: r["ranks"][1].update(cpus="banana"), "banana"),
        (lambda r: r["ranks"][1].update(cpus="6-7"), "6-7"),
        (lambda r: r["ranks"][1].update(pid="7"), "pid"),
        (lambda r: r["ranks"][1]["threads"][0].update(role="boss"), "role"),
        (lambda r: r["ranks"][1]["threads"][0].update(cpus="0-9999999999"), "limit"),
        (lambda r: r["ranks"][1]["setup"].update(gpus="3"), "device"),
        (lambda r: r["topologies"][0]["cores"].append("0"), "two cores"),
        (lambda r: r["policy"].append("bnd=core"), "bnd"),
    ],
)
def test_nonsense_is_refused_with_the_cause(saved, edit, cause):
    edit(saved)
    Path("r.json").write_text(json.dumps(saved, sort_keys=True))
    done = bindcheck("report", "r.json", "--fail-on", "never")
    assert (done.returncode, done.stdout) == (2, "")
    assert "r.json" in done.stderr and cause in done.stderr


def test_of_several_reports_the_worst_status_counts(saved):
    bindcheck("--output", "good.json")
    assert [
        bindcheck("report", "good.json", other).returncode
        for other in ["good.json", "r.json", "absent.json"]
    ] == [0, 1, 2]


def test_junit_has_a_case_for_each_rule_and_expectation(saved):
    done = bindcheck("report", "r.json", "--format", "junit", "--ignore", "unbound")
    suite = ElementTree.fromstring(done.stdout)[0]
    outcomes = {case.get("name"): [child.tag for child in case] for case in suite}
    assert len(outcomes) == int(suite.get("tests")) == 29 + 2
    assert {name for name, tags in outcomes.items() if tags == ["failure"]} == {
        "oversubscribed",
        "expectation",
        "within=core",
    }
    assert (outcomes["ranks=3"], outcomes["unbound"], suite.get("failures")) == (
        [],
        ["skipped"],
        "3",
    )


def test_hostile_names_stay_text_in_every_format(saved):
    for rank in saved["ranks"]:
        rank["host"] = rank["threads"][0]["name"] = HOSTILE
    Path("r.json").write_text(json.dumps(saved))
    out = {
        name: bindcheck("report", "r.json", "--all", "--format", name).stdout for name in FORMATS
    }
    assert not any("\033" in text for text in out.values())
    assert parse_report(out["json"])["ranks"][0]["host"] == HOSTILE
    assert "<b>&" in ElementTree.fromstring(out["junit"]).find(".//failure").get("message")
    rows = list(csv.DictReader(out["csv"].splitlines()))
    assert [(row["rank"], row["thread"]) for row in rows] == [(r, t) for r in "012" for t in "01"]
    assert rows[0]["host"].startswith('\'=cmd|"a",<b>')


@pytest.mark.parametrize("topology", real_topologies())
def test_a_real_machine_goes_through_every_format(topology):
    launch = [
        "preview",
        "--topology",
        topology,
        "--cpus",
        "none",
        "--ranks-per-node",
        3,
        "--nodes",
        2,
        "--threads",
        700,
    ]
    report = report_of(BINDCHECK, *launch, "--output", "r.json")
    assert finding(report, "oversubscribed")["ranks"] == "0-5"
    assert not re.search(r"HostName|Serial|UUID|local_memory", json.dumps(report["topologies"]))
    for name in FORMATS:
        direct, again = bindcheck(*launch, "--format", name), bindcheck(
            "report", "r.json", "--format", name
        )
        assert direct.returncode == again.returncode == 1
        assert direct.stdout == again.stdout != ""
