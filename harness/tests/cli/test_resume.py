"""--resume, and giving up a device that stays dead."""

import resource
import signal
import time

import pytest

SWEEP = ["run", "--d", "8", "--hidden", "16", "--time", "0.005", "-o", "out"]
ONE = [*SWEEP, "--device", "fake:0"]


def measured(done):
    """The batch of each case and round that ran, in order."""
    return [int(line.split("/b")[1].split("/")[0]) for line in done.stderr.splitlines() if line.startswith("[")]


def statuses(program):
    return [result["status"] for result in program.load()["results"]]


def stop_in_round_2(fake, stop):
    """Leaves a run of two cases that has had one of its three rounds, in which the second candidate won."""
    env = {"FAKE_PASS_US": "200/100,hang/hang", "FAKE_TURNS": "turns"}
    with fake.start(*ONE, "--batch", "1,2", "--rounds", "3", env=env) as process:
        assert [process.stderr.readline()[:5] for _ in range(2)] == ["[1/6]", "[2/6]"]
        while (fake.folder / "turns").read_text() != "..":
            time.sleep(0.01)
        process.send_signal(stop)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_rounds_go_on_with_the_first_rounds_choice(fake, stop):
    stop_in_round_2(fake, stop)
    if stop == signal.SIGINT:
        assert len(fake.load()["unfinished"]) == 2
    done = fake(*ONE, "--batch", "1,2", "--rounds", "3", "--resume", env={"FAKE_PASS_US": "50/104"})
    assert sorted(measured(done)) == [1, 1, 2, 2]
    assert "[4/4]" in done.stderr
    data = fake.load()
    assert data["run"]["complete"]
    assert "unfinished" not in data
    assert fake.files() == ["out.csv", "out.json", "turns"]
    for result in data["results"]:
        assert result["round_latencies_us"] == pytest.approx([100, 104, 104])
        assert len(result["round_compute_probe_us"]) == 3
        assert result["efficiency"]


def test_a_line_that_was_cut_short_costs_its_round(fake):
    stop_in_round_2(fake, signal.SIGKILL)
    journal = fake.folder / "out.jsonl"
    journal.write_bytes(journal.read_bytes()[:-10])
    done = fake(*ONE, "--batch", "1,2", "--rounds", "3", "--resume", env={"FAKE_PASS_US": "200/100"})
    assert len(measured(done)) == 5
    assert [len(result["round_compute_probe_us"]) for result in fake.load()["results"]] == [3, 3]


def test_what_is_missing_runs_before_what_failed(fake):
    fake(*ONE, "--batch", "2,3,4", "--rounds", "2", env={"FAKE_FAULTS": "2=crash,4=no_last_token"}, code=1)
    kept = fake.load()["results"][1]
    again = [*ONE, "--batch", "5,4,3,2", "--rounds", "2", "--resume"]
    order = measured(fake(*again, env={"FAKE_FAULTS": "2=garbage"}, code=1))
    assert (order[:2], sorted(order[2:])) == ([5, 5], [2, 4, 4])
    assert measured(fake(*again)) == [2, 2]
    new, was_wrong, untouched, crashed_twice = fake.load()["results"]
    assert untouched == kept
    assert statuses(fake) == ["ok"] * 4
    for result, failures in [(new, []), (was_wrong, ["wrong"]), (crashed_twice, ["signal 6", "no reply"])]:
        earlier = [warning for warning in result["warnings"] if warning.startswith("an earlier attempt failed")]
        assert all(failure in warning for failure, warning in zip(failures, earlier, strict=True))


def test_resuming_a_complete_run_changes_nothing(fake):
    assert "no out.json to resume" in fake(*SWEEP, "--kernel", "best,library", "--resume").stderr
    before = [(fake.folder / name).read_text() for name in fake.files()]
    assert measured(fake(*SWEEP, "--kernel", "best,library", "--resume", "--timeout", "99")) == []
    assert [(fake.folder / name).read_text() for name in fake.files()] == before


def test_a_resumed_run_that_is_killed_keeps_all_and_shows_once(fake):
    fake(*ONE, "--batch", "1,2", env={"FAKE_FAULTS": "2=crash"}, code=1)
    again = [*ONE, "--batch", "1,2,3", "--resume"]
    with fake.start(*again, env={"FAKE_FAULTS": "2=hang"}) as process:
        assert "2 cases to go" in process.stderr.readline()
        assert process.stderr.readline().startswith("[1/2]")
        assert "another run" in fake(*again, code=2).stderr
        process.kill()
    assert len(fake("export", ".", "--format", "csv").stdout.splitlines()) == 1 + 3
    assert measured(fake(*again)) == [2]


@pytest.mark.parametrize(
    ("flags", "env", "message"),
    [
        ("--seed 2", {}, "seed was 1 and is now 2"),
        ("--rounds 2", {}, "rounds was 1 and is now 2"),
        ("--label new", {}, "label was none and is now new"),
        ("--shard 1/2", {}, "shard was none and is now 1/2"),
        ("--device fake:1", {}, "device fake:1 was none"),
        ("", {"FAKE_DRIVER": "2.0"}, "fake:0 driver was none and is now 2.0"),
        ("--batch 1", {}, "/b64/f32/nobias/forward/best/cold on fake:0, which this sweep lacks"),
    ],
)
def test_other_conditions_are_refused_by_name(fake, flags, env, message):
    fake(*ONE)
    before = fake.load()
    assert message in fake(*ONE, "--resume", *flags.split(), env=env, code=2).stderr
    assert (fake.load(), fake.files()) == (before, ["out.csv", "out.json"])


def test_another_build_is_refused_and_another_host_is_not(fake):
    fake(*ONE, "--batch", "1")
    data = fake.load()
    data["run"]["host"] = data["results"][0]["host"] = "elsewhere"
    fake.save("out", data)
    fake(*ONE, "--batch", "1,2", "--resume")
    assert [result["host"] == "elsewhere" for result in fake.load()["results"]] == [True, False]
    with (fake.bin / "ffnbench-fake").open("ab") as worker:
        worker.write(b"rebuilt")
    assert "build was" in fake(*ONE, "--batch", "1,2", "--resume", code=2).stderr


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("out.csv", "case\n", "the JSON beside a CSV"),
        ("out.json", '{"format": 1, "res', "cut short"),
        ("out.jsonl", "{}\nnonsense\n", "line 2 is damaged"),
    ],
)
def test_a_file_that_cannot_be_resumed_is_left_alone(fake, name, text, message):
    (fake.folder / name).write_text(text)
    assert message in fake(*ONE, "--resume", code=2).stderr
    assert (fake.files(), (fake.folder / name).read_text()) == ([name], text)


@pytest.mark.parametrize("room", [500, 9000])
def test_a_full_disk_loses_nothing_that_was_saved(fake, room):
    fake(*ONE, "--batch", "1")
    (first,) = fake.load()["results"]
    again = [*ONE, "--batch", "1..9+1", "--resume"]
    done = fake(*again, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)), code=1)
    assert "cannot write out.jsonl" in done.stderr
    assert set(measured(fake(*again))).isdisjoint([1, *measured(done)])
    assert statuses(fake) == ["ok"] * 9
    assert fake.load()["results"][0] == first
    assert fake.files() == ["out.csv", "out.json"]


def test_runs_that_race_for_one_name_measure_each_case_once(fake):
    racers = [fake.start(*ONE, "--batch", "1..4+1", "--resume") for _ in range(6)]
    errors = [racer.communicate(timeout=300)[1] for racer in racers]
    assert all(racer.returncode == 0 or "another run" in text for racer, text in zip(racers, errors, strict=True))
    assert "".join(errors).count("100 µs") == 4
    assert (statuses(fake), fake.files()) == (["ok"] * 4, ["out.csv", "out.json"])


def test_a_dead_device_is_given_up_and_its_cases_wait(fake):
    (fake.folder / "three.toml").write_text("".join(f"[[sweep]]\nd = {8 + i}\nbatch = {i}\n" for i in (2, 3, 4)))
    command = ["run", "three.toml", "--time", "0.005", "--rounds", "2", "-o", "out"]
    done = fake(*command, env={"FAKE_FAULTS": "3=crash", "FAKE_DEAD": "dead"}, code=1)
    assert done.stderr.count("giving up fake:0") == 1
    assert "[12/12]" in done.stderr
    assert "--resume -o out.json" in done.stderr
    assert statuses(fake) == ["ok", "crashed", "ok", "ok", "ok"]
    assert not fake.load()["run"]["complete"]
    assert measured(fake(*command, "--resume")) == [4, 2, 4, 3, 3]
    assert [len(result["round_latencies_us"]) for result in fake.load()["results"]] == [2] * 6


def test_a_deadline_that_is_too_short_gives_up_no_device(fake):
    done = fake(*ONE, "--batch", "2,3", "--timeout", "0.001", env={"FAKE_FAULTS": "2=hang,3=hang"}, code=1)
    assert "giving up" not in done.stderr
    assert statuses(fake) == ["timeout", "timeout"]
    assert fake.load()["run"]["complete"]
