"""Writes a few small machines into the folder that it is given."""

import sys
from pathlib import Path


def under(folder: str, **files: object) -> dict[str, object]:
    return {f"{folder}/{name}": content for name, content in files.items()}


def chip(number: int, name: str, **files: object) -> dict[str, object]:
    return under(f"sys/class/hwmon/hwmon{number}", name=name, **files)


def zone(place: str, name: str, **files: object) -> dict[str, object]:
    return under(f"sys/class/powercap/intel-rapl:{place}", name=name, energy_uj=5, **files)


def process(pid: int, parent: int, threads: int = 1, **files: object) -> dict[str, object]:
    stat = f"{pid} (a) b) S {parent}{' 0' * 11} 7 8 0 0 {threads} 0 99 0"
    return under(f"proc/{pid}", stat=stat, **files)


def variables(**values: object) -> dict[str, object]:
    return {f"${name}": value for name, value in values.items()}


PMU = "sys/bus/event_source/devices/power"
SEEDS = [
    zone("0", "package-0", max_energy_range_uj=9, constraint_0_max_power_uw=65000000)
    | {"proc/cpuinfo": "model name: A 64-Core\nflags: a hypervisor\n"},
    zone("0", "package-0-die-0") | zone("0:0", "dram") | zone("1", "package-0-die-1"),
    under(PMU, cpumask="0-1,4", type=9)
    | {f"{PMU}/events/energy-pkg": "event=0x02", f"{PMU}/events/energy-pkg.scale": "2.3e-10"}
    | {"sys/devices/system/cpu/modalias": "ven0002"},
    chip(0, "amdgpu", device="0000:03:00.0", power1_average=9)
    | {"sys/class/kfd/kfd/topology/nodes/0/properties": "a 0\nsimd_count 4\nlocation_id 768"}
    | variables(ROCR_VISIBLE_DEVICES="0,GPU-1", HIP_VISIBLE_DEVICES=0, CUDA_VISIBLE_DEVICES=1),
    chip(0, "amdgpu", in1_label="vddnb", power1_input=9) | chip(1, "xe", energy2_input=9),
    chip(0, "power_meter", power1_oem_info="Module Power Socket 0", power1_average=9)
    | chip(1, "power_meter", power1_average=9, power1_average_interval=50),
    chip(0, "ina3221", in1_label="VDD_IN", in1_input=5, curr1_input=2, in2_label="VDD_SYS_GPU"),
    under("sys/class/power_supply/B", type="Battery", status="Discharging", power_now=-9)
    | under("sys/class/dmi/id", sys_vendor="QEMU", product_name="a")
    | {"sys/firmware/acpi/platform_profile": "quiet"},
    process(2, 0, 2)
    | process(3, 2, comm="a", maps="/nvidia-uvm\n")
    | {"proc/2/task/2/children": 3},
    process(2, 0)
    | process(3, 2)
    | {"proc/3/fd/4": "socket:[7]", "proc/net/tcp": "0: 00:0050 0:0 0A 0:0 0:0 0 9 0 7\n"},
    under("sys/fs/cgroup/job", **{"cpu.stat": "usage_usec 5", "a/cgroup.procs": "1\n3\n"})
    | {"proc/stat": "cpu 1 2 3 4 5 6 7", "proc/self/timens_offsets": "boottime -5 7"}
    | {"proc/self/ns/pid": "pid:[1]", "proc/sys/kernel/random/boot_id": "a"},
    process(2, 0, cmdline="slurmstepd: [7.0]")
    | variables(SLURM_PROCID=1, SLURM_STEP_NUM_TASKS=2, SLURM_JOB_ID=7, SLURM_STEP_ID=0)
    | variables(SLURM_GTIDS="0,1", SLURM_STEP_NODELIST="n[1-2]", SLURMD_NODENAME="n1"),
    process(2, 0, cmdline="hydra_pmi_proxy --control-port a:1")
    | variables(PMI_RANK=0, PMI_SIZE=2, MPI_LOCALNRANKS=2),
    variables(OMPI_COMM_WORLD_RANK=0, OMPI_COMM_WORLD_SIZE=2, OMPI_COMM_WORLD_LOCAL_SIZE=1),
    variables(JOULEMARK_JOB="a", JOULEMARK_RANK=0, JOULEMARK_RANKS=2),
]

for number, seed in enumerate(SEEDS):
    entries = (f"{name}\n{content}" for name, content in seed.items())
    Path(sys.argv[1], f"seed-{number}").write_text("\f".join(entries))
