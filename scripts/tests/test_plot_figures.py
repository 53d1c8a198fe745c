"""Which figures the rows give, and what must hold of every one."""

import io
import json
import random
from collections import Counter

import pytest
from made_up import make_run, plot_without_drawing, rows_of, set_latency, set_status
from plots import text
from plots.drawing import Grid
from plots.figures import choose_figures
from plots.figures.history import latest_verdicts
from plots.figures.pages import PANELS_A_PAGE, ROWS_A_PAGE
from plots.findings import list_findings
from plots.palette import device_series, precision_series
from plots.rows import read_rows
from plots.scales import Quantity, bar_scale, log_scale
from plots.table import table_of

AXES = {
    "d": ["64", "256", "1000", "4096"],
    "hidden": ["4d", "8/3d", "2048"],
    "batch": ["1", "3", "64", "4096"],
    "block": ["gelu", "swiglu"],
    "bias": ["yes", "no"],
    "precision": ["f32", "bf16", "q4_0"],
    "kernel": ["best", "unfused"],
    "cache": ["cold", "warm"],
}


def figures_of(rows, most_pages=1000):
    return {figure.name: figure for section in choose_figures(rows, most_pages).values() for figure in section}


def random_runs(chance):
    sizes = {axis: min(len(values), chance.choice([1, 1, 2, 4])) for axis, values in AXES.items()}
    axes = " ".join(f"--{axis} {','.join(chance.sample(AXES[axis], size))}" for axis, size in sizes.items())
    runs = []
    for day in range(chance.randint(1, 4)):
        where = {"host": chance.choice("ab"), "name": chance.choice(["Chip", "Card"]), "version": f"0.{day // 2}"}
        run = make_run(axes, gb_per_s=10 ** chance.uniform(0, 3), start_time=f"2026-03-0{day + 1}T02:00:00Z", **where)
        run["results"] = chance.sample(run["results"], min(len(run["results"]), chance.choice([1, 30, 120])))
        trouble = chance.choice([0, 0, 0.2, 1])
        for result in run["results"]:
            set_latency(result, result["latency_us"] * chance.uniform(1, 2))
            if chance.random() < trouble:
                set_status(result, chance.choice(["wrong", "unsupported", "out_of_memory"]))
        runs.append(run)
    return runs


def check_scale(scale, values):
    assert all(scale.low <= value <= scale.high for value in [*values, *scale.ticks])
    assert len(set(scale.ticks.values())) == len(scale.ticks) > 0


def check_grid(rows, name, grid):
    assert len(grid.panels) <= PANELS_A_PAGE
    assert len({tuple(panel.title) for panel in grid.panels}) == len(grid.panels)
    for panel in grid.panels:
        assert any(mark.y for mark in panel.marks)
        assert all((mark.y is None) == (not mark.point.ok) for mark in panel.marks)
        check_scale(grid.x, [mark.x for mark in panel.marks] + [x for trace in panel.traces for x in trace.xs])
        check_scale(grid.y, [m.y for m in panel.marks if m.y] + [y for t in panel.traces for y in t.ys + t.tops])
        if not name.startswith("roofline"):  # on which different cases may well coincide
            places = [(mark.series, mark.x, mark.symbol) for mark in panel.marks]
            assert len(set(places)) == len(places)
        for mark in panel.marks:
            own = (device_series(mark.point.device).colour, precision_series(rows, mark.point).colour)
            assert mark.series.colour in own or not mark.y


def check_bars(bars):
    every = [bar for group in bars.groups for bar in group.bars]
    assert len(every) <= ROWS_A_PAGE
    assert all(bar.label and bar.remark for bar in every)
    if lengths := [sum(value for _, value in bar.parts) for bar in every if bar.parts]:
        check_scale(bars.x, lengths)
    for group in bars.groups:
        assert len({(bar.label, bar.point.device) for bar in group.bars}) == len(group.bars)


@pytest.mark.parametrize("seed", range(40))
def test_any_results_give_figures_that_hold_every_case_and_merge_none(tmp_path, seed):
    rows = rows_of(tmp_path, random_runs(random.Random(seed)))
    figures = figures_of(rows)
    for name, figure in figures.items():
        assert figure.title
        if isinstance(figure.body, Grid):
            check_grid(rows, name, figure.body)
        else:
            check_bars(figure.body)

    def shown_in(kind):
        return Counter(p for name, each in figures.items() if name.startswith(kind) for p in each.body.points if p.ok)

    timed = Counter(point for point in rows.current if point.ok)
    assert shown_in("roofline") == timed
    assert shown_in("latency").keys() == timed.keys()
    findings = list_findings(rows, latest_verdicts(rows))
    assert ("Which device is fastest where" in findings) == bool(rows.ratios_of("lead"))
    assert len(table_of(rows)["rows"]) == len(rows.points)


@pytest.mark.parametrize("seed", range(5))
def test_scales_hold_any_values_between_distinct_ticks(seed):
    chance = random.Random(seed)
    for _ in range(200):
        centre, decades = chance.uniform(-3, 7), chance.choice([0, 0.01, 0.3, 0.6, 1, 4])
        values = [10 ** (centre + chance.uniform(-decades, decades)) for _ in range(3)]
        for make in (log_scale, bar_scale):
            scale = make(Quantity("time", text.latency), values)
            check_scale(scale, values)
            assert 2 <= len(scale.ticks) <= 8


@pytest.mark.parametrize(
    ("axes", "more", "headline"),
    [
        ("--batch 1", "latency", "Chip runs this block in 423 µs, 80% of its limit"),
        ("--batch 1,64", "latency-by-batch throughput-by-batch", "and turns compute-bound at batch 21"),
        ("--batch 1 --d 256,512", "latency-by-d throughput-by-d", "Chip reaches 40 GFLOP/s"),
        ("--batch 1 --hidden 64,128", "latency-by-hidden throughput-by-hidden", "80% of its limit"),
        ("--batch 1 --kernel best,unfused", "latency fusion", "Fused kernels run at 1.25× the speed of unfused"),
        ("--batch 1 --block gelu,swiglu", "latency budget", "budget, swiglu runs at 0.993× the speed of gelu"),
        ("--batch 1 --precision f32,bf16", "latency precision", "On Chip, bf16 runs at 2× the speed of f32"),
    ],
)
def test_the_data_decide_the_figures_and_the_headline(tmp_path, axes, more, headline):
    figures = figures_of(rows_of(tmp_path, [make_run(axes)]))
    assert set(figures) == {"summary", "roofline-1-chip", "memory", *more.split()}
    assert headline in figures["summary"].title


def test_the_headline_names_the_faster_device_with_the_ratio_of_the_floors(tmp_path):
    rows = rows_of(tmp_path, [make_run("--batch 1,64"), make_run("--batch 1,64", "Card", 400, 4, efficiency=0.4)])
    assert figures_of(rows)["summary"].title == "Card runs at 2× the speed of Chip (limits: 4×)"


def test_a_regression_in_the_newest_run_is_the_headline(tmp_path):
    runs = [make_run("--batch 1,64"), make_run("--batch 1,64", start_time="2030-01-01T00:00:00Z", version="0.2")]
    set_latency(runs[1]["results"][1], 1e6)
    summary = figures_of(rows_of(tmp_path, runs))["summary"]
    assert summary.title == "Since the run before, 1 of 2 repeated cases regressed: 1 slower"
    assert [mark.symbol.name for mark in summary.body.panels[0].marks] == ["unchanged or first", "slower"]
    assert summary.body.events == {0.5: "version 0.2"}


def test_a_budget_is_labelled_with_widths_and_parameters(tmp_path):
    rows = rows_of(tmp_path, [make_run("--d 2048 --block gelu,swiglu --match-budget --batch 1")])
    assert [bar.label for bar in figures_of(rows)["budget"].body.groups[0].bars] == [
        "gelu 2048×8192 + bias, 33.6 M parameters",
        "swiglu 2048×5504, 33.8 M parameters (+0.8% weights)",
    ]


@pytest.mark.parametrize(
    ("hidden", "rules"),
    [
        ("2d,4d", ["hidden 2 × d", "hidden 4 × d"]),
        ("1024,2048", ["hidden 1024", "hidden 2048"]),
        ("8/3d", ["hidden 2.69 to 2.75 × d"]),
    ],
)
def test_a_line_along_d_keeps_one_rule_for_the_hidden_width(tmp_path, hidden, rules):
    rows = rows_of(tmp_path, [make_run(f"--d 256..1024 --hidden {hidden} --batch 1")])
    panels = figures_of(rows)["latency-by-d"].body.panels
    assert [(panel.title, len(panel.marks)) for panel in panels] == [([rule], 3) for rule in rules]


def test_a_line_breaks_at_a_failed_case_and_its_panel_says_so(tmp_path):
    run = make_run("--batch 1..16")
    set_status(run["results"][2], "wrong")
    (panel,) = figures_of(rows_of(tmp_path, [run]))["latency-by-batch"].body.panels
    assert [trace.xs for trace in panel.traces if trace.style == "line"] == [[1, 2], [8, 16]]
    assert panel.title == ["Crosses: 1 wrong"]


def test_two_passes_share_no_panel(tmp_path):
    tables = json.loads(plot_without_drawing(tmp_path, [make_run("--batch 1,2")]).stdout)
    tables["points"] += [point | {"pass": "train"} for point in tables["points"]]
    figures = figures_of(read_rows(io.StringIO(json.dumps(tables))))
    for name in ("latency-by-batch", "roofline-1-chip"):
        passes = [[mark.point.axes["pass"] for mark in panel.marks] for panel in figures[name].body.panels]
        assert passes == [["forward"] * 2, ["train"] * 2]


def test_pages_that_are_left_out_are_owned_up_to(tmp_path):
    rows = rows_of(tmp_path, [make_run("--block all --batch 1,2 --cache cold,warm --kernel best,library")])
    pages = [figure for name, figure in figures_of(rows, 2).items() if name.startswith("latency")]
    assert [figure.name for figure in pages] == ["latency-by-batch", "latency-by-batch-2"]
    assert pages[1].left_out.startswith("2 of 5 pages drawn")
