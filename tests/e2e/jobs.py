"""Jobs for the tests of the formats: previews, and saved reports edited into what no preview gives."""

import json
from pathlib import Path

from harness import SMALL, bindcheck

HOSTILE = "<img src=x onerror=alert(1)></script>\"'&amp;\x1b[2J\n"


def preview(*arguments, topology=SMALL, **options):
    return output_of("preview", "--topology", topology, *arguments, **options)


def output_of(*arguments, **options):
    done = bindcheck(*arguments, **options)
    assert done.returncode in (0, 1) and done.stdout, done.stderr
    return done.stdout


def one_cpu_each(ranks):
    return "map_cpu:" + ",".join(map(str, range(ranks)))


class Job:
    """A previewed job, to edit and then to render."""

    def __init__(self, *arguments, **options):
        self.report = json.loads(preview(*arguments, "--format", "json", **options))
        self.ranks, self.nodes = self.report["ranks"], self.report["nodes"]
        self.topology = self.report["topologies"][0]
        # These are derived, and would contradict the edits.
        for rank in self.ranks:
            del rank["cpus"]
        for node in self.nodes:
            del node["allocation"]

    def bind(self, rank, cpus):
        self.ranks[rank]["setup"]["launch_cpus"] = cpus
        self.pin(rank, *[cpus] * len(self.ranks[rank]["threads"]))

    def pin(self, rank, *masks):
        for thread, cpus in zip(self.ranks[rank]["threads"], masks, strict=True):
            thread["cpus"] = cpus

    def add_gpus(self, *local_cpus):
        self.topology["gpus"] = [
            {"name": f"cuda{i}", "kind": "nvidia", "index": i, "cpus": cpus}
            for i, cpus in enumerate(local_cpus)
        ]

    def forget_topology(self):
        self.report["topologies"] = [{"id": 0, "cpus": "", "cores": []}]

    def save(self):
        Path("job.json").write_text(json.dumps(self.report))
        return "job.json"

    def render(self, *arguments, **options):
        return output_of("report", self.save(), *arguments, **options)


def job_with_odd_nodes(nodes, odd):
    """Nodes of 16 ranks. On each of the last 'odd', another pair of ranks has one CPU."""
    job = Job("--cpus", one_cpu_each(16), "--nodes", nodes)
    pairs = [(mover, cpu) for cpu in range(16) for mover in range(16) if mover != cpu]
    for node, (mover, cpu) in zip(range(nodes - odd, nodes), pairs):
        job.bind(node * 16 + mover, str(cpu))
    return job


def hostile_job():
    """Every text that a report can show is HOSTILE, and findings quote them."""
    job = Job("--cpus", "list:0-1:2-3", "--threads", 2)
    job.report["job"] |= {"id": HOSTILE, "caveat": HOSTILE}
    job.add_gpus("0-3,8-11")
    job.topology["gpus"][0]["name"] = HOSTILE
    job.nodes[0] |= {
        "host": HOSTILE,
        "unknown": HOSTILE,
        "foreign_threads": [{"pid": 7, "name": HOSTILE, "cpus": "0"}],
    }
    for rank in job.ranks:
        rank["host"] = rank["threads"][0]["name"] = HOSTILE
        rank["setup"] |= {
            "gpus": "0",
            "quotas": [{"cgroup": 1, "name": HOSTILE, "millicpus": 1000}],
        }
    return job
