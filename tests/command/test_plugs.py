"""Plugs and BMCs, against loopback servers."""

import base64
import hashlib
import itertools
import json
import subprocess
import sys
import time

import pytest
from mock_meters import entity, first_shelly, redfish, shelly, tasmota
from pytest import approx
from results import codes

SECRET = "hunter2 &=é"
VARIABLES = {
    "shelly": "JOULEMARK_SHELLY_PASSWORD",
    "tasmota": "JOULEMARK_TASMOTA_PASSWORD",
    "home-assistant": "JOULEMARK_HOME_ASSISTANT_TOKEN",
    "redfish": "JOULEMARK_REDFISH_PASSWORD",
}
POWER = {"Power": {"PowerControl": [{"PowerConsumedWatts": 344, "PowerCapacityWatts": 800}]}}
METRICS = {"EnvironmentMetrics": {"PowerWatts": {"Reading": 374}, "EnergykWh": {"Reading": 36166}}}
UNREAD = {"EnvironmentMetrics": {"PowerWatts": {"Reading": None}}}


def later_shelly(status):
    return {"/shelly": {"gen": 3}, "/rpc/Shelly.GetStatus": status}


def look(machine, spec):
    (sensor,) = machine.json("sensors", "--sensor", spec)["sensors"]
    return sensor


def refusal(machine, spec):
    """What `run` says of the meter, having left the work undone."""
    done = machine.call("run", "--sensor", spec, "--", "touch", "worked")
    assert done.returncode == 2
    assert not (machine.folder / "worked").exists()
    assert "hunter2" not in done.stderr
    return done.stderr


def test_a_named_plug_takes_the_place_of_the_total(machine, device):
    machine.add_gpus(70)
    plug = device(shelly(), "digest", SECRET)
    machine.env["JOULEMARK_SHELLY_PASSWORD"] = SECRET
    run = machine.json("run", "--sensor", f"shelly:{plug.address}", "--", "sleep", "0.1")
    assert run["energy"]["boundary"] == ["wall"]
    assert run["energy"]["kind"] == "measured"
    assert run["energy"]["value"] == approx(120 * run["duration_s"], rel=0.005)
    assert run["idle"]["value"] == approx(120)
    assert [sensor["counted"] for sensor in run["sensors"]] == [False, True]
    assert plug.paths() == {"/shelly", "/rpc/Shelly.GetStatus"}
    assert not any("hunter2" in file.read_text() for file in machine.runs.glob("*/*"))
    # Twice a second at most, each time with Digest's challenge first.
    times = [at for _, path, at in plug.requests if path != "/shelly"]
    assert len(times) <= 2 * (2 + 2 * (times[-1] - times[0]))


MEASURED = [
    ("shelly", "digest", shelly(), "", 120),
    ("shelly", "basic", first_shelly(meters=[{"power": 61.5, "total": 9}]), "", 61.5),
    (
        "shelly",
        "basic",
        first_shelly(emeters=[{"power": p, "total": 9} for p in (1, 2)]),
        ",channel=1",
        2,
    ),
    ("shelly", "digest", later_shelly({"pm1:0": {"apower": 7.5}}), "", 7.5),
    ("shelly", "digest", later_shelly({"switch:0": {}, "em1:0": {"act_power": 50}}), "", 50),
    ("shelly", "digest", later_shelly({"em:0": {"total_act_power": 900}}), "", 900),
    ("tasmota", "query", tasmota(Total=3.185, Power=83), "", 83),
    ("tasmota", "query", tasmota(Total=3.185, Power=[5, 83]), ",channel=1", 83),
    ("home-assistant", "bearer", entity("0.125", "kW"), ",entity=sensor.desk", 125),
    ("redfish", "basic", redfish(Backplane={}, Server=POWER), "", 344),
    ("redfish", "basic", redfish(Server=POWER | METRICS), "", 374),
    ("redfish", "basic", redfish(Server=POWER | UNREAD), "", 344),
    ("redfish", "basic", redfish(Rack=METRICS, Blade=POWER), ",chassis=Blade", 344),
]


@pytest.mark.parametrize(("kind", "login", "pages", "settings", "watts"), MEASURED)
def test_each_meter_is_read_with_its_login(machine, device, kind, login, pages, settings, watts):
    secret = "hunter2.token" if login == "bearer" else SECRET
    meter = device(pages, login, secret)
    spec = f"{kind}:{meter.url}{settings}"
    assert VARIABLES[kind] in refusal(machine, spec)
    machine.env[VARIABLES[kind]] = "hunter2 mistyped"
    assert "refused the" in refusal(machine, spec)
    machine.env[VARIABLES[kind]] = secret
    sensor = look(machine, spec)
    assert sensor["power_w"] == watts
    assert sensor["boundary"] == ("system" if kind == "redfish" else "wall")
    assert "hunter2" not in json.dumps(sensor)
    asked = {path.split("&")[0] for path in meter.paths()}
    assert asked <= ({"/cm?cmnd=Status%2010"} if kind == "tasmota" else set(pages))


@pytest.mark.parametrize(
    ("kind", "pages", "settings", "cause"),
    [
        ("shelly", later_shelly({"switch:0": {"output": True}}), "", "does not measure power"),
        ("shelly", first_shelly(meters=[{"power": 0}]), "", "does not measure power"),
        (
            "shelly",
            first_shelly(meters=[{"power": 0, "total": 0, "is_valid": False}]),
            "",
            "no value",
        ),
        ("shelly", later_shelly({f"switch:{n}": {"apower": 5} for n in (0, 1)}), "", "channel=N"),
        ("shelly", shelly(), ",channel=1", "1 channel;"),
        ("shelly", shelly(power=lambda: -120), "", "shows -120 W"),
        ("shelly", {"/shelly": b"<html>"}, "", "did not answer in JSON"),
        ("shelly", {"/shelly": b" " * 2**21}, "", "longer than the limit"),
        ("shelly", {"/shelly": (302, {}, {"Location": "/relay/0?turn=off"})}, "", "not followed"),
        ("shelly", shelly(), "/relay/0?turn=off", "takes no query"),
        ("shelly", shelly(), ",chanel=0", "one of these settings: channel"),
        ("tasmota", {"/cm": {"StatusSNS": {}}}, "", "does not measure power"),
        ("home-assistant", entity("unavailable", "W"), ",entity=sensor.desk", "no value"),
        ("home-assistant", entity("21.5", "°C"), ",entity=sensor.desk", "the unit is none of"),
        ("home-assistant", {}, ",entity=sensor.desk", "no such entity"),
        ("home-assistant", {}, ",entity=../services", "name the plug's power"),
        ("redfish", redfish(Rack=POWER, Blade=POWER), "", "chassis=ID; the BMC lists: Rack, Blade"),
        ("redfish", redfish(Server=UNREAD), "", "no chassis shows its power"),
        ("redfish", {"/redfish/v1/Chassis": {"Members": [{"@odata.id": "/logout"}]}}, "", "none"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_meter_that_cannot_be_read_stops_the_run_first(
    machine, device, kind, pages, settings, cause
):
    meter = device(pages)
    assert cause in refusal(machine, f"{kind}:{meter.url}{settings}")
    assert not any("relay" in path or "logout" in path for path in meter.paths())


def test_a_plug_that_is_not_there_stops_the_run_first(machine, device):
    plug = device(shelly())
    plug.close()
    assert "refused or found no route" in refusal(machine, f"shelly:{plug.address}")


@pytest.mark.parametrize(
    "form",
    [
        "shelly:http://admin:hunter2@{}",
        "redfish:root:hunter2,/x@{}",
        "tasmota:{}/cm?user=admin&password=hunter2",
        "home-assistant:{},token=hunter2",
        "http://admin:hunter2@{}",
    ],
)
def test_a_secret_among_the_arguments_is_refused(machine, device, form):
    plug = device(shelly())
    assert "process list" in refusal(machine, form.format(plug.address))
    assert plug.requests == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_secret_is_read_from_a_file_however_it_was_saved(machine, device, encoding):
    bmc = device(redfish(Server=POWER), "basic", SECRET, user="me@site")
    (machine.folder / "secret").write_bytes(f"{SECRET}\r\n".encode(encoding))
    assert look(machine, f"redfish:{bmc.url},user=me@site,secret-file=secret")["power_w"] == 344


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    """Two that sign themselves, each as (certificate, key): one for the address, one for a name."""
    folder = tmp_path_factory.mktemp("tls")
    for file, name in {"address": "IP:127.0.0.1", "name": "DNS:idrac.invalid"}.items():
        words = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bmc"
        words += f" -addext subjectAltName={name} -out {file}.pem -keyout {file}.key"
        subprocess.run(words.split(), cwd=folder, check=True, capture_output=True)
    return [(folder / f"{file}.pem", folder / f"{file}.key") for file in ("address", "name")]


def pin_of(certificate):
    key = subprocess.check_output(
        ["openssl", "pkey", "-in", certificate[1], "-pubout", "-outform", "der"]
    )
    return "sha256//" + base64.b64encode(hashlib.sha256(key).digest()).decode()


def test_a_bmc_is_trusted_only_by_its_certificate_or_its_key(machine, device, certificates):
    machine.env["JOULEMARK_REDFISH_PASSWORD"] = SECRET
    fitting, misnamed = certificates
    bmc, other = (
        device(redfish(Server=POWER), "basic", SECRET, certificate=c) for c in certificates
    )
    assert "add ca=FILE or pin=" in refusal(machine, f"redfish:{bmc.address}")
    assert "certificate" in refusal(machine, f"redfish:{bmc.address},ca={misnamed[0]}")
    assert "pinned" in refusal(machine, f"redfish:{bmc.address},pin={pin_of(misnamed)}")
    assert "pin=" in refusal(machine, f"redfish:{other.address},ca={misnamed[0]}")
    assert bmc.requests == other.requests == []
    assert look(machine, f"redfish:{bmc.address},ca={fitting[0]}")["power_w"] == 344
    assert look(machine, f"redfish:{other.address},pin={pin_of(misnamed)}")["power_w"] == 344


def test_two_meters_of_one_machine_add_only_on_the_users_word(machine, device):
    one, two = (f"shelly:{device(shelly(lambda w=w: w)).address},refresh=0.1" for w in (100, 30))
    for suffix, watts in [("", 100), (",adds", 130)]:
        run = machine.measure(["sleep", "0.1"], "--sensor", one, "--sensor", two + suffix)
        assert run["mean_power"]["value"] == approx(watts, rel=0.005)
    done = machine.call("sensors", "--sensor", one, "--sensor", one + ",adds")
    assert "named twice" in done.stderr


def test_a_run_too_short_for_a_bmc_has_no_upper_bound_and_no_baseline(machine, device):
    bmc = device(redfish(Server=POWER))
    run = machine.measure(["true"], "--idle", "0.5", "--sensor", f"redfish:{bmc.url}")
    assert run["energy"]["high"] is None
    assert "--idle 60 would do" in run["idle"]["reason"]
    assert run["above_idle"]["value"] is None
    (note,) = (note for note in run["notes"] if note["code"] == "coarse-meter")
    assert "A run of 10 min 00 s would do" in note["text"]


def test_a_plug_that_hangs_leaves_a_gap_and_delays_no_other_sensor(machine, device):
    machine.add_gpus(70)
    plug = device(shelly())
    work = ["sh", "-c", "touch started; sleep 4.5"]
    options = ["--idle", "0", "--json", "-", "--sensor", f"shelly:{plug.address}"]
    process = machine.start("run", *options, "--", *work)
    machine.wait_until((machine.folder / "started").exists)
    plug.awake.clear()
    run = json.loads(process.communicate(timeout=60)[0])
    gpu, wall = run["sensors"]
    assert gpu["energy"]["value"] == approx(70 * run["duration_s"], rel=0.01)
    assert gpu["unseen_s"] == 0
    assert wall["unseen_s"] > 1.5
    assert wall["energy"]["value"] == approx(120 * wall["seen_s"], rel=0.005)
    assert run["energy"]["high"] is None
    assert {"unseen-time", "gauge-failed"} <= codes(run)


def test_a_password_that_stops_working_is_not_tried_again(machine, device):
    answers = itertools.chain(
        [{"meters": [{"power": 60, "total": 1}]}], itertools.repeat((401, {}))
    )
    plug = device(first_shelly() | {"/status": lambda: next(answers)})
    run = machine.measure(["sleep", "1.6"], "--sensor", f"shelly:{plug.address}")
    assert "sensor-lost" in codes(run)
    assert len(plug.requests) == 3


def test_the_interval_covers_a_load_that_a_plug_shows_late(machine, device):
    """The plug shows the mean of the second before, once a second."""

    def load():
        stamps = (machine.folder / name for name in ("began", "ended"))
        return [stamp.stat().st_mtime if stamp.exists() else 1e12 for stamp in stamps]

    def power():
        began, ended = load()
        tick = time.time() // 1
        return 50 + 150 * max(0, min(tick, ended) - max(tick - 1, began))

    work = ["sh", "-c", "touch began; sleep 3; touch ended"]
    run = machine.measure(work, "--sensor", f"shelly:{device(shelly(power)).address}")
    began, ended = load()
    true_j = 50 * run["duration_s"] + 150 * (ended - began)
    assert 0.3 * true_j < run["energy"]["low"] < true_j < run["energy"]["high"] < 1.7 * true_j
    assert "coarse-meter" in codes(run)


NAMES_A_METER = """
import joulemark, time
with joulemark.Meter(idle=0, sensor="shelly:{address},refresh=0.1") as meter:
    time.sleep(0.1)
print(meter.to_dict()["mean_power"]["value"])
try:
    joulemark.Meter(sensor=["shelly:admin:hunter2@{address}"]).start()
except ValueError as error:
    print(error)
"""


def test_python_names_a_meter_but_passes_on_no_secret(machine, device):
    machine.use_python_package()
    plug = device(shelly())
    script = NAMES_A_METER.format(address=plug.address)
    options = {"cwd": machine.folder, "env": machine.env, "text": True}
    power, message = subprocess.check_output([sys.executable, "-c", script], **options).splitlines()
    assert float(power) == approx(120, rel=0.005)
    assert "process list" in message
