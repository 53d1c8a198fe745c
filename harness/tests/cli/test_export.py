import csv
import io
import json
from pathlib import Path

import pytest

SWEEP = "--d 8 --hidden 16 --cache warm"
FORMAT_1 = Path(__file__).with_name("format-1.json")


def case(batch):
    return f"swiglu/8x16/b{batch}/f32/nobias/forward/best/warm"


def run(fake, name, flags, start_time="2027-01-01T00:00:00Z", **options):
    fake.results(f"{SWEEP} {flags}", **options)
    data = fake.load()
    data["run"]["start_time"] = start_time
    fake.save(name, data)
    return data


def test_csv_holds_several_runs_and_tells_them_apart(fake):
    run(fake, "runs/a", "--batch 1,2 --device fake:0 --label =1+1")
    run(fake, "runs/b", "--batch 1,2 --device fake:0", "2027-01-02T00:00:00Z")
    rows = list(csv.DictReader(io.StringIO(fake("export", "runs", "--format", "csv", "--batch", "2").stdout)))
    assert [(row["case"], row["start_time"][:10], row["label"]) for row in rows] == [
        (case(2), "2027-01-02", ""),
        (case(2), "2027-01-01", "'=1+1"),
    ]
    own_columns = (fake.folder / "out.csv").read_text().splitlines()[0].split(",")
    assert list(rows[0]) == [*own_columns, "start_time", "commit", "hardware_id"]


def test_markdown_has_a_table_for_each_device(fake):
    run(fake, "a", "--batch 1,2 --device fake:0,fake:2 --label <b>|", env={"FAKE_FAULTS": "2=no_last_token"}, code=1)
    lines = fake("export", "a", "--format", "markdown").stdout.splitlines()
    first, second = (line for line in lines if line.startswith("### "))
    assert first.endswith(r'"&lt;b&gt;\|"')
    assert "fake:2 (software)" in second
    assert [line.split(" | ")[1] for line in lines if "swiglu" in line] == ["100 µs", "wrong", "10.0 ms", "wrong"]


def test_markdown_says_what_a_precision_ran_in_and_what_it_lost(fake):
    data = run(fake, "a", "--batch 1 --device fake:0")
    data["results"][0].update(precision="q4_0", arithmetic="int8", precision_loss=0.086)
    fake.save("a", data)
    assert r"| 8.6e-02 | q4\_0 weights, int8 arithmetic" in fake("export", "a", "--format", "markdown").stdout


def test_gbench_repeats_rounds_or_else_samples(fake):
    run(fake, "a", "--batch 1 --device fake:0 --rounds 3", env={"FAKE_TURNS": "turns", "FAKE_PASS_US": "100,102,101"})
    rows = json.loads(fake("export", "a", "--format", "gbench").stdout)["benchmarks"]
    assert [(row["name"], row["repetition_index"], row["time_unit"]) for row in rows] == [
        (f"fake/{case(1)}", index, "us") for index in range(3)
    ]
    assert [row["real_time"] for row in rows] == [row["cpu_time"] for row in rows] == pytest.approx([100, 102, 101])

    rows = json.loads(fake("export", FORMAT_1, "--format", "gbench").stdout)["benchmarks"]
    first, second, _ = json.loads(FORMAT_1.read_text())["results"]
    assert [row["real_time"] for row in rows] == first["samples_us"] + second["samples_us"]


def test_a_failed_case_never_looks_like_a_speed_up(fake):
    run(fake, "a", "--batch 1,2 --device fake:0 --rounds 3", env={"FAKE_FAULTS": "2=crash"}, code=1)
    done = fake("export", "a", "--format", "gbench")
    failed = [row for row in json.loads(done.stdout)["benchmarks"] if row["name"].endswith(case(2))]
    assert [(row["error_occurred"], row["real_time"]) for row in failed] == [(True, 1e12)] * 3

    done = fake("export", "a", "--format", "github-action-benchmark")
    assert [row["name"] for row in json.loads(done.stdout)] == [f"fake 0000:0000/{case(1)}"]
    assert f"{case(2)} has no time: crashed" in done.stderr
    assert "no case" in fake("export", "a", "--format", "github-action-benchmark", "--batch", "2", code=2).stderr


def test_the_action_gets_the_newest_time_of_each_case_and_card(fake):
    run(fake, "runs/z", "--batch 1,2")
    run(fake, "runs/a", "--batch 1", "2027-01-02T00:00:00Z", env={"FAKE_PASS_US": "300"})
    rows = json.loads(fake("export", "runs", "--format", "github-action-benchmark").stdout)
    assert len(rows) == 4
    assert {row["name"]: row["value"] for row in rows} == pytest.approx(
        {
            f"fake 0000:0000/{case(1)}": 300,
            f"fake 0000:0000#2/{case(1)}": 150,
            f"fake 0000:0000/{case(2)}": 100,
            f"fake 0000:0000#2/{case(2)}": 50,
        }
    )
