"""A ReFrame test that holds a partition's default launch to a binding policy.

reframe -c reframe_bindcheck.py -r -S num_tasks=8 -S threads=16 -S policy=/path/to/site.policy
"""

import json
import os
import shlex

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import run_before, sanity_function, variable


@rfm.simple_test
class BindingCheck(rfm.RunOnlyRegressionTest):
    descr = "Ranks and threads land on the right CPUs"
    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    sourcesdir = None
    executable = "bindcheck"
    keep_files = ["binding.html"]

    threads = variable(int, value=1)
    policy = variable(str, value="")

    @run_before("run")
    def state_the_binding(self) -> None:
        self.num_cpus_per_task = self.num_cpus_per_task or self.threads
        self.env_vars["OMP_NUM_THREADS"] = str(self.threads)
        self.executable_opts = [
            "--fail-on=warning",
            f"--expect=threads={self.threads}",
            "--output=binding.json",
            "--output=binding.html",
        ]
        # Any other value leaves the number to ReFrame or the scheduler.
        if self.num_tasks and self.num_tasks > 0:
            self.executable_opts.append(f"--expect=ranks={self.num_tasks}")
        if self.policy:
            self.executable_opts.append(f"--policy={shlex.quote(self.policy)}")

    @sanity_function
    def nothing_is_wrong(self) -> object:
        with open(os.path.join(self.stagedir, "binding.json"), encoding="utf-8") as file:
            report = json.load(file)
        faults = [
            f"{f['rule']}: {f['message']}" for f in report["findings"] if f["severity"] != "note"
        ]
        return sn.assert_eq(faults, [], msg="{0}")
