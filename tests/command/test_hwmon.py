"""hwmon chips and batteries, on simulated sysfs trees with the kernel's links."""

import os

import pytest
from pytest import approx
from results import check_measured, codes

CARD = "pci0000:00/0000:03:00.0"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")


def add_chip(machine, device, on_device=None, **files):
    """Returns the folder of the chip's files."""
    links, parent = machine.sysfs / "class/hwmon", machine.sysfs / "devices" / device
    links.mkdir(parents=True, exist_ok=True)
    chip = parent / "hwmon" / f"hwmon{len(list(links.iterdir()))}"
    chip.mkdir(parents=True)
    (links / chip.name).symlink_to(os.path.relpath(chip, links))
    (chip / "device").symlink_to(f"../../../{parent.name}")
    (chip / "subsystem").symlink_to(os.path.relpath(links, chip))
    write(chip, files)
    write(parent, {"power/runtime_status": "active", **(on_device or {})})
    return chip


def add_acpi_meter(machine, number, watts, label=""):
    files = {"name": "power_meter", "power1_oem_info": label, "power1_average_interval": 50}
    add_chip(
        machine, f"LNXSYSTM:00/ACPI000D:0{number}", files | {"power1_average": round(watts * 1e6)}
    )


def add_rapl(machine, number=0, name="package-0"):
    write(machine.sysfs / f"class/powercap/intel-rapl:{number}", {"name": name, "energy_uj": 5})


def add_supply(machine, name, **files):
    write(machine.sysfs / "class/power_supply" / name, files)


def survey(machine, *options):
    sensors = machine.json("sensors", *options)["sensors"]
    return [(sensor["boundary"], sensor["role"], sensor["power_w"]) for sensor in sensors]


@pytest.mark.parametrize(
    "files",
    [
        {"power1_input": 45000000},
        {"power1_average": 45000000},
        {"power1_average": 45000000, "power1_input": 45000000},
    ],
)
def test_fault_13_an_amd_card_is_read_by_whichever_file_it_has(machine, files):
    add_chip(machine, CARD, name="amdgpu", power1_cap=300000000, **files)
    run = machine.measure(["sleep", "0.2"])
    assert run["energy"]["boundary"] == ["gpu-board"]
    assert run["energy"]["value"] / run["duration_s"] * 10 == approx(450, rel=0.002)


def test_a_sleeping_card_is_not_read_until_the_work_wakes_it(machine):
    chip = add_chip(machine, CARD, {"power/runtime_status": "suspended"}, name="amdgpu")
    os.mkfifo(chip / "power1_average")  # whoever opens it waits for ever
    run = machine.measure(["true"])
    assert run["sensors"][0]["energy"]["value"] is None
    assert "asleep" in str(run["notes"])
    assert "sensor-hung" not in codes(run)

    (chip / "power1_average").unlink()
    write(chip, {"power1_average": 45000000})
    wake = f"sleep 0.1; echo active > {chip}/device/power/runtime_status; sleep 0.5"
    run = machine.measure(["sh", "-c", wake])
    assert run["mean_power"]["value"] == approx(45, rel=0.002)
    assert run["energy"]["high"] is None


def test_an_apu_counts_only_where_rapl_does_not(machine):
    add_chip(machine, CARD, name="amdgpu", power1_input=15000000, in1_label="vddnb")
    assert survey(machine) == [("cpu-package", "part", 15)]
    assert machine.json("sensors")["blind_spots"] == []
    add_rapl(machine)
    assert survey(machine) == [("cpu-package", "part", None), ("cpu-package", "whole", 15)]


def test_an_mi300a_holds_its_cpu(machine):
    add_rapl(machine)
    add_chip(machine, CARD, {"device": "0x74a0"}, name="amdgpu", power1_input=500000000)
    assert survey(machine) == [("cpu-package", "whole", None), ("module", "part", 500)]


@pytest.mark.parametrize(
    ("variables", "options", "watts"),
    [
        ({}, [], [30, 40, 50]),
        ({"ROCR_VISIBLE_DEVICES": "0"}, [], [50]),
        ({"ROCR_VISIBLE_DEVICES": "2,1", "HIP_VISIBLE_DEVICES": "1"}, [], [30]),
        ({"CUDA_VISIBLE_DEVICES": "2"}, [], [40]),
        ({"HIP_VISIBLE_DEVICES": ""}, [], []),
        ({"ROCR_VISIBLE_DEVICES": "GPU-4e2a"}, [], [30, 40, 50]),
        ({"ROCR_VISIBLE_DEVICES": "0"}, ["--gpu", "all"], [30, 40, 50]),
        ({}, ["--gpu", "none"], []),
    ],
)
def test_amd_cards_are_chosen_in_rocms_order(machine, variables, options, watts):
    nodes = machine.sysfs / "class/kfd/kfd/topology/nodes"
    write(nodes, {"0/properties": "cpu_cores_count 8\nsimd_count 0\nlocation_id 0\ndomain 0"})
    for node, bus in [(2, 3), (3, 4), (1, 5)]:
        add_chip(machine, f"pci0000:00/0000:0{bus}:00.0", name="amdgpu", power1_input=bus * 10**7)
        text = f"cpu_cores_count 0\nsimd_count 416\nlocation_id {bus << 8}\ndomain 0"
        write(nodes, {f"{node}/properties": text})
    machine.env |= variables
    assert [power for _, _, power in survey(machine, *options)] == watts


def replay(path, *values):
    """A command that puts the values into the file in turn, each whole."""
    steps = (f"echo {value} > {path}.new; mv {path}.new {path}; sleep 0.3" for value in values)
    return ["sh", "-c", "; ".join(steps)]


def test_fault_6_a_dip_of_an_intel_counter_adds_nothing(machine):
    chip = add_chip(machine, CARD, name="i915", energy1_input=9000000000000)
    add_chip(machine, CARD, name="i915_gt0", energy1_input=4000000000000)
    run = machine.measure(replay(chip / "energy1_input", 150000000, 9000060000000))
    assert len(run["sensors"]) == 1
    assert run["energy"]["value"] == approx(60, abs=0.01)
    assert "counter-jumped" in codes(run)


def test_an_xe_cards_package_is_not_added_to_it(machine):
    chip = add_chip(machine, CARD, name="xe", energy1_input=10**6, energy2_input=10**6)
    work = replay(chip / "energy1_input", 31 * 10**6)
    work[2] = f"echo 21000000 > {chip}/energy2_input; {work[2]}"
    assert machine.measure(work)["energy"]["value"] == approx(30, abs=0.01)
    (chip / "energy1_input").unlink()
    run = machine.measure(replay(chip / "energy2_input", 41 * 10**6))
    assert run["energy"]["value"] == approx(20, abs=0.01)
    assert "only its package" in str(run["notes"])


@pytest.mark.parametrize(
    ("rails", "watts"),
    [
        ({"VDD_IN": 10, "VDD_CPU_GPU_CV": 5, "VDD_SOC": 2}, 10),
        ({"VDD_GPU_SOC": 20, "VDD_CPU_CV": 8, "VIN_SYS_5V0": 6, "NC": 9, "VDDQ_VDD2_1V8AO": 2}, 34),
        ({"GPU": 1, "CPU": 2, "SOC": 3, "CV": 4, "VDDRQ": 5, "SYS5V": 6}, 21),
        ({"VDD_GPU": 30, "VDD_CPU_SOC_MSS": 10, "VIN_SYS_5V0": 5}, 55),
        ({"VDD_GPU_SOC": 20, "VDD_CPU_CV": 8}, None),
        ({"VDD_IN": 10, "fan": 1}, None),
    ],
)
def test_a_jetsons_rails_are_counted_once(machine, rails, watts):
    add_chip(machine, "i2c-2/2-0044", name="ina238", power1_input=55000000)
    pairs = list(rails.items())
    for first in range(0, len(pairs), 3):
        files = {"in7_label": "sum of shunt voltages", "in7_input": 9000, "curr4_input": 9000}
        for n, (label, draw) in enumerate(pairs[first : first + 3], 1):
            files |= {f"in{n}_label": label, f"in{n}_input": 5000, f"curr{n}_input": draw * 200}
        add_chip(machine, f"i2c-1/1-004{first}", name="ina3221", **files)
    assert survey(machine) == ([("module", "part", approx(watts))] if watts else [])


def test_an_old_jetson_is_read_and_its_gpu_is_not_added(machine):
    machine.add_gpus(2)
    files = {"rail_name_0": "POM_5V_IN", "in_power0_input": 4500}
    files |= {"rail_name_1": "POM_5V_GPU", "in_power1_input": 2000}
    write(machine.sysfs / "bus/i2c/drivers/ina3221x/6-0040/iio:device0", files)
    assert machine.measure(["sleep", "0.1"])["mean_power"]["value"] == approx(4.5, rel=0.002)


@pytest.mark.parametrize(
    ("gpu", "boundary", "watts"),
    [
        (None, ["module"], 500),
        ("NVIDIA GH200 480GB", ["module"], 350),
        ("NVIDIA GB200", ["cpu-package", "gpu-board"], 440),
    ],
)
def test_graces_meters_are_counted_once(machine, gpu, boundary, watts):
    for number, (part, draw) in enumerate(
        {"Module": 500, "Grace": 90, "CPU": 60, "SysIO": 1}.items()
    ):
        add_acpi_meter(machine, number, draw, f"{part} Power Socket 0")
    if gpu:
        machine.add_gpus(350, names=gpu, tick_s=0)
    power = machine.measure(["sleep", "0.3"])["mean_power"]
    assert power["boundary"] == boundary
    check_measured(power, watts)


def test_of_several_sensors_of_the_system_one_counts(machine):
    add_acpi_meter(machine, 0, 4294967.295)
    add_acpi_meter(machine, 1, 210)
    add_acpi_meter(machine, 2, 211)
    run = machine.measure(["true"])
    assert [sensor["counted"] for sensor in run["sensors"]] == [True, False]
    assert run["mean_power"]["value"] == approx(210, rel=0.005)


def test_batteries_are_read_together_and_only_off_the_mains(machine):
    add_supply(machine, "BAT0", type="Battery", status="Discharging", power_now=-9000000)
    old = {"current_now": 500000, "voltage_now": 12000000}
    add_supply(machine, "CMB1", type="Battery", status="Discharging", **old)
    add_supply(machine, "BAT2", type="Battery", status="Not charging", power_now=7000000)
    add_supply(
        machine, "mouse", type="Battery", status="Discharging", scope="Device", power_now=1000
    )
    add_supply(machine, "AC", type="Mains", online=0)
    assert survey(machine) == [("system", "whole", 15)]
    machine.add_gpus(4)
    run = machine.measure(["sleep", "0.2"])
    assert run["energy"]["boundary"] == ["gpu-board"]
    assert run["sensors"][1]["mean_power"]["value"] == approx(15, rel=0.005)
    add_supply(machine, "AC", online=1)
    assert [boundary for boundary, _, _ in survey(machine)] == ["gpu-board"]


def test_a_byte_that_is_no_text_in_sysfs_costs_the_run_none_of_its_facts(machine):
    write(machine.sysfs, {"firmware/acpi/platform_profile": ""})
    (machine.sysfs / "firmware/acpi/platform_profile").write_bytes(b"qu\xffiet\n")
    machine.call("run", "--idle", "0", "true")
    assert machine.json("show")["provenance"]["power_mode"]["profile"] == "qu\ufffdiet"
