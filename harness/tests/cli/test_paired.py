"""`compare --paired`, and the script that runs it in a GitHub job. The fake backend's times are made up."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

CASE = ["--device", "fake:0", "--d", "8", "--hidden", "16", "--cache", "warm", "--batch", "1", "--time", "0.005"]
GATE = Path(__file__).resolve().parents[3] / ".github/gate.sh"
ERRATIC = {"FAKE_TURNS": "erratic", "FAKE_PASS_US": "70,120,200"}


def paired(fake, base, new, *flags, code):
    programs = fake.variant("base", **base), fake.variant("new", **new)
    return json.loads(fake("compare", "--paired", *programs, *CASE, "--format", "json", *flags, code=code).stdout)


def test_builds_take_turns_and_swap_places(fake):
    sides = [{"FAKE_TURNS": "turns", "FAKE_MARK": mark} for mark in "BN"]
    assert paired(fake, *sides, "--rounds", "4", code=0)["paired"]
    assert (fake.folder / "turns").read_text() == "BNNBBNNB"
    assert fake.files() == ["base", "new", "turns"]


def test_saved_runs_give_the_same_verdict_through_drift(fake):
    drift = [100, 102, 140, 143, 200, 204]
    sides = [{"FAKE_TURNS": "turns", "FAKE_PASS_US": ",".join(str(us * k) for us in drift)} for k in (1, 2)]
    found = paired(fake, *sides, "-o", "runs", code=1)
    assert found["cases"][0]["verdict"] == "slower"
    assert fake.load("runs/new")["results"][0]["round_latencies_us"][:3] == pytest.approx([204, 280, 408])
    again = json.loads(fake("compare", "runs/base", "runs/new", "--format", "json", code=1).stdout)
    assert again["cases"] == found["cases"]


def test_an_existing_result_is_refused_and_nothing_is_left_behind(fake):
    fake.save("runs/new", {})
    program = fake.variant("same")
    assert "--overwrite" in fake("compare", "--paired", program, program, *CASE, "-o", "runs", code=2).stderr
    assert fake.files() == ["runs", "runs/new.json", "same"]


def test_only_undecided_cases_get_more_rounds(fake):
    # The two devices take turns at these times until fake:0 is decided.
    new = {"FAKE_TURNS": "turns", "FAKE_PASS_US": "100,110,100,130,100,120" + ",120" * 50}
    found = paired(fake, {}, new, "--device", "fake:1", code=1)
    slow, steady = found["cases"]
    assert (slow["device"], slow["verdict"], steady["new_rounds"]) == ("fake:1", "slower", 3)
    assert slow["new_rounds"] == slow["base_rounds"] > 3


def test_the_time_limit_leaves_a_case_too_noisy(fake):
    (case,) = paired(fake, {}, ERRATIC, "--time-limit", "0.000001", code=3)["cases"]
    assert (case["verdict"], case["new_rounds"]) == ("too_noisy", 3)


def test_unlucky_tuning_is_no_regression(fake):
    unlucky = {"FAKE_TURNS": "turns", "FAKE_PASS_US": "300/130" + ",100/130" * 20}
    (case,) = paired(fake, {"FAKE_PASS_US": "100/130"}, unlucky, code=0)["cases"]
    assert (case["ratio"], case["new_implementation"]) == (pytest.approx(1), "candidate 0")


def test_falling_back_on_a_slower_candidate_is_one(fake):
    (case,) = paired(fake, {"FAKE_PASS_US": "100/130"}, {"FAKE_PASS_US": "300/130"}, code=1)["cases"]
    assert (case["ratio"], case["new_implementation"]) == (pytest.approx(1.3), "candidate 1")


def test_a_crash_fails_the_gate_and_spares_the_other_cases(fake):
    found = paired(fake, {}, {"FAKE_FAULTS": "2=crash"}, "--batch", "2", code=1)
    assert [(case["verdict"], case["base_rounds"]) for case in found["cases"]] == [("failed", 1), ("unchanged", 3)]


def test_a_build_without_the_worker_command_is_refused(fake):
    old = fake.bin / "old"
    old.write_text('#!/bin/sh\n[ "$1" = worker ] && exit 2\nexec "${0%/*}/ffnbench" "$@"\n')
    old.chmod(0o755)
    assert (
        "give a build of 0.2.0 or later" in fake("compare", "--paired", old, fake.variant("new"), *CASE, code=2).stderr
    )


def test_an_interruption_keeps_the_rounds_and_gives_no_verdict(fake):
    programs = fake.variant("base"), fake.variant("new", FAKE_FAULTS="2=hang")
    with fake.start("compare", "--paired", *programs, *CASE, "--batch", "2", "-o", "runs") as process:
        assert process.stderr.readline() == "Round 1: 2 cases\n"
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 128 + signal.SIGINT
        assert process.stdout.read() == ""
    assert not fake.load("runs/base")["run"]["complete"]


@pytest.mark.parametrize(
    ("new", "flags", "code", "annotation", "heading"),
    [
        ({}, [], 0, None, "### No regression"),
        ({"FAKE_PASS_US": "110"}, [], 1, "::error title=Regression", "### Regression"),
        (ERRATIC, ["--time-limit", "0.000001"], 0, "::warning title=Too noisy to tell", "### Too noisy to tell"),
        ({}, ["--device", "cuda"], 2, "::error title=No comparison", ""),
    ],
)
def test_the_job_fails_on_a_regression_and_warns_of_noise(fake, new, flags, code, annotation, heading):
    programs = fake.variant("base"), fake.variant("new", **new)
    command = [GATE, fake.bin / "ffnbench", "compare", "--paired", *programs, *CASE, *flags]
    env = {"PATH": os.environ["PATH"], "GITHUB_STEP_SUMMARY": "summary.md"}
    done = subprocess.run(command, cwd=fake.folder, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == code, done.stderr
    annotations = [line.rsplit("::", 1)[0] for line in done.stdout.splitlines() if line.startswith("::")]
    assert annotations == ([annotation] if annotation else [])
    assert (fake.folder / "summary.md").read_text().split(" at a threshold")[0] == heading
