"""Jobs too large to launch, through rank 0's real code."""

import json
import re
from pathlib import Path

from harness import BINDCHECK, bindcheck, finding, numbers, run

SCALE = Path(BINDCHECK).with_name("scale-bench")


def test_a_million_ranks_fit_200_lines_that_name_every_odd_node():
    done = run(SCALE, 8000, "table", timeout=600)
    lines = done.stdout.splitlines()
    assert len(lines) <= 200 and lines[-1].startswith("FAIL: 1024000 ranks on 8000 nodes")
    assert "7920 nodes alike" in done.stdout
    assert set(re.findall(r"00\d\d51", done.stdout)) == {f"{n:06}" for n in range(51, 8000, 100)}
    assert int(done.stderr.split()[1]) <= 256


def test_a_large_saved_report_gives_the_same_table():
    Path("r.json").write_text(run(SCALE, 200, "json").stdout)
    assert bindcheck("report", "r.json").stdout == run(SCALE, 200, "table").stdout != ""


def test_ten_thousand_threads_in_overlapping_masks_are_judged():
    report = json.loads(run(SCALE, "wide", "json").stdout)
    named = numbers(finding(report, "oversubscribed")["ranks"])
    cpus = set().union(*(numbers(report["ranks"][rank]["cpus"]) for rank in named))
    assert len(named) > 1200
    assert f"{8 * len(named)} threads on {len(cpus)} CPUs" in report["findings"][0]["message"]
