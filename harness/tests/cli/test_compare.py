"""`compare` on result files."""

import copy
import json
from pathlib import Path

import pytest

SWEEP = "--d 8 --hidden 16 --cache warm --batch 1,2,3"
FORMAT_1 = Path(__file__).with_name("format-1.json")


@pytest.fixture
def run(fake):
    """Saved as base.json: three rounds on two devices, of which the second is other hardware."""
    fake.results(f"{SWEEP} --rounds 3")
    data = fake.load()
    data["devices"][1]["hardware_id"] = "1111:1111"
    fake.save("base", data)
    return data


def slow_down(result, factor):
    result["latency_us"] *= factor
    for name in ("samples_us", "round_latencies_us"):
        result[name] = [time * factor for time in result[name]]


def report(fake, new, *flags, code):
    fake.save("new", new)
    return json.loads(fake("compare", "base", "new", "--format", "json", *flags, code=code).stdout)


def verdicts(found):
    return [case["verdict"] for case in found["cases"]]


def test_the_worst_comes_first_and_the_mean_last(fake, run):
    for index, factor in [(1, 1.25), (2, 0.5), (4, 2)]:
        slow_down(run["results"][index], factor)
    found = report(fake, run, code=1)
    assert verdicts(found) == ["slower"] * 2 + ["unchanged"] * 3 + ["faster"]
    assert [case["ratio"] for case in found["cases"]] == pytest.approx([2, 1.25, 1, 1, 1, 0.5])
    assert (found["cases"][0]["device"], found["cases"][0]["batch"]) == ("fake:1", 2)
    assert found["geometric_mean"] == pytest.approx(1.25 ** (1 / 6))
    lines = fake("compare", "base", "new", code=1).stdout.splitlines()
    assert lines[-2:] == [
        "Geometric mean of 6 ratios: 1.038 (+3.8%)",
        "Regression at a threshold of 5%: 2 slower, 3 unchanged, 1 faster",
    ]
    assert report(fake, run, "--threshold", "101%", code=0)["verdict"] == "pass"
    assert verdicts(report(fake, run, "--batch", "1,3", "--device", "fake:0", code=0)) == ["unchanged", "faster"]


def test_a_slower_machine_is_too_noisy_unless_something_else_regressed(fake, run):
    for result in run["results"]:
        slow_down(result, 1.5)
        result["round_compute_probe_us"] = [time * 1.5 for time in result["round_compute_probe_us"]]
    assert verdicts(report(fake, run, code=3)) == ["too_noisy"] * 6
    run["results"][5]["memory_bytes"] *= 2
    assert verdicts(report(fake, run, code=1)) == ["larger"] + ["too_noisy"] * 5


@pytest.mark.parametrize(
    ("flags", "env", "run_code", "verdict"),
    [
        (SWEEP, {"FAKE_FAULTS": "2=crash"}, 1, "failed"),
        (SWEEP + ",4", {"FAKE_FAULTS": "4=no_last_token"}, 1, "failed"),
        (SWEEP, {"FAKE_FAULTS": "2=unsupported"}, 0, "lost"),
        (SWEEP, {"FAKE_FAULTS": "2=no_last_token", "FAKE_PASS_US": "100/100"}, 0, "wrong_candidate"),
        (SWEEP.removesuffix(",3"), {}, 0, "missing"),
        (SWEEP, {"FAKE_PASS_US": "200"}, 0, "slower"),
    ],
)
def test_a_regression_needs_no_second_round(fake, flags, env, run_code, verdict):
    fake.results(f"{SWEEP} --device fake:0")
    fake.save("base", fake.load())
    fake.results(f"{flags} --device fake:0", env=env, code=run_code)
    assert verdicts(report(fake, fake.load(), code=1))[0] == verdict


def test_added_cases_and_devices_pass(fake, run):
    fake.save("base", {**run, "devices": run["devices"][:1], "results": run["results"][:2]})
    assert verdicts(report(fake, run, code=0)) == ["unchanged"] * 2 + ["added"] * 4


def test_a_vanished_device_is_a_regression(fake, run):
    found = report(fake, {**run, "devices": run["devices"][:1], "results": run["results"][:3]}, code=1)
    assert verdicts(found) == ["missing"] * 3 + ["unchanged"] * 3
    assert "vanished" in found["cases"][0]["reason"]


def test_devices_pair_by_hardware_and_differences_are_listed(fake, run):
    swapped = {"fake:0": "fake:1", "fake:1": "fake:0"}
    run["run"] |= {"host": "runner-2", "commit": "abc"}
    run["devices"].reverse()
    for device in run["devices"]:
        device |= {"id": swapped[device["id"]], "name": "New", "driver": "9", "libraries": {"oneDNN": "4"}}
        device["default_threads"] = 8
    for result in run["results"]:
        result |= {"device": swapped[result["device"]], "implementation": "rewritten"}
    found = report(fake, run, code=0)
    assert [case["ratio"] for case in found["cases"]] == [1] * 6
    text = fake("compare", "base", "new").stdout
    for line in ("→ abc", "driver: none → 9", "oneDNN: none → 4", "threads: none → 8", "candidate 0 → rewritten"):
        assert line in text


def test_equal_cards_keep_their_own_results(fake):
    fake.results(SWEEP)
    twins = fake.load()
    fake.save("base", twins)
    found = report(fake, {**twins, "devices": twins["devices"][1:], "results": twins["results"][3:]}, code=1)
    assert [(case["device"], case["ratio"]) for case in found["cases"]] == [("fake:0", None)] * 3 + [("fake:1", 1)] * 3


def test_the_newest_run_of_each_device_counts(fake, run):
    old = copy.deepcopy(run)
    old["run"]["start_time"] = "2001-01-01T00:00:00Z"
    for result in old["results"]:
        slow_down(result, 2)
    fake.save("runs/a", {**run, "devices": run["devices"][:1], "results": run["results"][:3]})
    fake.save("runs/z", old)
    found = json.loads(fake("compare", "base", "runs", "--format", "json", code=1).stdout)
    assert [(case["device"], case["ratio"]) for case in found["cases"]] == [("fake:1", 2)] * 3 + [("fake:0", 1)] * 3


def other_hardware(data, indices):
    for index in indices:
        data["devices"][index]["hardware_id"] = f"other {index}"


@pytest.mark.parametrize(
    ("side", "change", "message"),
    [
        ("base", lambda data: data["run"].update(complete=False), "BASE is an incomplete run"),
        ("new", lambda data: data["results"].clear(), "no results"),
        (
            "new",
            lambda data: [each.update(case=each["case"] + "/t9") for each in data["results"]],
            "nothing to compare",
        ),
        ("base", lambda data: [each.update(status="unsupported") for each in data["results"]], "nothing to compare"),
        ("new", lambda data: other_hardware(data, [0, 1]), "ffnbench show base.json new.json"),
        ("new", lambda data: other_hardware(data, [1]), "ffnbench show base.json new.json"),
        ("new", lambda data: data["results"].append(data["results"][0]), "is there twice"),
        ("new", lambda data: data["results"][0].update(device="fake:7"), "does not list"),
        ("new", lambda data: slow_down(data["results"][0], 0), "missing or impossible"),
        ("base", lambda data: data["results"][0].update(round_latencies_us=[]), "missing or impossible"),
    ],
)
def test_what_cannot_be_compared_is_refused(fake, run, side, change, message):
    fake.save("new", run)
    change(run)
    fake.save(side, run)
    done = fake("compare", "base", "new", code=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_a_file_of_format_1_is_judged_by_its_samples(fake):
    assert "2 unchanged, 1 skipped" in fake("compare", FORMAT_1, FORMAT_1).stdout
    slow = json.loads(FORMAT_1.read_text())
    slow_down(slow["results"][0], 2)
    fake.save("slow", slow)
    assert "1 slower" in fake("compare", FORMAT_1, "slow", code=1).stdout


def test_markdown_keeps_text_as_text(fake, run):
    run["run"]["label"] = "</script> *a* @team\n::error::x https://example.org"
    run["results"][0] |= {"status": "crashed", "message": "a|b\n`c` [d](e)"}
    fake.save("new", run)
    text = fake("compare", "base", "new", "--format", "markdown", code=1).stdout
    assert r"- label: none → &lt;/script&gt; \*a\* @&#8288;team ::error::x https:/&#8288;/example.org" in text
    rows = [line for line in text.splitlines() if line.startswith("|")]
    assert len(rows) == 8
    assert rows[2].endswith(r"| crashed: a\|b \`c\` \[d\](e) |")
