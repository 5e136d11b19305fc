"""--format map."""

import re

import pytest

from harness import numbers, real_topologies
from jobs import Job, hostile_job, job_with_odd_nodes, one_cpu_each, preview

MAP = ("--format", "map")
ROW = re.compile(r"([\d,:.-]+) \[([^\]]*)\]")


def drawing(text):
    """What comes before the legend."""
    return text[: text.index("Each row")]


def cpus_of(ruler):
    span, _, stride = ruler.partition(":")
    return sorted(numbers(span))[:: int(stride or 1)]


def seats(text):
    """What one layout shows for each CPU."""
    found = {}
    for ruler, cells in ROW.findall(drawing(text)):
        found |= zip(cpus_of(ruler), cells.split(), strict=True)
    return found


def row(text, first, last):
    return " ".join(seats(text)[cpu] for cpu in range(first, last + 1))


def legend(text):
    return re.findall(r"^  (\S{1,2}) +\w", text[text.index("Each row") :], re.M)


def test_a_small_node_in_full():
    assert preview("--cpus", "list:0-1:1-2:4-5", "--threads", 2, *MAP).splitlines()[:13] == [
        "! node01: 2 packages, 2 NUMA domains, 8 cores, 16 CPUs",
        "",
        "package 0, NUMA 0, L3 0  package 1, NUMA 1, L3 1",
        "  0-3 [0! A! 1! . ]        4-7 [2  2  .  . ]",
        " 8-11 [.  .  .  . ]      12-15 [.  .  .  . ]",
        "A = ranks 0-1",
        "",
        "Each row starts with its CPU numbers; the CPUs of a core are stacked.",
        "  N  held by rank N",
        "  !  contested: more workers than CPUs",
        "  .  idle",
        "",
        "error: ranks 0-1 on node01 run 4 threads on 3 CPUs (0-2) [oversubscribed]",
    ]


def test_a_shared_mask_that_fits_is_not_contested():
    text = preview("--cpus", "list:0-3:0-3:4-7:4-7", "--threads", 2, *MAP)
    assert row(text, 0, 7) == "A A A A B B B B"
    assert "A = ranks 0-1   B = ranks 2-3\n" in text
    assert legend(text) == ["A", "."]


def test_only_the_cpus_that_are_short_are_contested():
    job = Job("--cpus", "list:0-3:0-7", "--threads", 3)
    job.pin(0, "0", "0", "3")
    job.pin(1, "4-7", "4-7", "4-7")
    assert row(job.render(*MAP), 0, 7) == "0! 1. 1. 0 1 1 1 1"


@pytest.mark.parametrize(
    "options, expected",
    [((), "0!"), (("--app-binds",), "0"), (("--ignore", "oversubscribed"), "0")],
)
def test_contested_follows_the_verdict(options, expected):
    assert seats(preview("--cpus", "list:0", "--threads", 4, *options, *MAP))[0] == expected


def test_workers_that_share_a_core():
    text = preview("--cpus", "list:0,8:4-5", "--threads", 2, *MAP)
    assert [seats(text)[cpu] for cpu in (0, 8, 4, 5)] == ["0*", "0*", "1", "1"]


def test_nodes_with_intruders_on_different_cpus_do_not_fold():
    job = Job("--cpus", "list:0-7", "--threads", 2, "--nodes", 2)
    for node in (0, 1):
        job.pin(node, "0", "1")
        job.nodes[node]["foreign_threads"] = [{"pid": 7, "name": "stray", "cpus": str(node)}]
    assert re.findall(r"0-3 \[(\S+) +(\S+)", job.render(*MAP)) == [("0&", "0"), ("1", "1&")]


def test_unavailable_and_isolated_cpus():
    job = Job("--cpus", "list:1-2", "--allowed", "1-15")
    job.nodes[0]["isolated_cpus"] = "2-3"
    text = job.render(*MAP)
    assert row(text, 0, 4) == "x 0 0~ ~ ."
    assert legend(text) == ["N", ".", "~", "x"]


def test_gpus_hang_below_their_cpus():
    job = Job("--cpus", "list:0-3:4-7")
    job.add_gpus("4-7,12-15", "0-3,8-11", "0-15")
    job.ranks[1]["setup"]["gpus"] = "0"
    assert job.render(*MAP).splitlines()[2:7] == [
        "package 0, NUMA 0, L3 0  package 1, NUMA 1, L3 1",
        "  0-3 [0 0 0 0]            4-7 [1 1 1 1]",
        " 8-11 [. . . .]          12-15 [. . . .]",
        "GPU cuda1                GPU cuda0: rank 1",
        "GPU cuda2",
    ]


@pytest.mark.parametrize(
    "topology, titles",
    [
        ("pack:1 numa:2 l3:2 core:1 pu:1", "package 0|NUMA 0|NUMA 1|L3 0|L3 1|L3 2|L3 3"),
        ("pack:1 l3:2 numa:2 core:1 pu:1", "package 0|L3 0|L3 1|NUMA 0|NUMA 1|NUMA 2|NUMA 3"),
        ("core:2 pu:4", "NUMA 0"),
    ],
)
def test_the_larger_level_is_the_outer(topology, titles):
    text = drawing(preview("--cpus", "list:0", *MAP, topology=topology))
    assert "|".join(re.findall(r"(?:package|NUMA|L3) \d", text)) == titles


def test_hybrid_cores_and_cpus_in_no_domain():
    job = Job("--cpus", "list:0")
    job.topology["efficiency_cpus"] = "2-3,10-11"
    del job.topology["numa_nodes"][1]
    text = job.render(*MAP)
    assert re.search(r"performance cores +efficiency cores", text)
    assert "package 1, no NUMA, L3 1, performance cores" in text


def test_what_is_unknown_is_said():
    job = Job("--cpus", "list:0-1:2-3:4-5")
    job.forget_topology()
    del job.ranks[1]["setup"]["launch_cpus"], job.ranks[1]["threads"][0]["cpus"]
    job.ranks[2]["threads"] = []
    text = job.render(*MAP)
    assert text.startswith("node01: topology unknown\n")
    assert row(text, 0, 6) == "0 0 . . 2. 2. ."
    assert "\nnot drawn, CPUs unknown: rank 1\nno workers: rank 2\n" in text


def test_nothing_is_known():
    job = Job("--cpus", "list:0")
    job.forget_topology()
    job.ranks[0] |= {"setup": {}, "threads": []}
    assert job.render(*MAP).startswith(
        "node01: topology unknown\n\nnot drawn, CPUs unknown: rank 0\n"
    )


def test_many_shared_masks_are_named_and_counted():
    arguments = ("--cpus", "map_cpu:" + ",".join(f"{cpu}*2" for cpu in range(40)), *MAP)
    text = preview(*arguments, topology="core:40 pu:1")
    assert len(set(seats(text).values())) == 40 and seats(text)[22] == "AA!"
    assert "AA = ranks 44-45" in text and "... and 8 more; --all lists them" in text
    assert "= ranks 78-79" in preview(*arguments, "--all", topology="core:40 pu:1")


@pytest.mark.parametrize("width", [20, 40, 80, 200])
@pytest.mark.parametrize(
    "topology, cpus",
    [("core:4 pu:2", 8), ("pack:2 numa:4 l3:3 core:8 pu:2", 384), ("pack:4 core:96 pu:4", 1536)],
)
def test_every_cpu_is_drawn_within_the_width(topology, cpus, width):
    text = preview("--cpus", one_cpu_each(cpus), *MAP, topology=topology, env={"COLUMNS": width})
    assert seats(text) == {cpu: str(cpu) for cpu in range(cpus)}
    assert max(map(len, text[: text.rindex("\n\n")].splitlines())) <= width


@pytest.mark.parametrize("path", real_topologies())
def test_real_machines(path):
    job = Job("--cpus", "none", "--ranks-per-node", 2, topology=path)
    text = drawing(job.render(*MAP, env={"COLUMNS": 80}))
    cells = [cell for _, cells in ROW.findall(text) for cell in cells.split()]
    assert len(cells) == len(numbers(job.topology["cpus"]))
    assert cells.count("A") == len(numbers(job.ranks[0]["setup"]["launch_cpus"]))
    assert len(re.findall(r"\bGPU \w", text)) == len(job.topology.get("gpus", []))
    assert max(map(len, text.splitlines())) <= 80


def test_equal_nodes_fold():
    text = preview("--cpus", "list:0-3:4-7", "--nodes", 10000, *MAP)
    assert text.splitlines()[:2] == [
        "node[00001-10000]: 2 packages, 2 NUMA domains, 8 cores, 16 CPUs",
        "10000 nodes alike, each with 2 ranks; the rank numbers are those of node00001",
    ]
    assert text.count("package 0") == 1


def test_what_is_cut_is_counted():
    job = job_with_odd_nodes(150, 100)
    text = job.render(*MAP)
    drawn = len(re.findall(r"^! node\d+:", text, re.M))
    assert len(text.splitlines()) <= 200 and drawn > 10
    assert (
        f"\n{100 - drawn} more nodes in {100 - drawn} other layouts, flagged: "
        f"node[{51 + drawn:03}-150]\n--all draws every layout\n" in text
    )
    assert len(re.findall(r"^! node\d+:", job.render(*MAP, "--all"), re.M)) == 100


def test_quiet_is_as_for_the_table():
    assert preview("--cpus", "list:0:0", "--quiet", *MAP) == preview(
        "--cpus", "list:0:0", "--quiet"
    )


def test_colour_changes_no_text():
    arguments = ("--cpus", "list:0:0:4-5", *MAP)
    colored = preview(*arguments, "--color", "always")
    assert "\x1b[1;97;41mA!\x1b[0m" in colored
    assert re.sub(r"\x1b\[[\d;]*m", "", colored) == preview(*arguments)


def test_hostile_names_stay_printable_and_within_the_width():
    text = hostile_job().render(*MAP, env={"COLUMNS": 40})
    assert re.fullmatch(r"[ -~\n]*", text)
    assert max(map(len, drawing(text).splitlines())) <= 40
