"""slurm.sh against stand-ins for Slurm's commands and for ffnbench, which record how they were called."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[1] / "slurm.sh"
RECORDER = """#!/usr/bin/env python3
import json, os, sys
name = os.path.basename(sys.argv[0])
seen = {"cpus": sorted(os.sched_getaffinity(0)), **{k: v for k, v in os.environ.items() if k[:3] in ("CUD", "VK_")}}
with open(os.environ["CALLS"], "a") as calls:
    print(json.dumps([name, sys.argv[1:], seen]), file=calls)
print(os.environ.get(name.upper() + "_SAYS", "7;cluster"))
sys.exit(2 if "bad" in " ".join(sys.argv[1:]) else 0)
"""


@pytest.fixture
def slurm(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").symlink_to(sys.executable)  # whose own path may hold a space, as no #! line can
    for name in ("sbatch", "sinfo", "scontrol", "lscpu", "ffnbench"):
        (tmp_path / "bin" / name).write_text(RECORDER)
        (tmp_path / "bin" / name).chmod(0o755)

    def run(*args, code=0, **variables):
        calls = tmp_path / "calls"
        calls.write_text("")
        env = {"PATH": f"{tmp_path}/bin:/usr/bin:/bin", "FFNBENCH": f"{tmp_path}/bin/ffnbench", "CALLS": str(calls)}
        done = subprocess.run([SCRIPT, *args], cwd=tmp_path, env=env | variables, capture_output=True, text=True)
        assert done.returncode == code, done.stderr
        return [json.loads(line) for line in calls.read_text().splitlines()]

    return run


def submitted(calls):
    return [args for name, args, _ in calls if name == "sbatch" and "--test-only" not in args]


def test_each_partition_gets_an_array_and_the_report_waits_for_all(slurm):
    label = "$(touch x); 'a b'"
    calls = slurm("-o", "50% out", "--shards", "3", "--partitions", "old, new", "full", "--label", label)
    old, new, report = submitted(calls)
    assert {"--partition=old", "--array=1-3", "--exclusive"} <= set(old)
    assert "--partition=new" in new
    assert new[-3:] == ["full", "--label", label]
    assert any(option.endswith("/50%% out/logs/new-%a.log") for option in new)
    assert "--dependency=afterany:7:7" in report
    assert submitted(slurm("-o", "out", "--partitions", "old,new"))[1][-1] == "--label=new"


@pytest.mark.parametrize("args", ["--shards 0", "--partitions good,bad", "-- --precision bad", "--cpus"])
def test_a_mistake_submits_nothing(slurm, args):
    assert submitted(slurm("-o", "out", *args.split(), code=2)) == []


def test_the_flags_that_a_job_adds_are_checked_too(slurm):
    (name, args, _), *_ = slurm("-o", "out", "--shards", "2", "quick")
    assert (name, args) == ("ffnbench", ["plan", "quick", "--shard", "1/2", "--resume", "-o", "out/"])


def run_part(slurm, tmp_path, **variables):
    job = {"SLURM_ARRAY_TASK_ID": "2", "SLURM_ARRAY_JOB_ID": "7", "SLURMD_NODENAME": "node"}
    job |= {"SLURM_CPUS_ON_NODE": "4096", "SINFO_SAYS": "(null)"}
    *_, (_, args, seen) = slurm("--run-part", tmp_path / "bin/ffnbench", "part", "3", "quick", **job | variables)
    return args, seen


def test_a_job_runs_its_shard_on_its_cpus_and_resumes(slurm, tmp_path):
    command = ["run", "quick", "--shard", "2/3", "--resume", "-o", "part-2.json"]
    allowed = sorted(os.sched_getaffinity(0))
    assert run_part(slurm, tmp_path) == (command, {"cpus": allowed})
    node = {"LSCPU_SAYS": f"# socket,core,cpu\n1,0,9998\n0,1,{allowed[-1]}\n0,0,9999", "SLURM_CPUS_ON_NODE": "1"}
    _, seen = run_part(slurm, tmp_path, **node, SCONTROL_SAYS="  Nodes=node CPU_IDs=1 Mem=0")
    assert seen == {"cpus": allowed[-1:]}


@pytest.mark.parametrize(
    ("given", "config", "hidden"),
    [
        ("0", "", {"CUDA_VISIBLE_DEVICES", "VK_LOADER_DRIVERS_DISABLE"}),
        ("2", "", {"VK_LOADER_DRIVERS_DISABLE"}),
        ("2", "ConstrainDevices        = yes", set()),
        ("3", "", set()),
    ],
)
def test_a_job_sees_only_its_gpus(slurm, tmp_path, given, config, hidden):
    gres = "gpu:a100:2(S:0,1),gpu:1,tmp:8"
    _, seen = run_part(slurm, tmp_path, SINFO_SAYS=gres, SLURM_GPUS_ON_NODE=given, SCONTROL_SAYS=config)
    assert set(seen) - {"cpus"} == hidden
