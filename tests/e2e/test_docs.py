"""The manual says what the program does."""

import json
import os
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from harness import (
    BINDCHECK,
    CPUS,
    LAB,
    MPIEXEC,
    SCHEMA,
    SOURCE,
    is_openmpi,
    needs,
    needs_mpi,
    needs_root,
    run,
)

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]
ON_PATH = {"PATH": f"{Path(BINDCHECK).parent}:{os.environ['PATH']}"}
EXAMPLE = re.compile(
    r"^\$ (bindcheck (?:preview|plan|explain) (?:.*\\\n)*.*)\n((?:(?!```|\$ ).*\n)*)", re.M
)


def named_block(name):
    """The code in docs/policies.md whose first comment is its file's name."""
    text = (SOURCE / "docs" / "policies.md").read_text()
    [block] = [
        code
        for code in re.findall(r"^```\w+\n(.*?)^```", text, re.M | re.S)
        if f"# {name}\n" in code
    ]
    Path(name).write_text(block)


@pytest.mark.parametrize(
    "path",
    [
        "man/bindcheck.1",
        "share/bindcheck.bash",
        "docs/commands.md",
        "docs/policies.md",
        "docs/rules.md",
    ],
)
def test_the_generated_parts_match_the_tables(path):
    filled = run(Path(BINDCHECK).with_name("fill-manual"), SOURCE / path).stdout
    assert "BEGIN GENERATED" in filled
    assert filled == (SOURCE / path).read_text(), "run `make update-manual`"


@pytest.mark.parametrize(
    "command, output",
    [
        pytest.param(*example, id=f"{page.name}-{n}")
        for page in PAGES
        for n, example in enumerate(EXAMPLE.findall(page.read_text()))
    ],
)
def test_an_example_prints_what_it_shows(command, output):
    assert run("sh", "-c", command + " 2>&1", env=ON_PATH).stdout == output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]*)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_schema_describes_every_saved_field():
    saved = set(
        re.findall(r'(?:FIELD|LIST|LEVEL)\("(\w+)"', (SOURCE / "src/model/schema.c").read_text())
    )
    parts = json.loads(SCHEMA.read_text())["$defs"]
    del parts["finding"]
    assert saved == {name for part in parts.values() for name in part.get("properties", [])}


@needs_mpi
@pytest.mark.parametrize("threads, status", [(1, 0), (len(CPUS) + 1, 1)])
def test_the_ci_job_fails_only_a_bad_binding(threads, status):
    for name in ["binding.policy", "check-binding.sh"]:
        named_block(name)
    script = (
        Path("check-binding.sh")
        .read_text()
        .replace("mpiexec", MPIEXEC)
        .replace("OMP_NUM_THREADS=1", f"OMP_NUM_THREADS={threads}")
    )
    if len(json.loads(run(BINDCHECK, "--format", "json").stdout)["topologies"][0]["cores"]) < 2:
        pytest.skip("needs two cores")
    assert run("sh", "-c", script, env=ON_PATH).returncode == status
    assert (ElementTree.parse("binding.xml").find(".//failure") is not None) == bool(status)


@needs_mpi
@needs_root
@needs("slurmd", "slurmctld", "munged", "sbatch", "ip")
@pytest.mark.parametrize("threads, started", [(1, True), (len(CPUS) + 1, False)])
def test_the_preamble_stops_only_a_misbound_job(threads, started):
    named_block("job.sbatch")
    Path("app").write_text("#!/bin/sh\ntouch started\n")
    Path("app").chmod(0o755)
    env = {"SLURM_MPI_TYPE": "pmix" if is_openmpi() else "pmi2", "OMP_NUM_THREADS": threads}
    done = run(
        LAB / "slurm-up",
        "--",
        "env",
        *(f"{k}={v}" for k, v in env.items()),
        "sbatch",
        "--wait",
        "--nodes=1",
        "--ntasks-per-node=1",
        "--cpus-per-task=1",
        "job.sbatch",
        env=ON_PATH,
    )
    assert (done.returncode == 0) == Path("started").exists() == started
    assert ("[oversubscribed]" in Path("slurm-1.out").read_text()) != started
