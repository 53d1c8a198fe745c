"""The runner and its files, on the fake backend."""

import csv
import json
import os
import pty
import resource
import signal
import termios
import time
from pathlib import Path

import pytest

TINY = "--device fake:0 --d 8 --hidden 16 --cache warm"


def workers_of(program):
    found = []
    for link in Path("/proc").glob("[0-9]*/exe"):
        try:
            if link.readlink() == program.bin / "ffnbench-fake":
                found.append(link)
        except OSError:
            continue
    return found


def start_and_hang(fake):
    """Starts a run that has finished one case and hangs in the next."""
    (fake.folder / "two.toml").write_text("[[sweep]]\nd = 8\nbatch = 1\n[[sweep]]\nd = 9\nbatch = 2\n")
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup the run would ignore it, as it should
    process = fake.start("run", "two.toml", "--device", "fake:0", "-o", "out", env={"FAKE_FAULTS": "2=hang"})
    signal.signal(signal.SIGHUP, inherited)
    assert process.stderr.readline().startswith("[1/2]")
    return process


def test_a_failure_costs_one_case(fake):
    env = {"FAKE_FAULTS": "2=crash,3=hang,4=garbage,5=no_last_token"}
    results = fake.results(f"{TINY} --batch 1..6+1 --timeout 3", env=env, code=1)
    assert [result["status"] for result in results] == ["ok", "crashed", "timeout", "crashed", "wrong", "ok"]
    assert "signal 6" in results[1]["message"]
    assert "the fake device gives up" in results[1]["message"]
    assert not workers_of(fake)


def test_each_round_has_a_fresh_worker_and_the_first_rounds_choice(fake):
    env = {"FAKE_TURNS": "turns", "FAKE_PASS_US": "200/100,50/104,50/103"}
    results = fake.results("--device fake:0 --d 128 --batch 1,2 --rounds 3", env=env)
    assert (fake.folder / "turns").read_text() == "..."
    for result in results:
        assert result["round_latencies_us"] == pytest.approx([100, 104, 103])
        assert result["latency_us"] == pytest.approx(103)
        assert len(result["round_compute_probe_us"]) == len(result["round_memory_probe_us"]) == 3


def test_a_failed_case_gets_no_more_rounds(fake):
    done = fake("run", *TINY.split(), "--batch", "1,2", "--rounds", "3", env={"FAKE_FAULTS": "2=crash"}, code=1)
    assert (done.stderr.count("crashed"), done.stderr.count("100 µs")) == (1, 3)
    assert "[6/6]" in done.stderr


def test_measuring_nothing_is_a_failure(fake):
    (result,) = fake.results(f"{TINY} --batch 1 --kernel library", code=1)
    assert result["status"] == "unsupported"


def test_a_ceiling_that_a_case_beats_is_measured_again(fake):
    (result,) = fake.results("--device fake:0 --d 128 --batch 1", env={"FAKE_BANDWIDTH": "1e6,5e10"})
    assert fake.load()["devices"][0]["ceilings"][0]["read_gb_per_s"] == pytest.approx(50)
    assert result["efficiency"] == pytest.approx(result["gb_per_s"] / 50)
    assert result["warnings"] == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_keeps_what_finished(fake, stop):
    with start_and_hang(fake) as process:
        process.send_signal(stop)
        assert process.wait(timeout=60) == 128 + stop
    data = fake.load()
    assert (len(data["results"]), data["run"]["complete"]) == (1, False)
    assert "incomplete run" in fake("show", "out.json").stdout
    assert not workers_of(fake)


def test_a_killed_run_leaves_a_journal_and_no_worker(fake):
    with start_and_hang(fake) as process:
        assert "another run" in fake("run", *TINY.split(), "-o", "out", "--overwrite", code=2).stderr
        process.kill()
    deadline = time.monotonic() + 60
    while workers_of(fake) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not workers_of(fake)
    assert "cut short" in fake("run", *TINY.split(), "-o", "out", code=2).stderr
    assert "100 µs" in fake("show", "out.jsonl").stdout


def test_a_full_disk_spares_earlier_results(fake):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))

    before = fake.results(f"{TINY} --batch 1")
    done = fake("run", *TINY.split(), "--batch", "1..9+1", "-o", "out", "--overwrite", preexec_fn=small_disk, code=1)
    assert "cannot write out.jsonl" in done.stderr
    saved = fake.load()
    assert saved["results"] == before or not saved["run"]["complete"]
    assert not [name for name in fake.files() if name.endswith(".tmp")]


@pytest.mark.parametrize("name", ["a/v1.5", "a/v1.5.json", "a/v1.5.csv"])
def test_results_are_replaced_only_when_asked(fake, name):
    fake("run", *TINY.split(), "-o", name)
    assert fake.files() == ["a", "a/v1.5.csv", "a/v1.5.json"]
    assert "--overwrite" in fake("run", *TINY.split(), "--seed", "2", "-o", name, code=2).stderr
    assert fake.load("a/v1.5")["run"]["seed"] == 1
    fake("run", *TINY.split(), "--seed", "2", "-o", name, "--overwrite")
    assert fake.load("a/v1.5")["run"]["seed"] == 2


def test_a_tilde_is_the_home_folder(fake):
    fake("run", *TINY.split(), "--output=~/out", env={"HOME": str(fake.folder / "home")})
    assert fake.files() == ["home", "home/out.csv", "home/out.json"]


def test_a_missing_dump_fails_the_run_and_keeps_the_result(fake):
    (fake.folder / "dump/y.npy").mkdir(parents=True)
    (result,) = fake.results(f"{TINY} --batch 1 --dump dump", code=1)
    assert result["status"] == "ok"
    assert "the dump failed" in result["warnings"][0]


def test_default_names_never_collide(fake):
    for _ in range(3):
        fake("run", *TINY.split())
    assert len(list(fake.folder.glob("results/*.json"))) == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run --d 0", "--d:"),
        ("run --rounds 0", "--rounds:"),
        ("run --shard 2", "as in 1/4"),
        ("run --shard 0/2", "from 1 to 2"),
        ("run --shard 3/2", "from 1 to 2"),
        ("plan --shard 1/1000000000", "from 1 to 100000"),
        ("run --resume", "give the name of the results"),
        ("run --resume --overwrite -o out", "--overwrite: does not go with resuming"),
        ("run --resume --dump dump -o out", "--dump: does not go with resuming"),
        ("compare --paired a b --resume", "--resume: is for `ffnbench run`"),
        ("run --batch 1..8*1", "never reaches the end"),
        ("run --batch 1, 8", "--batch: a value is missing"),
        ("run --bacth 1", 'did you mean "--batch"?'),
        ("run -d 64", 'did you mean "--d"?'),
        ("run --D 64", 'did you mean "--d"?'),
        ("run --d", "--d"),
        ("run --label --overwrite", "--label: its value is missing"),
        ("plan --d 64 128", "joined by commas"),
        ("plan --device gpu", 'unknown device "gpu"'),
        ("rnu", 'did you mean "run"?'),
        ("--d 64", "ffnbench run --d"),
        ("run quik", 'did you mean "quick"?'),
        ("run --device cuda", "cuda is not available"),
        ("run --device fake:9", 'no device "fake:9"'),
        ("run -o /proc/nowhere/out", "-o: cannot write in /proc/nowhere"),
        ("run -o /dev/null/out", "-o: cannot write in /dev/null"),
        ("run --d 8 --dump dump", "--dump: saves one case"),
        ("run --device fake:0 --batch 1 --dump /proc/nowhere", "--dump: cannot write"),
        ("show nothing.json", "nothing.json: cannot be read"),
        ("show nothing.csv", "the JSON beside a CSV"),
        ("show .", "no .json files"),
        ("compare a", "takes BASE and NEW"),
        ("compare a b", "a: cannot be read"),
        ("compare a b --threshold 0.05", "write it as in 5%"),
        ("compare a b --threshold=-1%", "not a percentage"),
        ("compare a b --threshold nan%", "not a percentage"),
        ("compare a b --format markdwon", 'did you mean "markdown"?'),
        ("compare a b --rounds 5", "needs --paired"),
        ("compare a b --time-limit 5", "needs --paired"),
        ("compare --paired ../bin/ffnbench", "two ffnbench programs"),
        ("compare --paired ../bin/ffnbench ./nothing", "./nothing: cannot be run"),
        ("compare --paired /bin/true ../bin/ffnbench", "does not answer --version as ffnbench does"),
        ("compare --paired ../bin/ffnbench ../bin/ffnbench --device cuda", "cuda is not available"),
        ("export a", "--format is required"),
        ("export a --format xml", "choose from csv, markdown, gbench, github-action-benchmark"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(fake, arguments, message):
    done = fake(*arguments.split(), code=2)
    assert message in done.stderr
    assert done.stdout == ""
    assert fake.files() == []


def test_a_label_stays_text(fake):
    label = '=1+1, "a"\nb\x1b[31m</script>'
    done = fake("run", *TINY.split(), "--label", label, "-o", "out")
    assert fake.load()["results"][0]["label"] == label
    with (fake.folder / "out.csv").open(newline="") as file:
        assert [row["label"] for row in csv.DictReader(file)] == ["'" + label] * 2
    assert "\x1b" not in done.stdout


def test_a_terminal_gets_a_bar(fake):
    ours, theirs = pty.openpty()
    fake("run", *TINY.split(), "--batch", "1,2,3", stderr=theirs)
    shown = os.read(ours, 65536).decode()
    assert "\r[" in shown
    assert "2/3  about" in shown
    assert shown.count("\n") == 1  # the line that names the files


def test_a_narrow_terminal_loses_columns_and_not_rows(fake):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 50))
    fake("run", *TINY.split(), "--block", "gelu,swiglu", stdout=theirs)
    table = os.read(ours, 65536).decode().split("\r\n\r\n")[1].splitlines()
    assert len(table) == 5
    assert "latency" in table[0]
    assert max(map(len, table)) <= 50


def test_plan_needs_no_device(fake):
    (fake.bin / "ffnbench-fake").unlink()
    flags = ["--d", "2048", "--block", "gelu,swiglu", "--batch", "1", "--match-budget", "--device", "cuda"]
    text = fake("plan", *flags).stdout
    assert "plain 8192 = gated 5504, +0.8%" in text
    assert "2 cases; at least 0.6 s" in text
    planned = json.loads(fake("plan", *flags, "--json").stdout)["results"]
    assert [(case["hidden"], case["flops"]) for case in planned] == [(8192, 4 * 2048 * 8192), (5504, 6 * 2048 * 5504)]
