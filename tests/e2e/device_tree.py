"""Made-up nodes: the files that GPU and NIC drivers would show, and a way to run a
command with them mounted over the real paths, in a mount namespace of its own."""

import os
import subprocess
from pathlib import Path

import pytest

from harness import CPUS

UNSHARE = ["unshare", "--mount"] + ([] if os.geteuid() == 0 else ["--map-root-user"])
MOUNT = """
for name in null zero random urandom; do mount --bind /dev/$name "$0/dev/$name"; done
mount --rbind /dev/shm "$0/dev/shm"
for path in sys/class sys/bus/pci proc/driver dev; do mount --rbind "$0/$path" /$path; done
exec "$@"
"""

# A device is local to one of the first two CPUs, which makes the other one remote.
SIDES = (CPUS * 2)[:2]

# A program that acts as a GPU runtime does. Its arguments are ACTION:ARGUMENT.
APPLICATION = """
import mmap, os, pathlib, subprocess, sys, time
kept = []
for action, argument in (word.split(":", 1) for word in sys.argv[1:]):
    if action in ("open", "touch", "context"):
        kept.append(fd := os.open(argument, os.O_RDWR))
    if action in ("touch", "context"):
        kept.append(mmap.mmap(fd, 2 << 20 if action == "context" else 64 << 10))
    if action == "queue":
        kind, gpu_id = argument.split(",")
        queue = pathlib.Path(f"/sys/class/kfd/kfd/proc/{os.getpid()}/queues/{kind}{gpu_id}")
        queue.mkdir(parents=True)
        (queue / "type").write_text(kind)
        (queue / "gpuid").write_text(gpu_id)
    if action == "counters":
        os.mkdir("fdinfo")
        for fd, line in zip(kept, argument.split(",")):
            pathlib.Path(f"fdinfo/{fd}").write_text(f"pos:\\t0\\n{line}\\n")
        subprocess.run(["mount", "--bind", "fdinfo", f"/proc/{os.getpid()}/fdinfo"], check=True)
    if action == "announce":
        print(os.getpid(), flush=True)
    if action == "sleep":
        time.sleep(float(argument))
os._exit(0)
"""


def can_mount():
    try:
        return (
            subprocess.run(
                UNSHARE + ["mount", "--rbind", "/proc/sys", "/proc/driver"], capture_output=True
            ).returncode
            == 0
        )
    except OSError:
        return False


needs_namespace = pytest.mark.skipif(not can_mount(), reason="needs a private mount namespace")


def nvidia_uuid(card):
    return f"GPU-{card}{card}c0ffee-1234-5678-9abc-def012345678"


class Node:
    def __init__(self, root):
        self.root = Path(root)
        self.render_minor = 128
        self.kfd_nodes = 0
        for path in "sys/class/net", "sys/bus/pci/devices", "proc/driver", "dev/shm":
            (self.root / path).mkdir(parents=True)
        for name in "null", "zero", "random", "urandom":
            self.write(f"dev/{name}", "")
        for interface in Path("/sys/class/net").iterdir():
            self.link(f"sys/class/net/{interface.name}", interface.resolve())

    def command(self, *words):
        return [*UNSHARE, "sh", "-ec", MOUNT, self.root, *words]

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(f"{text}\n")

    def link(self, path, target):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).symlink_to(target)

    def remove(self, *paths):
        for path in paths:
            (self.root / path).unlink()

    def add_device_file(self, name):
        self.write(f"dev/{name}", "")
        os.truncate(self.root / "dev" / name, 2 << 20)

    def add_pci(self, address, driver, vendor, side=0, model=0x2330):
        device = f"sys/bus/pci/devices/{address}"
        self.write(f"{device}/vendor", f"{vendor:#06x}")
        self.write(f"{device}/device", f"{model:#06x}")
        self.write(f"{device}/local_cpulist", SIDES[side])
        self.write(f"{device}/power/runtime_status", "active")
        self.write(f"sys/bus/pci/drivers/{driver}/bind", "")
        self.link(f"sys/bus/pci/drivers/{driver}/{address}", f"../../devices/{address}")
        return device

    def add_render_node(self, device=None):
        minor = self.render_minor
        self.render_minor += 1
        self.add_device_file(f"dri/renderD{minor}")
        if device:
            self.write(f"{device}/drm/renderD{minor}/dev", f"226:{minor}")
        return minor

    def add_management_vga(self):
        self.write(self.add_pci("0000:03:00.0", "ast", 0x1A03) + "/drm/card0/dev", "226:0")

    def add_nvidia(self, models=(0x2330,) * 4):
        """Cards 0 and 1 are on side 0, the rest on side 1. Their minors descend."""
        self.add_device_file("nvidiactl")
        for card, model in enumerate(models):
            address, minor = f"0000:{0x1a + 0x30 * card:02x}:00.0", len(models) - 1 - card
            self.add_pci(address, "nvidia", 0x10DE, int(card > 1), model)
            self.add_device_file(f"nvidia{minor}")
            self.write(
                f"proc/driver/nvidia/gpus/{address}/information",
                f"Model: \t\t Made-up GPU\nIRQ:   \t\t 18\nGPU UUID: \t {nvidia_uuid(card)}\n"
                f"Bus Location: \t {address}\nDevice Minor: \t {minor}\nGPU Excluded:\t No",
            )
            self.write(f"proc/driver/nvidia/capabilities/gpu{minor}/mig/.keep", "")

    def nvidia_information(self):
        return sorted(self.root.glob("proc/driver/nvidia/gpus/*/information"))

    def add_kfd_node(self, gpu_id, **properties):
        node = f"sys/class/kfd/kfd/topology/nodes/{self.kfd_nodes}"
        self.kfd_nodes += 1
        self.write(f"{node}/gpu_id", gpu_id)
        self.write(f"{node}/properties", "\n".join(f"{k} {v}" for k, v in properties.items()))

    def add_amd(self, partitions=(1, 1, 1, 1)):
        """The driver takes the cards in falling PCI order. GPU n has the id 1000+n."""
        self.add_device_file("kfd")
        self.add_kfd_node(0, cpu_cores_count=8, simd_count=0, location_id=0, drm_render_minor=0)
        for card, count in enumerate(partitions):
            domain = len(partitions) - 1 - card
            device = self.add_pci(f"{domain:04x}:c2:00.0", "amdgpu", 0x1002, int(card > 1))
            for partition in range(count):
                gpu = self.kfd_nodes - 1
                self.add_kfd_node(
                    1000 + gpu,
                    simd_count=152,
                    location_id=0xC200 | partition,
                    domain=domain,
                    drm_render_minor=self.add_render_node(None if partition else device),
                    unique_id=0xAB00000000000000 + (gpu << 48),
                )

    def hide_amd(self, *gpus):
        """Outside a reader's device cgroup, a KFD node is listed but cannot be read."""
        for gpu in gpus:
            node = f"sys/class/kfd/kfd/topology/nodes/{gpu + 1}"
            self.remove(f"{node}/gpu_id", f"{node}/properties", f"dev/dri/renderD{128 + gpu}")

    def add_intel(self, driver="i915", tiles=2):
        for card in range(2):
            device = self.add_pci(f"0000:{0x18 + 0x40 * card:02x}:00.0", driver, 0x8086, card)
            self.add_render_node(device)
            for tile in range(tiles):
                self.write(
                    f"{device}/tile{tile}/gt{tile}/id"
                    if driver == "xe"
                    else f"{device}/drm/card{card}/gt/gt{tile}/id",
                    tile,
                )

    def add_integrated_graphics(self):
        self.add_render_node(self.add_pci("0000:00:02.0", "i915", 0x8086))

    def add_nic(self, name, bus, side=0, vendor=0x15B3, link="InfiniBand", state="4: ACTIVE"):
        address = f"0000:{bus:02x}:00.0"
        directory = f"sys/class/{'cxi' if name.startswith('cxi') else 'infiniband'}/{name}"
        self.add_pci(address, "nic", vendor, side)
        self.link(f"{directory}/device", f"../../../bus/pci/devices/{address}")
        if not name.startswith("cxi"):
            self.write(f"{directory}/ports/1/link_layer", link)
            self.write(f"{directory}/ports/1/state", state)
