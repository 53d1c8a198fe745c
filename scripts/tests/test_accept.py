"""scripts/accept.sh, with stand-ins for the programs that it runs."""

import json
import os
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[1] / "accept.sh"

FFNBENCH = """#!/bin/bash
[[ $1 != devices ]] || exec cat "${0%/*}/devices.json"
echo "$*" >>"$CALLS"
[[ "$*" != $FAILS ]] || exit 1
[[ "$*" != $HANGS ]] || { trap 'echo "${LAST_WORDS:-saved}"; exit 143' TERM; sleep 600 & wait; }
"""
OTHER = '#!/bin/bash\n[[ $1 == -c ]] || echo "${0##*/} $*" >>"$CALLS"\n'


def device(name, hardware, software=False):
    backend = name.split(":")[0]
    return {"id": name, "backend": backend, "name": 'A "card"', "hardware_id": hardware, "software": software}


@pytest.fixture
def accept(tmp_path):
    programs = tmp_path / "a bin"
    programs.mkdir()
    for name, text in {"ffnbench": FFNBENCH, "compute-sanitizer": OTHER, "python3": OTHER}.items():
        (programs / name).write_text(text)
        (programs / name).chmod(0o755)
    devices = [
        device("cpu", "AMD 26, 2"),
        device("cuda:0", "10de:2330"),
        device("cuda:1", "10de:2330"),
        device("vulkan:0", "10005:0000", software=True),
        device("vulkan:1", "10de:2330"),
    ]
    inventory = {"devices": devices, "unavailable": {"cuBLASLt": "found none, so {only} ours run"}}
    (programs / "devices.json").write_text(json.dumps(inventory, separators=(",", ":")))

    def run(*args, code=0, **env):
        env = {"PATH": f"{programs}:{os.defpath}", "FFNBENCH": str(programs / "ffnbench"), "CALLS": "calls", **env}
        done = subprocess.run([SCRIPT, "-o", "o ut", *args], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == code, done.stderr
        return done

    return run


def outcomes(folder):
    return {line[:28].strip(): line[29:].split(" after")[0] for line in (folder / "o ut/summary.txt").open()}


def test_every_part_runs_in_order_whatever_fails(accept, tmp_path):
    accept(FAILS="check --device cuda:0", code=1)
    assert list(outcomes(tmp_path).items()) == [
        ("cuBLASLt", "unavailable: found none, so {only} ours run\n"),
        ("check cuda:0", "FAILED"),
        ("check vulkan:1", "passed"),
        ("check cpu", "passed"),
        ("memcheck cuda:0", "passed"),
        ("racecheck cuda:0", "passed"),
        ("pytorch cuda:0", "passed"),
        ("reference cuda:0", "passed"),
        ("reference vulkan:1", "passed"),
        ("reference cpu", "passed"),
    ]
    assert "compute-sanitizer --tool racecheck --kernel-name" in (tmp_path / "calls").read_text()


@pytest.mark.parametrize(("words", "outcome", "code"), [("saved", "cut short", 0), ("1 FAILED", "FAILED", 1)])
def test_a_part_that_overruns_saves_its_work_and_leaves_time_for_the_next(accept, tmp_path, words, outcome, code):
    accept("--seconds", "9", "--device", "vulkan:0,vulkan:1", HANGS="run*vulkan:0*", LAST_WORDS=words, code=code)
    found = outcomes(tmp_path)
    assert (found["reference vulkan:0"], found["reference vulkan:1"]) == (outcome, "passed")
    assert words in (tmp_path / "o ut/reference-vulkan-0.txt").read_text()


def test_bad_input_is_refused_and_earlier_results_stay(accept, tmp_path):
    assert "no device cuda:7" in accept("--device", "cuda:7", code=2).stderr
    assert "whole number" in accept("--seconds", "soon", code=2).stderr
    accept()
    assert "not empty" in accept(code=2).stderr
