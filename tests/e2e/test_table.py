"""The table: what it shows of a small job, and how it folds a large one."""

import re

import pytest

from harness import numbers
from jobs import Job, hostile_job, job_with_odd_nodes, one_cpu_each, preview

BIG = "pack:2 numa:2 core:32 pu:1"


def rows(table):
    return [line.split() for line in table.splitlines() if re.match(r"[ !] node\d", line)]


def test_a_small_job_in_full():
    assert preview("--cpus", "list:0-1:1-2:4-5", "--threads", 2).splitlines()[:8] == [
        "node01: 2 packages, 2 NUMA domains, 8 cores, 16 CPUs",
        "",
        "  HOST    RANK  CPUS  CORES  NUMA  PKG  THREADS",
        "! node01     0  0-1   0-1    0     0    worker x2",
        "! node01     1  1-2   1-2    0     0    worker x2",
        "  node01     2  4-5   4-5    1     1    worker x2",
        "",
        "error: ranks 0-1 on node01 run 4 threads on 3 CPUs (0-2) [oversubscribed]",
    ]


def test_folding_starts_above_64_ranks():
    assert len(rows(preview("--cpus", "list:0-7", "--nodes", 64))) == 64
    folded = preview("--cpus", "list:0-7", "--nodes", 65)
    assert len(rows(folded)) == 1
    assert "-- node[01-65]: 65 nodes alike, each with 1 rank\n" in folded
    assert "-- folded: --all shows every rank and thread\n" in folded


def test_a_sound_node_of_128_ranks_takes_a_row_for_each_domain():
    assert [" ".join(row) for row in rows(preview("--cpus", one_cpu_each(128), topology=BIG))] == [
        "node01 0-31 0-31 0-31 0 0 32 ranks of 1 CPU: worker",
        "node01 32-63 32-63 32-63 1 0 32 ranks of 1 CPU: worker",
        "node01 64-95 64-95 64-95 2 1 32 ranks of 1 CPU: worker",
        "node01 96-127 96-127 96-127 3 1 32 ranks of 1 CPU: worker",
    ]


def test_the_odd_node_stands_out():
    job = Job("--cpus", one_cpu_each(128), "--nodes", 5, topology=BIG)
    job.bind(2 * 128 + 41, "40")
    table = job.render()
    assert "-- node[01-02,04-05]: 4 nodes alike" in table and "-- node03: 128 ranks\n" in table
    assert [row[:4] for row in rows(table) if row[0] == "!"] == [["!", "node03", "296-297", "40"]]


def test_errors_come_before_warnings():
    job = Job("--cpus", "list:0-3:4-7", "--nodes", 40)
    job.bind(2, "0-15")
    job.bind(3, "0-15")
    job.bind(60, "0")
    job.bind(61, "0")
    assert re.findall(r"^-- (node\d+):", job.render(), re.M) == ["node31", "node02"]


def test_many_odd_nodes_fit_200_lines_and_are_all_counted():
    table = job_with_odd_nodes(300, 200).render()
    shown = re.findall(r"^-- node\d+: 16 ranks$", table, re.M)
    cut = re.search(r"-- (\d+) more nodes in \1 other layouts, flagged: node\[(.*)\]", table)
    assert len(table.splitlines()) <= 200
    assert len(shown) > 20 and len(shown) + int(cut[1]) == 200
    assert numbers(cut[2]) == set(range(101 + len(shown), 301))
    assert max(map(len, table[: table.index("\nerror:")].splitlines())) <= 100


def test_odd_nodes_that_lack_room_show_their_flagged_ranks():
    job = Job("--cpus", one_cpu_each(128), "--nodes", 40, topology=BIG)
    for node in range(2, 40):
        job.bind(node * 128 + node + 1, str(node))
    assert re.search(
        r"-- node03: 128 ranks\n! node03 +258-259 +2 .*\n  ... and 126 more ranks\n", job.render()
    )


def test_a_long_list_of_cut_nodes_wraps():
    job = job_with_odd_nodes(300, 200)
    for rank in job.ranks:
        rank["host"] = f"rack{rank['node']}-blade1.cluster.example"
    table = job.render()
    cut = re.search(r"^-- \d+ more nodes.*\n(   .*\n)+", table, re.M)[0]
    assert len(table.splitlines()) <= 200
    assert max(map(len, cut.splitlines())) <= 100
    assert re.search(r"and\s+\d+\s+more\n$", cut)


def test_findings_that_are_cut_are_counted():
    job = Job("--cpus", one_cpu_each(128), "--nodes", 30, topology=BIG)
    for node in range(30):
        job.bind(node * 128 + node + 1, str(node))
    assert (
        "error: 12 not shown, on node[19-30]; --all lists every finding [oversubscribed]\n"
        in job.render("--ignore", "idle-cores")
    )
    assert job.render("--all", "--quiet").count("[oversubscribed]") == 30


def pinned_job(nodes):
    job = Job("--cpus", "list:0-3,8-11", "--threads", 4, "--nodes", nodes)
    for rank in range(nodes):
        job.pin(rank, "0", "1", "2", "3")
    return job


def test_pinned_workers_get_a_row_each():
    assert pinned_job(1).render().splitlines()[3:6] == [
        "  node01     0  0-3,8-11  0-3    0     0    worker x4",
        "                0         0      0     0      0: worker",
        "                1         1      0     0      1: worker",
    ]


def test_pinned_workers_do_not_flood_the_log():
    assert [" ".join(row) for row in rows(pinned_job(64).render())] == [
        "node01 0 0-3,8-11 0-3 0 0 worker x4; pinned to 0-3"
    ]


def test_all_shows_every_rank_and_thread():
    table = preview("--cpus", "list:0-3:4-7", "--threads", 4, "--nodes", 100, "--all")
    assert [int(row[1]) for row in rows(table)] == list(range(200))
    assert table.count(" 3: worker\n") == 200 and "folded" not in table


def test_quiet_leaves_the_findings_and_the_verdict():
    assert (
        preview("--cpus", "list:0-3:4-7", "--threads", 4, "--quiet") == "PASS: 2 ranks on 1 node\n"
    )


@pytest.mark.parametrize("cpus, color", [("list:0:0", "1;31"), ("list:0-15:0-15", "1;33")])
def test_colour_follows_severity_and_changes_no_text(cpus, color):
    colored = preview("--cpus", cpus, "--color", "always")
    assert f"\n\x1b[{color}m!\x1b[0m node01" in colored
    assert re.sub(r"\x1b\[[\d;]*m", "", colored) == preview("--cpus", cpus)


def test_a_scattered_allocation_is_counted():
    assert (
        preview("--cpus", "list:1", "--allowed", "1-7,9-15,17-23,25-31,33-39,41-47", topology=BIG)
        .replace("\n  ", " ")
        .splitlines()[0]
        .endswith("; the job may use 42 CPUs (1-7,9-15,17-23,25-31,...)")
    )


def test_a_rank_without_threads_leaves_no_trailing_space():
    job = Job("--cpus", "list:0-3")
    job.ranks[0]["threads"] = []
    assert "\n  node01     0  0-3   0-3    0     0\n" in job.render()


def test_hostile_names_stay_printable():
    assert re.fullmatch(r"[ -~\n]*", hostile_job().render("--all"))
