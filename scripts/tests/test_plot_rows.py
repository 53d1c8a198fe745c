"""What `ffnbench plot` works out before anything is drawn."""

import json

import pytest
from made_up import ffnbench, make_run, plot_without_drawing, rows_of, set_latency, set_status
from plots.findings import list_findings
from plots.rows import CASE_AXES

SWEEP = "--d 256 --batch 1..256*4"


def titles(rows):
    return [device.title for device in rows.devices]


def nightly(count, **run):
    return [make_run(SWEEP, start_time=f"2026-03-{day + 1:02}T02:00:00Z", **run) for day in range(count)]


def test_the_drawing_knows_every_axis_of_a_case():
    planned = json.loads(ffnbench("plan", "--d", "8", "--json").stdout)["results"][0]
    no_axes = {"case", "activation", "gated", "threads", "parameters", "flops", "weight_bytes"}
    assert set(planned) - no_axes == set(CASE_AXES)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ({"name": "Other", "software": True}, ["Chip", "Other (software)"]),
        ({"host": "b"}, ["Chip on vm", "Chip on b"]),
        ({"label": "a\nb"}, ["Chip", "Chip (“a b”)"]),
        ({"threads": 1}, ["Chip (2 threads)", "Chip (1 thread)"]),
        ({"commit": "other"}, ["Chip"]),
    ],
)
def test_a_device_is_named_by_what_sets_it_apart(tmp_path, other, expected):
    assert titles(rows_of(tmp_path, [make_run(SWEEP), make_run(SWEEP, **other)])) == expected


def test_long_labels_are_cut_between_characters_and_stay_apart(tmp_path):
    first, second = titles(rows_of(tmp_path, [make_run(SWEEP, label="x" + "ü" * 99 + end) for end in "ab"]))
    assert first == f"Chip (“x{'ü' * 23}…”)"
    assert second == f"{first} #2"


@pytest.mark.parametrize("word", ["b", "tuned", "run01", "big", "Big Chip (“tuned”) on b"])
def test_the_baseline_is_found_by_host_label_file_or_name(tmp_path, word):
    runs = [make_run(SWEEP), make_run(SWEEP, "Big Chip", 400, 4, efficiency=0.4, host="b", label="tuned")]
    rows = rows_of(tmp_path, runs, "--baseline", word)
    assert rows.baseline is rows.devices[1]
    found = [(ratio.speed_up, ratio.floor_speed_up) for ratio in rows.ratios_of("baseline")]
    assert found == [pytest.approx((0.5, 0.25))] * 5


def test_the_default_baseline_is_hardware_that_shares_a_case(tmp_path):
    runs = [make_run("--d 64", "Loner"), make_run(SWEEP, "Emulator", software=True), make_run(SWEEP)]
    assert rows_of(tmp_path, runs).baseline.title == "Chip"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--baseline cpu", "means several devices; choose from\n  --baseline 'Chip on vm'\n  --baseline 'Chip on b'"),
        ("--baseline h100", "means no device"),
        ("--format png,jpeg", 'unknown format "jpeg"'),
        ("--ignore hots", 'did you mean "host"'),
        ("--pages 0", "--pages"),
        ("--precision bf16", "no result matches the filters"),
    ],
)
def test_bad_flags_are_refused_before_anything_is_written(tmp_path, flags, message):
    runs = [make_run(SWEEP), make_run(SWEEP, host="b")]
    assert message in plot_without_drawing(tmp_path, runs, *flags.split(), code=2).stderr
    assert not (tmp_path / "out").exists()


def test_a_baseline_that_shares_no_case_is_refused(tmp_path):
    runs = [make_run("--d 64", "Loner"), make_run(SWEEP)]
    assert "shares no measured case" in plot_without_drawing(tmp_path, runs, "--baseline", "loner", code=2).stderr


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"batch": 0}, "/results/0 has a d, hidden or batch"),
        ({"d": 2**62}, "/results/0 has a d, hidden or batch"),
        ({"tflops": 0}, "the result"),
        ({"tokens_per_s": None}, "the result"),
    ],
)
def test_a_result_that_no_axis_could_hold_is_refused(tmp_path, damage, message):
    run = make_run(SWEEP)
    run["results"][0] |= damage
    assert f"run00.json: {message}" in plot_without_drawing(tmp_path, [run], code=2).stderr


def test_the_compute_bound_batch_is_where_the_bound_of_the_records_turns(tmp_path):
    points = rows_of(tmp_path, [make_run("--d 256 --batch 1..40+1")]).points
    turn = min(point.axes["batch"] for point in points if point.bound == "compute")
    assert {point.compute_bound_batch for point in points} == {turn}
    assert rows_of(tmp_path, [make_run("--d 2 --hidden 2")]).points[0].compute_bound_batch is None


def test_findings_say_who_is_fastest_where_and_split_hardware_from_kernels(tmp_path):
    runs = [make_run(SWEEP, "Wide", 400, 1), make_run(SWEEP, "Strong", 100, 4, efficiency=0.4)]
    findings = list_findings(rows_of(tmp_path, runs), [])
    wide, strong = findings["Which device is fastest where"]
    assert wide.startswith("Wide is fastest in 3 of 5 shared cases")
    assert wide.endswith("f32 at batch 1 to 16.")
    assert strong.endswith("1.51× to 2× the speed of Wide (limits: 3.02× to 4×): f32 at batch 64 to 256.")
    assert findings["Hardware or kernels"][0].endswith("which is the hardware; 0.5× is the kernels.")
    assert findings["From memory-bound to compute-bound"][0].startswith("Wide turns compute-bound at batch 6 in f32")


def test_findings_say_where_the_winner_depends_on_the_shape(tmp_path):
    runs = [make_run("--d 256,512 --batch 1,64"), make_run("--d 256,512 --batch 1,64", "Card", efficiency=0.4)]
    set_latency(runs[1]["results"][0], 1)
    chip, card = list_findings(rows_of(tmp_path, runs), [])["Which device is fastest where"]
    assert chip.endswith(": f32 at batch 64; some cases of f32 at batch 1.")
    assert card.endswith(": some cases of f32 at batch 1.")


def test_a_lead_within_the_noise_is_a_tie(tmp_path):
    rows = rows_of(tmp_path, [make_run(SWEEP), make_run(SWEEP, "Twin", efficiency=0.81)])
    (said,) = list_findings(rows, [])["Which device is fastest where"]
    assert said.startswith("In 5 of 5 shared cases the two fastest are within the noise")


def test_history_has_the_verdicts_of_compare(tmp_path):
    runs = nightly(3)
    runs[2]["run"]["version"] = "0.2.0"
    for result, factor in zip(runs[2]["results"], (2, 0.5, 1.01), strict=False):
        set_latency(result, result["latency_us"] * factor)
    set_status(runs[2]["results"][3], "unsupported")
    rows = rows_of(tmp_path, runs[::-1])
    files = [run.file for run in rows.runs]
    gate = json.loads(ffnbench("compare", *files[1:], "--format", "json", code=1).stdout)["cases"]
    last = [step for step in rows.history if step.point.current]
    assert {step.point.case: step.verdict for step in last} == {case["case"]: case["verdict"] for case in gate}
    assert [step.verdict for step in last] == ["slower", "faster", "unchanged", "lost", "unchanged"]
    assert [step.relative_latency for step in last] == pytest.approx([2, 0.5, 1.01, None, 1])
    assert [step.changes for step in rows.history[:3]] == [[], [], ["version 0.2.0"]]


def test_history_gives_no_verdict_where_compare_refuses(tmp_path):
    steps = rows_of(tmp_path, nightly(2, complete=False)).history
    assert steps[1].verdict is None
    assert "incomplete" in steps[1].reason


@pytest.mark.parametrize(
    ("field", "values", "flags", "devices", "lines"),
    [
        ("host", "abab", "", 2, 2),
        ("host", "abcd", "", 4, 0),
        ("host", "abcd", "--ignore host", 1, 1),
        ("label", "abab", "", 2, 2),
        ("label", "abcd", "", 4, 1),
        ("label", "abcd", "--ignore label", 1, 1),
    ],
)
def test_history_has_a_line_for_each_machine_and_device(tmp_path, field, values, flags, devices, lines):
    runs = nightly(4)
    for run, value in zip(runs, values, strict=True):
        run["run"][field] = value
    rows = rows_of(tmp_path, runs, "--batch", "1", *flags.split())
    assert (len(rows.devices), len({step.line for step in rows.history})) == (devices, lines)


def test_labels_of_one_build_on_one_day_are_no_history(tmp_path):
    assert rows_of(tmp_path, [make_run(SWEEP, label="avx2"), make_run(SWEEP, label="avx512")]).history == []
