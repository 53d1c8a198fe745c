"""--shard, and reading a folder of parts as one run."""

import csv
import json
import shutil

import pytest

SWEEP = ["--d", "8", "--hidden", "16", "--batch", "1..7+1", "--cache", "warm", "--time", "0.005"]


def run_parts(fake, name, *flags, count=3, **options):
    for index in range(1, count + 1):
        fake("run", *SWEEP, *flags, "--shard", f"{index}/{count}", "-o", f"{name}-{index}", **options)
        data = fake.load(f"{name}-{index}")
        for holder in [data["run"], *data["results"]]:
            holder["host"] = f"node{index}"
        fake.save(f"{name}-{index}", data)


def exported(fake, *paths):
    return list(csv.DictReader(fake("export", *paths, "--format", "csv").stdout.splitlines()))


def test_the_parts_make_the_whole_run(fake):
    whole = fake("run", *SWEEP, "-o", "whole").stdout
    run_parts(fake, "parts/p")
    planned = json.loads(fake("plan", *SWEEP, "--shard", "2/3", "--json").stdout)["results"]
    assert [case["case"] for case in planned] * 2 == [result["case"] for result in fake.load("parts/p-2")["results"]]

    shown = fake("show", "parts")
    assert shown.stdout.split("\n\n")[1:] == whole.split("\n\n")[1:]
    assert "on node1, node2, node3, from" in shown.stdout
    assert shown.stderr == ""
    assert fake("show", *(f"parts/p-{index}.csv" for index in (1, 2, 3))).stdout == shown.stdout
    rows = exported(fake, "parts")
    assert [row["case"] for row in rows] == [row["case"] for row in exported(fake, "whole")]
    assert {row["host"] for row in rows} == {"node1", "node2", "node3"}
    assert "14 unchanged" in fake("compare", "whole", "parts").stdout
    assert "14 unchanged" in fake("compare", "parts", "whole").stdout


def test_a_missing_part_is_named_and_passes_no_gate(fake):
    run_parts(fake, "all/p")
    shutil.copytree(fake.folder / "all", fake.folder / "some", ignore=shutil.ignore_patterns("p-2.*"))
    assert "incomplete run, missing part 2 of 3" in fake("show", "some").stdout
    for form in ("csv", "markdown", "gbench", "github-action-benchmark"):
        assert "missing part 2 of 3" in fake("export", "some", "--format", form).stderr
    assert "missing part 2 of 3" in fake("compare", "all", "some", code=1).stdout
    assert "add part 2 of 3" in fake("compare", "some", "all", code=2).stderr
    assert "only part 1 of 3" in fake("compare", "all/p-1", "some/p-1").stderr


@pytest.mark.parametrize(
    ("flags", "env"),
    [(["--seed", "2"], {}), (["--block", "gelu"], {}), (["--label", "b"], {}), ([], {"FAKE_DRIVER": "2"})],
)
def test_parts_of_unlike_runs_stay_apart(fake, flags, env):
    fake("run", *SWEEP, "--shard", "1/2", "-o", "runs/p-1")
    fake("run", *SWEEP, *flags, "--shard", "2/2", "-o", "runs/p-2", env=env)
    notices = fake("show", "runs").stderr
    assert "missing part 1 of 2" in notices
    assert "missing part 2 of 2" in notices


def test_repeats_of_a_sweep_and_whole_runs_share_a_folder(fake):
    for name, pass_us in [("h100-1", "100"), ("h200-1", "200"), ("h200-2", "200"), ("h100-2", "100")]:
        flags = ["--device", "fake:0", "--shard", f"{name[-1]}/2", "-o", f"runs/{name}"]
        fake("run", *SWEEP, *flags, env={"FAKE_PASS_US": pass_us})
    fake("run", *SWEEP, "--device", "fake:0", "-o", "runs/whole", env={"FAKE_PASS_US": "400"})
    (fake.folder / "runs/starting.jsonl").touch()
    shown = fake("show", "runs")
    assert "B runs at 0.500× the speed of A (geometric mean of 7 shared cases)" in shown.stdout
    assert "C runs at 0.250× the speed of A (geometric mean of 7 shared cases)" in shown.stdout
    assert shown.stderr == ""


def test_a_part_may_be_empty_and_may_be_resumed(fake):
    for index in (1, 2, 3):
        for _ in range(2):
            fake("run", "--d", "8", "--shard", f"{index}/3", "--time", "0.005", "-o", f"runs/{index}", "--resume")
    assert fake.load("runs/3")["results"] == []
    assert "fewer cases than parts" in fake("show", "runs/3", code=2).stderr
    assert "0 cases" in fake("plan", "--d", "8", "--shard", "3/3").stdout
    assert "incomplete" not in fake("show", "runs").stdout
    assert len(exported(fake, "runs")) == 4


def test_parts_get_default_names_of_their_own(fake):
    for index in (1, 2):
        fake("run", *SWEEP, "--shard", f"{index}/2")
    assert sorted(path.stem[-5:] for path in fake.folder.glob("results/*.json")) == ["-1of2", "-2of2"]
    assert len(exported(fake, "results")) == 14
