"""What is stored is its user's own, and holds no secret that was typed."""

import os
import shutil
import stat
import subprocess

import pytest

KEY = "hf_" + "a1B2" * 8
SECRETS = {"issued": KEY, "url": "https://me:hunter2hunter2@example.org/m"}


def store_with_every_command(machine, text="plain", **options):
    """Each text that a command takes and stores holds `text`. Returns all that was printed."""
    script = '"$0" mark begin "$1"; "$0" mark end "$1" 1; "$0" mark metric loss 1'
    marking = ["sh", "-c", script, machine.program, text]
    machine.write("log.csv", "seconds,watts\n0,10\n1,10\n2,10\n")
    machine.write("marks.csv", f"name,begin,end,units,unit\n{text},0,1,1,{text}\n")
    machine.write("rows.csv", f"name,source,citation,boundary,joules\n{text},paper,{text},wall,5\n")
    machine.write(
        "study.yaml",
        f"contenders: [{{name: '{text}', command: 'echo {{data}}'}}]\n"
        f"matrix: {{data: ['{text}']}}\nrepeats: none\n",
    )
    name, quick = f"--name={text}", ["--idle=0"]
    bench = [f"--units=1 {text}", f"-n{text}", "-L", "x", text, f"--prepare=echo {text}"]
    search = [f"--param=x={text},b", "--minimize=loss", "--trials=2"]
    printed = ""
    for command in (
        ["run", name, *quick, "--", *marking],
        ["bench", name, *quick, "-r1", "-w0", *bench, "echo {x}"],
        ["search", name, *quick, *search, "--", *marking[:-1], "{x}"],
        ["study", *quick, "--json=-", "study.yaml"],
        ["fit", name, "--params=7B"],
        ["import", name, f"--machine={text}", "--boundary=wall", "--marks=marks.csv", "log.csv"],
        ["import", "rows.csv"],
    ):
        done = machine.call(*command, **options)
        assert done.returncode == 0, (command, done.stderr)
        printed += done.stdout + done.stderr
    job = {"JOULEMARK_JOB": text, "JOULEMARK_RANK": "0", "JOULEMARK_RANKS": "2"}
    done = machine.call("run", name, *quick, "true", env=machine.env | job, **options)
    assert list(machine.runs.glob("*/node-*/*/run.json")), done.stderr
    return printed + done.stderr


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")
@pytest.mark.parametrize("exists", [False, True])
def test_whatever_the_umask_all_that_is_stored_is_closed_to_others(machine, exists):
    if exists:
        machine.runs.mkdir(0o755)
    store_with_every_command(machine, umask=0)
    entries = list(machine.runs.iterdir()) + [machine.runs] * (not exists)
    assert len(entries) > 9
    assert [each.name for each in entries if stat.S_IMODE(each.stat().st_mode) & 0o77] == []
    machine.call("report", "--html=page.html", umask=0o022)
    assert stat.S_IMODE((machine.folder / "page.html").stat().st_mode) == 0o644


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root can be a second user")
def test_a_second_user_neither_reads_nor_changes_a_run_until_it_is_shared(stranger):
    stranger.runs.mkdir(0o755)
    assert stranger.call("run", "--idle=0", "--name=mine", "true", umask=0).returncode == 0
    (folder,) = stranger.runs.iterdir()
    other = {"user": stranger.user, "group": stranger.user, "extra_groups": []}
    for attempt in ("cat $0/trace.csv", "cat $0/run.json", "echo >>$0/trace.csv", "mv $0 $0.x"):
        done = subprocess.run(["sh", "-c", attempt, folder], capture_output=True, **other)
        assert done.returncode != 0 and b"ermission denied" in done.stderr
    for command in ("show", "list"):
        done = stranger.call(command, **other)
        assert "private to another user" in done.stderr and "mine" not in done.stdout
    subprocess.run(["chmod", "-R", "go+rX", stranger.runs], check=True)
    assert "mine" in stranger.call("show", **other).stdout
    shutil.rmtree(stranger.runs)
    stranger.call("run", "--idle=0", "true")
    assert "private to another user" in stranger.call("list", **other).stderr


@pytest.mark.parametrize("kind", SECRETS)
def test_no_text_that_is_typed_keeps_its_secret(machine, kind):
    secret = KEY if kind == "issued" else "hunter2"
    printed = store_with_every_command(machine, SECRETS[kind])
    files = [each for each in machine.runs.rglob("*") if each.is_file()]
    leaks = [(each.name, line) for each in files for line in each.read_text().splitlines()]
    leaks += [("path", str(each)) for each in files]
    leaks += [("printed", line) for line in printed.splitlines()]
    assert not "\n".join(f"{where}: {line}" for where, line in leaks if secret in line)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("job --api-key opensesame", "job --api-key [redacted]"),
        ("forward pass: fp16", "forward pass: fp16"),
        ("http://me:x@host pass=2", "http://[redacted]@host pass=2"),
    ],
)
def test_a_name_loses_its_secret_and_still_finds_its_run(machine, typed, stored):
    assert machine.measure(["true"], "--name", typed)["name"] == stored
    machine.measure(["true"])
    assert machine.json("show", typed)["name"] == stored


def test_a_bench_keeps_the_names_that_are_given_and_redacts_those_that_are_commands(machine):
    names = ["-n", "forward pass: fp16", "-n", "forward pass: bf16"]
    bench = machine.json("bench", "--idle=0", "-r1", "-w0", *names, "true", "true", "pass=abc true")
    assert [each["name"] for each in bench["results"]] == [*names[1::2], "pass=[redacted] true"]
