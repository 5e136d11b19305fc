"""GPUs and NICs: in the files of real machines, and live on made-up nodes."""

import os
import re
import shlex
import stat
import sys
from collections import Counter
from pathlib import Path

import pytest

from device_tree import APPLICATION, SIDES, Node, needs_namespace, nvidia_uuid
from harness import (
    BINDCHECK,
    MPIEXEC,
    TOPOLOGIES,
    alarms,
    bindcheck,
    finding,
    needs,
    needs_root,
    needs_topologies,
    needs_two_cpus,
    numbers,
    real_topologies,
    report_of,
    run,
)

APP = [sys.executable, "-c", APPLICATION]
DEVICE_RULES = {"remote-gpu", "gpu-sharing", "remote-nic"}
UNKNOWN = "unknown"
needs_mpi = pytest.mark.skipif(not MPIEXEC, reason="needs $MPIEXEC")


@pytest.fixture
def node(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("CUDA_", "ROCR_", "HIP_", "ZE_", "NCCL_", "UCX_NET", "FI_", "HFI_")):
            monkeypatch.delenv(name)
    return Node(tmp_path / "node")


def devices(report, which):
    return report["topologies"][0].get(which, [])


def names(report, field, rank=0):
    """The devices in a field of a rank's setup, as text; None if it is unset."""
    mask = report["ranks"][rank]["setup"].get(field)
    listed = devices(report, "nics" if field == "nics" else "gpus")
    return None if mask is None else " ".join(listed[i]["name"] for i in sorted(numbers(mask)))


def gpus(report, rank=0):
    if report["ranks"][rank]["setup"].get("gpu_doubt"):
        assert names(report, "gpus", rank) is None
        return UNKNOWN
    return names(report, "gpus", rank)


def probe(node, **env):
    return report_of(*node.command(BINDCHECK), env=env)


def launch(node, *ranks):
    """Each rank is a side of the node, and the settings to run there with."""
    line = []
    for side, *settings in ranks:
        line += [
            ":",
            "-n",
            1,
            "taskset",
            "-c",
            SIDES[side],
            "env",
            *settings,
            BINDCHECK,
            "--format",
            "json",
        ]
    return report_of(*node.command(*shlex.split(MPIEXEC), *line[1:-2]))


def watch(node, *actions, **env):
    done = run(
        *node.command(BINDCHECK, "run", "--output", "report.json", "--", *APP, *actions, "sleep:2"),
        env=env,
    )
    assert done.returncode == 0, done.stderr
    return report_of(BINDCHECK, "report", "report.json")


def ps(node, *programs, prefix=()):
    """Each program is a side and its actions. All are started, judged and ended."""
    script = ""
    for rank, (side, *actions) in enumerate(programs):
        words = [*prefix, "taskset", "-c", SIDES[side], *APP, *actions, "announce:", "sleep:100"]
        script += (
            f"mkfifo up{rank}; PMI_RANK={rank} PMI_SIZE={len(programs)} "
            f"{shlex.join(map(str, words))} >up{rank} & "
            f'read pid <up{rank}; pids="$pids $pid"\n'
        )
    script += '"$@" $pids; status=$?; kill $pids; wait; exit $status'
    return report_of(*node.command("sh", "-c", script, "sh", BINDCHECK, "ps", "--measure", "0.1"))


def preview(topology, *options):
    return report_of(BINDCHECK, "preview", "--topology", topology, *options)


def machine(name):
    return next(TOPOLOGIES.glob(f"{name}*.xml"))


class TestFiles:
    ETHERNET = {"turin": ["mlx5_1", "mlx5_2"], "azure": ["mlx5_an0"]}
    VENDORS = {"10de": "nvidia", "1002": "amd"}

    @pytest.mark.parametrize("path", real_topologies())
    def test_devices_are_those_of_the_sources(self, path):
        notes = (TOPOLOGIES / "SOURCES.md").read_text().split(f"## {path.name}")[1].split("##")[0]
        report = preview(path, "--cpus", "none", "--ranks-per-node", 1)
        found = devices(report, "gpus")
        cards = re.search(r"GPUs: (\d+) PCI \((.*?)\)", notes)
        count, ids = (int(cards[1]), cards[2].split(", ")) if cards else (0, [])
        partitions = re.search(r"(\d+) rsmi", notes)
        assert len({gpu["address"] for gpu in found}) == count
        assert len({gpu["name"] for gpu in found}) == (int(partitions[1]) if partitions else count)
        assert {gpu["kind"] for gpu in found} == {self.VENDORS[pair[:4]] for pair in ids}

        rdma, network = re.search(r"NICs: OpenFabrics (.*); network (.*)", notes).groups()
        fabric = set(rdma.split(", ")) - {"none", *self.ETHERNET.get(path.stem.split("-")[0], [])}
        if rdma == "none":
            fabric = set(re.findall(r"hsi\d", network))
        assert sorted(nic["name"] for nic in devices(report, "nics")) == sorted(fabric)

    @needs_topologies
    @pytest.mark.parametrize(
        "name, domains",
        [
            ("tioga", [3, 3, 1, 1, 0, 0, 2, 2]),
            ("sapphirerapids", [3, 1, 7, 5]),
            ("lassen", [0, 0, 8, 8]),
        ],
    )
    def test_gpus_are_in_runtime_order_beside_their_domains(self, name, domains):
        topology = preview(machine(name), "--cpus", "map_cpu:8")["topologies"][0]
        cpus = {numa["id"]: numbers(numa["cpus"]) for numa in topology["numa_nodes"]}
        assert [gpu["index"] for gpu in topology["gpus"]] == list(range(len(domains)))
        for gpu, domain in zip(topology["gpus"], domains):
            assert numbers(gpu["cpus"]) <= cpus[domain]

    @needs_topologies
    @pytest.mark.parametrize(
        "name, kinds",
        [
            ("tioga", {"slingshot": 4}),
            ("lassen", {"infiniband": 4}),
            ("turin", {"infiniband": 2, "down": 2}),
        ],
    )
    def test_nics_have_their_fabric_whatever_their_name(self, name, kinds):
        report = preview(machine(name), "--cpus", "map_cpu:8")
        assert Counter(nic["kind"] for nic in devices(report, "nics")) == kinds

    @needs_topologies
    @pytest.mark.parametrize(
        "name", ["tioga", "tuolumne-mi300a-cpx", "lassen", "turin", "sapphire"]
    )
    @pytest.mark.parametrize("ranks, each", [(4, 1), (8, 1), (3, 2), (4, 2), (2, 4), (4, 4)])
    def test_plans_raise_no_alarm(self, name, ranks, each):
        plan = bindcheck(
            "plan",
            "--topology",
            machine(name),
            "--ranks-per-node",
            ranks,
            "--gpus-per-rank",
            each,
            "--launcher",
            "masks",
        )
        report = preview(machine(name), *plan.stdout.split(), "--expect", f"gpus-per-rank={each}")
        assert alarms(report) == set()

    @needs_topologies
    def test_the_fix_for_remote_gpus_cures_them(self):
        wrong = preview(machine("tioga"), "--cpus", "map_cpu:0,16,32,48", "--gpus", "0:2:4:6")
        fix = finding(wrong, "remote-gpu")["fix"]
        assert "the GPU rsmi4" in fix
        assert alarms(preview(machine("tioga"), *fix.split("all ranks: ")[1].split())) == set()

    @needs_topologies
    def test_a_plan_keeps_to_one_vendor(self):
        done = bindcheck(
            "plan",
            "--topology",
            machine("threadripper"),
            "--ranks-per-node",
            1,
            "--gpus-per-rank",
            2,
            "--launcher",
            "masks",
        )
        assert done.returncode == 2 and "needs 2 GPUs" in done.stderr


@needs_namespace
def test_a_node_without_devices_shows_none(node):
    node.add_management_vga()
    node.add_integrated_graphics()
    node.add_nic("mlx5_0", 0x61, link="Ethernet")
    table = run(*node.command(BINDCHECK), env={"CUDA_VISIBLE_DEVICES": 0, "NCCL_IB_HCA": "mlx5_0"})
    assert "RANK" in table.stdout and not re.search("GPU|NIC", table.stdout)


@needs_namespace
class TestNvidia:
    @pytest.mark.parametrize(
        "value, expected",
        [
            ("2", "cuda2"),
            ("3, 1", "cuda1 cuda3"),
            ("", ""),
            ("0,2,-1,1", "cuda0 cuda2"),
            ("1,4,2", "cuda1"),
            ("NoDevFiles", ""),
            (nvidia_uuid(1), "cuda1"),
            ("GPU-33,0", "cuda0 cuda3"),
            ("GPU-", ""),
            ("GPU-99", ""),
            ("1x", UNKNOWN),
            ("9" * 30, UNKNOWN),
            ("MIG-" + nvidia_uuid(0) + "/1/0", UNKNOWN),
        ],
    )
    def test_visible_devices(self, node, value, expected):
        node.add_nvidia()
        assert gpus(probe(node, CUDA_VISIBLE_DEVICES=value)) == expected

    def test_indexes_count_only_what_may_be_opened(self, node):
        node.add_nvidia()
        whole = probe(node)
        node.remove("dev/nvidia3", "dev/nvidia1")
        part = probe(node, CUDA_VISIBLE_DEVICES=1)
        assert (gpus(whole), names(whole, "usable_gpus")) == (None, None)
        assert (gpus(part), names(part, "usable_gpus")) == ("cuda3", "cuda1 cuda3")
        assert part["topologies"] == whole["topologies"]

    def test_a_container_that_shows_only_its_own_card(self, node):
        node.add_nvidia()
        node.remove("dev/nvidia3", "dev/nvidia2", "dev/nvidia1", *node.nvidia_information()[:3])
        assert gpus(probe(node, CUDA_VISIBLE_DEVICES=0)) == "cuda3"

    def test_unlike_cards_need_an_order_or_uuids(self, node):
        node.add_nvidia(models=(0x2330, 0x20B0))
        assert gpus(probe(node, CUDA_VISIBLE_DEVICES=1)) == UNKNOWN
        assert gpus(probe(node, CUDA_VISIBLE_DEVICES=1, CUDA_DEVICE_ORDER="PCI_BUS_ID")) == "cuda1"
        assert gpus(probe(node, CUDA_VISIBLE_DEVICES="GPU-11")) == "cuda1"

    def test_under_mps_only_uuids_are_known(self, node):
        node.add_nvidia()
        assert gpus(probe(node, CUDA_MPS_PIPE_DIRECTORY="pipes", CUDA_VISIBLE_DEVICES=0)) == UNKNOWN
        assert (
            gpus(probe(node, CUDA_MPS_PIPE_DIRECTORY="pipes", CUDA_VISIBLE_DEVICES="GPU-22"))
            == "cuda2"
        )

    def test_mig_clouds_only_its_own_card(self, node):
        node.add_nvidia()
        node.write("proc/driver/nvidia/capabilities/gpu3/mig/gi1/access", "DeviceFileMinor: 12")
        assert gpus(probe(node, CUDA_VISIBLE_DEVICES=0)) == UNKNOWN
        assert gpus(probe(node, CUDA_VISIBLE_DEVICES="GPU-22")) == "cuda2"

    @pytest.mark.parametrize("value, fails", [("1", False), ("1,2", True)])
    def test_gpus_per_rank_counts_the_visible_ones(self, node, value, fails):
        node.add_nvidia()
        report = report_of(
            *node.command(BINDCHECK, "--expect", "gpus-per-rank=1"),
            env={"CUDA_VISIBLE_DEVICES": value},
        )
        assert ("expectation" in alarms(report)) == fails

    def test_gpus_that_cannot_be_known_leave_gpus_per_rank_untested(self, node):
        node.add_nvidia()
        report = report_of(
            *node.command(BINDCHECK, "--expect", "gpus-per-rank=3"),
            env={"CUDA_VISIBLE_DEVICES": 0, "CUDA_MPS_PIPE_DIRECTORY": "/tmp/mps"},
        )
        assert "expectation" not in alarms(report) and finding(report, "untested")

    def test_a_sleeping_card_is_not_asked(self, node):
        node.add_nvidia()
        node.write("sys/bus/pci/devices/0000:1a:00.0/power/runtime_status", "suspended")
        assert gpus(probe(node, CUDA_VISIBLE_DEVICES=nvidia_uuid(0))) == UNKNOWN

    def test_a_driver_that_never_answers_holds_nothing_up(self, node):
        node.add_nvidia()
        node.remove("dev/nvidia0")
        for path in node.nvidia_information():
            path.unlink()
            os.mkfifo(path)
        assert gpus(probe(node, CUDA_VISIBLE_DEVICES=0)) == UNKNOWN
        assert gpus(watch(node, CUDA_VISIBLE_DEVICES=nvidia_uuid(0))) == UNKNOWN

    @needs("strace")
    def test_indexes_are_resolved_without_entering_the_driver(self, node):
        node.add_nvidia()
        report = report_of(
            *node.command("strace", "-f", "-o", "calls", "-e", "trace=/^open", BINDCHECK),
            env={"CUDA_VISIBLE_DEVICES": 1, "ASAN_OPTIONS": "detect_leaks=0"},
        )
        assert gpus(report) == "cuda1"
        assert not re.search("/dev/nvidia|information", Path("calls").read_text())


@needs_namespace
class TestAmd:
    @pytest.mark.parametrize(
        "env, expected",
        [
            ({}, None),
            ({"ROCR": "2"}, "rsmi2"),
            ({"ROCR": ""}, ""),
            ({"ROCR": "1,1,2"}, "rsmi1"),
            ({"ROCR": "3,7,0"}, "rsmi3"),
            ({"ROCR": "GPU-AB02"}, "rsmi2"),
            ({"ROCR": "GPU-ab"}, ""),
            ({"ROCR": "3,2", "HIP": "1"}, "rsmi2"),
            ({"ROCR": "2", "HIP": "2"}, ""),
            ({"ROCR": "2,3", "CUDA": "1"}, "rsmi3"),
            ({"HIP": "0", "CUDA": "1"}, "rsmi0"),
            ({"HIP": "1,1,2"}, "rsmi1 rsmi2"),
            ({"HIP": ""}, UNKNOWN),
        ],
    )
    def test_visible_devices(self, node, env, expected):
        node.add_amd()
        assert gpus(probe(node, **{f"{k}_VISIBLE_DEVICES": v for k, v in env.items()})) == expected

    def test_partitions_share_their_card_s_address(self, node):
        node.add_amd(partitions=(6, 6))
        assert [gpu["address"] for gpu in devices(probe(node), "gpus")] == (
            ["0001:c2:00.0"] * 6 + ["0000:c2:00.0"] * 6
        )

    def test_a_cgroup_renumbers_but_leaves_the_topology_alone(self, node):
        node.add_amd(partitions=(3, 3, 3, 3))
        whole = probe(node)
        node.hide_amd(*range(7), 8, 9, 11)
        part = probe(node, ROCR_VISIBLE_DEVICES=1)
        assert gpus(part) == "rsmi10"
        assert part["topologies"] == whole["topologies"]

    def test_hidden_partitions_of_unlike_cards_are_unknown(self, node):
        node.add_amd(partitions=(1, 6))
        assert gpus(probe(node, ROCR_VISIBLE_DEVICES=0)) == "rsmi0"
        node.hide_amd(0)
        assert gpus(probe(node, ROCR_VISIBLE_DEVICES=0)) == UNKNOWN

    def test_beside_nvidia_cards_cuda_s_variable_is_theirs(self, node):
        node.add_amd()
        node.add_nvidia()
        assert gpus(probe(node, CUDA_VISIBLE_DEVICES=1)) == "cuda1"
        assert gpus(probe(node, CUDA_VISIBLE_DEVICES="", ROCR_VISIBLE_DEVICES=2)) == "rsmi2"


@needs_namespace
class TestIntel:
    @pytest.mark.parametrize("driver", ["i915", "xe"])
    @pytest.mark.parametrize(
        "mask, hierarchy, expected",
        [
            ("", "", None),
            ("1", "FLAT", "ze1"),
            ("3,9,0", "COMBINED", "ze0 ze3"),
            ("1", "COMPOSITE", "ze2 ze3"),
            ("1.0,0.2", "COMPOSITE", "ze2"),
            ("1", "", UNKNOWN),
            ("0.1", "FLAT", UNKNOWN),
            ("0.0.1", "COMPOSITE", UNKNOWN),
            ("x", "FLAT", UNKNOWN),
        ],
    )
    def test_affinity_mask(self, node, driver, mask, hierarchy, expected):
        node.add_intel(driver)
        assert (
            gpus(probe(node, ZE_AFFINITY_MASK=mask, ZE_FLAT_DEVICE_HIERARCHY=hierarchy)) == expected
        )

    def test_single_tiles_need_no_hierarchy(self, node):
        node.add_integrated_graphics()
        node.add_intel(tiles=1)
        assert gpus(probe(node, ZE_AFFINITY_MASK=1)) == "ze1"
        assert gpus(probe(node, ZE_AFFINITY_MASK=1, ZE_ENABLE_PCI_ID_DEVICE_ORDER=1)) == UNKNOWN


@needs_namespace
class TestNics:
    def test_fabrics(self, node):
        node.add_nic("mlx5_10", 1)
        node.add_nic("mlx5_2", 2, state="1: DOWN")
        node.add_nic("mlx5_3", 3, link="Ethernet")
        node.add_nic("hfi1_0", 4, vendor=0x8086)
        node.add_nic("rdmap5s0", 5, vendor=0x1D0F, link="Unspecified")
        node.add_nic("cxi0", 6, side=1, vendor=0x17DB)
        node.write("sys/class/infiniband/rxe0/ports/1/link_layer", "Ethernet")
        report = probe(node, FI_CXI_DEVICE_NAME="cxi0")
        assert {nic["name"]: nic["kind"] for nic in devices(report, "nics")} == {
            "mlx5_10": "infiniband",
            "mlx5_2": "down",
            "hfi1_0": "omni-path",
            "rdmap5s0": "efa",
            "cxi0": "slingshot",
        }
        assert names(report, "nics") == "cxi0"

    @needs_two_cpus
    @pytest.mark.parametrize(
        "closer, remote", [({}, True), ({"state": "1: DOWN"}, False), ({"link": "Ethernet"}, False)]
    )
    def test_only_a_working_nic_of_the_fabric_is_closer(self, node, closer, remote):
        node.add_nic("mlx5_0", 1, side=0, **closer)
        node.add_nic("mlx5_1", 2, side=1)
        node.add_nic("mlx5_2", 3, side=1)
        report = report_of(
            *node.command("taskset", "-c", SIDES[0], BINDCHECK), env={"NCCL_IB_HCA": "=mlx5_1:1"}
        )
        assert ("remote-nic" in alarms(report)) == remote


@needs_namespace
@pytest.mark.parametrize(
    "junk", ["", "-1", "9" * 5000, "\x1b[2J%n%s,:.-\n" * 900, "0-4000000000"], ids=range(5)
)
def test_malformed_files_and_values_still_give_a_report(node, junk):
    node.add_nvidia()
    node.add_amd()
    node.add_intel()
    node.add_nic("mlx5_0", 1)
    node.remove("dev/nvidia0")
    for top in "sys", "proc":
        for directory, _, files in os.walk(node.root / top):
            for name in files:
                Path(directory, name).write_text(junk)
    report = probe(
        node,
        **dict.fromkeys(
            [
                "CUDA_VISIBLE_DEVICES",
                "ROCR_VISIBLE_DEVICES",
                "HIP_VISIBLE_DEVICES",
                "ZE_AFFINITY_MASK",
                "UCX_NET_DEVICES",
                "NCCL_IB_HCA",
                "HFI_UNIT",
            ],
            junk,
        ),
        ZE_FLAT_DEVICE_HIERARCHY="FLAT",
    )
    assert gpus(report) == UNKNOWN and not alarms(report) & DEVICE_RULES


@pytest.fixture
def confine(node):
    """Gives the words that run a command in a real device cgroup, with one NVIDIA card."""
    own = re.search(r":devices:(.*)", Path("/proc/self/cgroup").read_text())
    parent = Path(f"/sys/fs/cgroup/devices{own[1] if own else '/absent'}")
    if not os.access(parent, os.W_OK):
        pytest.skip("needs a writable version 1 device cgroup")
    made = []

    def words(allowed_minor):
        made.append(parent / f"bindcheck-test-{os.getpid()}-{len(made)}")
        made[-1].mkdir()
        for minor in {0, 1, 2, 3} - {allowed_minor}:
            (made[-1] / "devices.deny").write_text(f"c 60:{minor} rwm")
        return ["sh", "-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"', made[-1]]

    node.add_nvidia()
    for minor in range(4):
        node.remove(f"dev/nvidia{minor}")
        # Major 60 is set aside for experiments, so no real card is behind these.
        os.mknod(node.root / f"dev/nvidia{minor}", stat.S_IFCHR | 0o666, os.makedev(60, minor))
    yield words
    for cgroup in made:
        cgroup.rmdir()


@needs_namespace
@needs_mpi
@needs_two_cpus
class TestLaunches:
    def test_ranks_beside_their_gpus_pass(self, node):
        node.add_nvidia()
        report = launch(node, (0, "CUDA_VISIBLE_DEVICES=1"), (1, "CUDA_VISIBLE_DEVICES=2"))
        assert [gpus(report, 0), gpus(report, 1)] == ["cuda1", "cuda2"]
        assert not alarms(report) & DEVICE_RULES

    def test_every_rank_on_gpu_0(self, node):
        node.add_nvidia()
        slurm_sets = "CUDA_VISIBLE_DEVICES=0", "ROCR_VISIBLE_DEVICES=0"
        report = launch(node, (0, *slurm_sets), (1, *slurm_sets))
        assert finding(report, "gpu-sharing")["ranks"] == "0-1"
        assert finding(report, "remote-gpu")["ranks"] == "1"
        assert "CUDA_VISIBLE_DEVICES=0" in str(finding(report, "remote-gpu"))
        assert "cuda2 or cuda3" in finding(report, "remote-gpu")["fix"]

    def test_mig_instances_are_not_shared(self, node):
        node.add_nvidia()
        report = launch(
            node,
            *[(side, f"CUDA_VISIBLE_DEVICES=MIG-{nvidia_uuid(0)}/{side + 1}/0") for side in (0, 1)],
        )
        assert gpus(report, 1) == UNKNOWN and not alarms(report) & DEVICE_RULES

    @needs_root
    def test_equal_strings_in_two_cgroups_are_two_gpus(self, node, confine):
        report = launch(
            node,
            (0, "CUDA_VISIBLE_DEVICES=0", *confine(2)),
            (1, "CUDA_VISIBLE_DEVICES=0", *confine(0)),
        )
        assert [gpus(report, 0), gpus(report, 1)] == ["cuda1", "cuda3"]
        assert not alarms(report) & DEVICE_RULES


@needs_namespace
class TestApplications:
    CUDA_STARTS = [f"touch:/dev/nvidia{minor}" for minor in range(4)]

    def test_run_shows_the_card_with_a_context(self, node):
        node.add_nvidia()
        report = watch(node, *self.CUDA_STARTS, "context:/dev/nvidia1")
        assert (gpus(report), names(report, "used_gpus")) == (None, "cuda2")

    @needs_two_cpus
    def test_ps_finds_ranks_that_all_chose_gpu_0(self, node):
        node.add_nvidia()
        report = ps(node, *[(side, *self.CUDA_STARTS, "context:/dev/nvidia3") for side in (0, 1)])
        assert alarms(report) & DEVICE_RULES == {"gpu-sharing", "remote-gpu"}

    @needs_two_cpus
    def test_open_cards_are_not_used_cards(self, node):
        node.add_nvidia()
        report = ps(node, *[(side, "touch:/dev/nvidia3") for side in (0, 1)])
        assert names(report, "used_gpus") is None and not alarms(report) & DEVICE_RULES

    def test_ps_looks_at_the_process_s_own_dev(self, node):
        node.add_nvidia()
        contain = (
            "mkdir own; touch own/nvidia0 own/null own/urandom; mount --bind own /dev; " 'exec "$@"'
        )
        report = ps(node, (0,), prefix=["unshare", "--mount", "sh", "-ec", contain, "sh"])
        assert gpus(report) == "cuda3"

    @needs_root
    def test_ps_does_not_guess_at_another_cgroup(self, node, confine):
        report = ps(node, (0,), prefix=["env", "CUDA_VISIBLE_DEVICES=0", *confine(0)])
        assert gpus(report) == UNKNOWN

    @needs_root
    @needs_two_cpus
    @pytest.mark.parametrize("opened, shared", [(CUDA_STARTS, True), ([], False)])
    def test_in_another_cgroup_only_open_cards_are_spare(self, node, confine, opened, shared):
        for minor in range(4):
            node.remove(f"dev/nvidia{minor}")
            node.add_device_file(f"nvidia{minor}")
        report = ps(
            node, *[(side, *opened, "context:/dev/nvidia3") for side in (0, 1)], prefix=confine(3)
        )
        assert names(report, "used_gpus") == "cuda0"
        assert alarms(report) & DEVICE_RULES == ({"gpu-sharing", "remote-gpu"} if shared else set())

    @pytest.mark.skipif(
        os.readlink("/proc/self/ns/pid") != "pid:[4026531836]",
        reason="needs the host's PID namespace",
    )
    def test_amd_compute_queues_count_but_copy_queues_do_not(self, node):
        node.add_amd()
        report = ps(node, (0, "open:/dev/kfd", "queue:0,1001", "queue:1,1003"))
        assert names(report, "used_gpus") == "rsmi1"

    @pytest.mark.parametrize(
        "driver, counters",
        [
            ("i915", "drm-engine-compute:\t0 ns,drm-engine-compute:\t8123 ns"),
            ("xe", "drm-total-cycles-ccs:\t7000,drm-cycles-ccs:\t12"),
        ],
    )
    def test_intel_cards_with_engine_time_count(self, node, driver, counters):
        node.add_intel(driver, tiles=1)
        report = ps(
            node,
            (0, "open:/dev/dri/renderD128", "open:/dev/dri/renderD129", f"counters:{counters}"),
        )
        assert names(report, "used_gpus") == "ze1"
