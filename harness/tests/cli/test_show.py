import json
import os
from pathlib import Path

import pytest

TINY = ["--d", "8", "--hidden", "16", "--cache", "warm"]


def table_of(text):
    return [line.split() for line in text.split("\n\n")[1].splitlines()]


def test_devices_stand_side_by_side(fake):
    text = fake("run", *TINY).stdout
    assert table_of(text)[1:] == [[batch, "100", "µs", "50.0", "µs", "2.00×"] for batch in ("1", "64")]
    assert "B runs at 2.00× the speed of A (geometric mean of 2 shared cases)" in text
    assert "fake:2" not in text


def test_a_device_that_cannot_be_used_says_why(fake):
    assert "fake:7 is unavailable: it lacks a clock" in fake("devices").stdout
    assert "it lacks a clock" in fake("run", *TINY, "--device", "fake:7", code=2).stderr


def test_runs_that_repeat_a_case_stand_apart_and_others_join(fake):
    for name, batch, pass_us in [("a", "1", "100"), ("b", "2", "100"), ("c", "2,3", "400")]:
        env = {"FAKE_PASS_US": pass_us, "FAKE_FAULTS": "3=no_last_token"}
        fake("run", *TINY, "--device", "fake:0", "--batch", batch, "-o", f"runs/{name}", env=env, code=int(name == "c"))
    text = fake("show", "runs").stdout
    assert table_of(text)[1:] == [
        ["1", "100", "µs", "-"],
        ["2", "100", "µs", "400", "µs", "0.250×"],
        ["3", "-", "wrong", "[1]"],
    ]
    assert fake("show", *(f"runs/{name}.{kind}" for name in "abc" for kind in ("csv", "json"))).stdout == text


@pytest.mark.parametrize("field", ["version", "commit", "compiler"])
def test_runs_of_other_builds_stand_apart(fake, field):
    for batch in (1, 2):
        fake.results(f"--device fake:0 --d 8 --batch {batch} --cache warm")
        data = fake.load()
        data["run"][field] = str(batch)
        fake.save(f"runs/{batch}", data)
    assert "B has no measured case in common with A" in fake("show", "runs").stdout


def test_axes_filter(fake):
    fake("run", "--d", "8,16", "--hidden", "2d,4d", "--batch", "1,2,3", "--cache", "warm", "-o", "out")
    text = fake("show", "out", "--device", "fake:1", "--hidden", "4d", "--batch", "2..8").stdout
    assert [row[:4] for row in table_of(text)[1:]] == [["8", "32", "50.0", "µs"], ["16", "64", "50.0", "µs"]]
    assert "no result matches" in fake("show", "out", "--batch", "7", code=2).stderr


def test_a_software_device_is_marked(fake):
    done = fake("run", *TINY, "--device", "fake:2", "-o", "out")
    assert "software device" in done.stdout
    assert "fake:2 (software)" in done.stderr
    assert fake.load()["results"][0]["software"]
    assert "software device" in fake("devices").stdout


def test_a_file_of_format_1_still_opens(fake):
    rows = table_of(fake("show", Path(__file__).with_name("format-1.json")).stdout)[1:]
    assert [row[0] for row in rows] == ["f32", "f16", "tf32"]
    assert rows[2][1] == "unsupported"


def test_precision_loss_is_shown_beside_quantised_rows(fake):
    fake.results("--d 8 --batch 1,2 --cache warm")
    data = fake.load()
    for record in data["results"]:
        record["precision_loss"] = 3e-7
        if record["batch"] == 2:
            record.update(precision="q4_0", arithmetic="int8", precision_loss=0.086)
    (fake.folder / "out.json").write_text(json.dumps(data))
    for device, columns in [("fake:0", 1), ("all", 2)]:
        text = fake("show", "out", "--device", device).stdout
        assert text.count("precision loss") == text.count("8.6e-02") == text.count("3.0e-07") == columns
        assert "q4_0 weights, int8 arithmetic" in text
    assert "precision loss" not in fake("show", "out", "--precision", "f32").stdout


def test_a_journal_may_have_any_size(fake):
    (result,) = fake.results("--device fake:0 --d 8 --batch 1 --cache warm")
    data = fake.load()
    os.mkfifo(fake.folder / "long.jsonl")  # so that no disk need hold it
    with fake.start("show", "long.jsonl") as process:
        with (fake.folder / "long.jsonl").open("w") as journal:
            print(json.dumps({"run": data["run"], "device": data["devices"][0]}), file=journal)
            for _ in range(1025):
                print(" " * 2**20, file=journal)
            print(json.dumps({"position": 0, "result": result}), file=journal)
        assert "100 µs" in process.stdout.read()


@pytest.mark.parametrize(("name", "message"), [("huge.json", "larger than"), ("huge.jsonl", "line longer than")])
def test_a_huge_file_of_another_kind_is_refused(fake, name, message):
    (fake.folder / name).touch()
    os.truncate(fake.folder / name, 2**42)
    try:
        assert message in fake("show", name, code=2).stderr
    finally:
        (fake.folder / name).unlink()  # it takes no room, but a backup would not know
