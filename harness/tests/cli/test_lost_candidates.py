"""A bad kernel costs only itself, in `run` and in `check`. On the fake backend."""

import json
import signal
import time

import pytest

TINY = "--device fake:0 --d 8 --hidden 16 --cache warm"
LOST = "lost a candidate (kernel=candidate 0): "


def choices(fake):
    return (fake.folder / "choices").read_text()


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("crash", "signal 6"),
        ("crash_later", "signal 6"),
        ("refused", "the driver refuses it"),
        ("hang", "no result within 3 s"),
        ("garbage", "no reply"),
        ("stopped_clock", "clock did not advance"),
    ],
)
def test_the_case_goes_on_and_names_the_candidate(fake, fault, reason):
    fake("run", *TINY.split(), "--batch", "1", "--timeout", "3", "-o", "out", env={"FAKE_PASS_US": f"{fault}/200/100"})
    (result,) = fake.load()["results"]
    assert (result["status"], result["implementation"]) == ("ok", "candidate 2")
    assert result["latency_us"] == pytest.approx(100)
    (warning,) = result["warnings"]
    assert warning.startswith(LOST)
    assert reason in warning


@pytest.mark.parametrize("fault", ["crash", "refused"])
def test_two_failures_bar_a_candidate_in_that_precision(fake, fault):
    env = {"FAKE_PASS_US": "100/200", "FAKE_FAULTS": f"f32={fault}", "FAKE_CHOICES": "choices"}
    results = fake.results(f"{TINY} --batch 1..5+1", env=env)
    assert choices(fake).count("0") == 2
    assert all(result["warnings"][0].startswith(LOST) for result in results)
    assert sum("failed twice before" in result["warnings"][0] for result in results) == 3

    results = fake.results(f"{TINY} --batch 1..5+1 --precision f32,f16", env=env)
    winners = {(result["precision"], result["implementation"]) for result in results}
    assert winners == {("f32", "candidate 1"), ("f16", "candidate 0")}


def test_a_case_fails_when_no_candidate_is_left(fake):
    env = {"FAKE_PASS_US": "100/crash/refused", "FAKE_FAULTS": "2=crash"}
    results = fake.results(f"{TINY} --batch 2,3", env=env, code=1)
    assert [(result["status"], len(result["warnings"])) for result in results] == [("crashed", 3), ("ok", 2)]


def test_a_crash_while_compiling_ahead_happens_once(fake):
    env = {"FAKE_PASS_US": "200/100", "FAKE_COMPILER": "crash", "FAKE_CHOICES": "choices"}
    results = fake.results(f"{TINY} --batch 1,2,3", env=env)
    assert [result["implementation"] for result in results] == ["candidate 1"] * 3
    assert choices(fake).count("p") == 1


def test_times_of_a_kernel_that_a_later_round_lost_do_not_count(fake):
    env = {"FAKE_TURNS": "turns", "FAKE_PASS_US": "100/200,crash/200,crash/201,crash/202"}
    (result,) = fake.results(f"{TINY} --batch 1 --rounds 3", env=env)
    assert result["implementation"] == "candidate 1"
    assert result["round_latencies_us"] == pytest.approx([201, 202])
    assert result["warnings"][0].startswith(LOST)
    assert "changed in round 2" in result["warnings"][1]


def test_a_device_that_works_in_any_precision_is_not_given_up(fake):
    done = fake("run", *TINY.split(), "--precision", "f32,bf16", "-o", "out", env={"FAKE_FAULTS": "f32=crash"}, code=1)
    assert "giving up" not in done.stderr
    outcomes = {(result["precision"], result["status"]) for result in fake.load()["results"]}
    assert outcomes == {("f32", "crashed"), ("bf16", "ok")}


def test_the_gate_fails_on_a_newly_lost_candidate(fake):
    for name, times in (("base", "100/100"), ("new", "100/crash")):
        fake("run", *TINY.split(), "--batch", "1", "-o", name, env={"FAKE_PASS_US": times})
    found = json.loads(fake("compare", "base", "new", "--format", "json", code=1).stdout)
    assert found["cases"][0]["verdict"] == "wrong_candidate"
    fake("compare", "new", "new")


@pytest.mark.parametrize(("fault", "reason"), [("crash", "signal 6"), ("no_work", "its result is wrong")])
def test_a_bad_probe_costs_only_itself(fake, fault, reason):
    (result,) = fake.results("--device fake:0 --d 128 --batch 1", env={"FAKE_PROBE": fault})
    assert fake.load()["devices"][0]["ceilings"][0]["read_gb_per_s"] == pytest.approx(700)
    assert result["warnings"][0].startswith("the memory ceiling leaves out probe 1: ")
    assert reason in result["warnings"][0]


def test_time_spent_stopped_is_no_timeout(fake):
    env = {"FAKE_PASS_US": "hang", "FAKE_CHOICES": "choices"}
    with fake.start("run", *TINY.split(), "--batch", "1", "--timeout", "3", "-o", "out", env=env) as process:
        while not (fake.folder / "choices").exists():
            time.sleep(0.01)
        process.send_signal(signal.SIGSTOP)
        time.sleep(3.5)
        process.send_signal(signal.SIGCONT)
        time.sleep(0.3)
        process.terminate()
        process.wait(timeout=60)
    assert fake.load()["results"] == []


def test_check_passes_every_candidate_and_probe(fake):
    env = {"FAKE_PASS_US": "100/200", "FAKE_DRIVER": "1.2.3"}
    text = fake("check", env=env).stdout
    assert text.startswith(fake("--version").stdout)
    assert "driver 1.2.3" in text
    assert "fake:1: 90 passed" in text  # 3 precisions of 13 cases, with 2 candidates; and 4 ceilings of 3 probes
    assert "fake:2" not in text
    assert "fake:7 is unavailable" in text
    assert fake.files() == []
    found = json.loads(fake("check", "--device", "fake:2", "--precision", "f16", "--json", env=env).stdout)
    (device,) = found["devices"]
    assert (found["passed"], found["failed"], device["id"], device["driver"]) == (32, 0, "fake:2", "1.2.3")


@pytest.mark.parametrize("fault", ["crash", "refused", "no_last_token", "stale_input", "missing_barrier"])
def test_check_names_a_bad_candidate_and_goes_on(fake, fault):
    command = ["check", "--device", "fake:0", "--precision", "f32"]
    env = {"FAKE_PASS_US": f"{fault}/100"}
    found = json.loads(fake(*command, "--json", env=env, code=1).stdout)
    cases = [row for row in found["devices"][0]["checks"] if row["pass"] and row["status"] != "unsupported"]
    assert all("kernel=candidate 1" in row["passed"] for row in cases)
    assert {failed["candidate"] for row in cases for failed in row["failed"]} == {"kernel=candidate 0"}
    text = fake(*command, env=env, code=1).stdout
    assert "FAILED" in text
    assert "  kernel=candidate 0: " in text


def test_check_fails_on_a_wrong_probe_a_dead_device_or_nothing_to_check(fake):
    assert "probe 1: its result is wrong" in fake("check", env={"FAKE_PROBE": "no_work"}, code=1).stdout
    text = fake("check", env={"FAKE_FAULTS": "3=crash", "FAKE_DEAD": "dead"}, code=1).stdout
    assert "Given up" in text
    assert "fake:1: 51 passed" in text
    assert "no case could be checked" in fake("check", "--precision", "fp8", code=1).stderr
    assert 'no device "fake:9"' in fake("check", "--device", "fake:9", code=2).stderr
