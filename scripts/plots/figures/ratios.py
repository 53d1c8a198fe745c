"""Speed-ups: of devices over a baseline, of gated blocks over plain ones, and of fused kernels over unfused ones."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from plots import text
from plots.cases import grouped, key_without, name_apart
from plots.drawing import Bar, BarGroup, Bars, Figure, Mark, Panel, Trace
from plots.figures.lines import SWEPT, trace
from plots.figures.pages import Pages, deal_groups, log_grid, notes_for, titled
from plots.palette import Colouring, device_series
from plots.rows import Point, Ratio, Rows
from plots.scales import Quantity, bar_scale


@dataclass(frozen=True)
class Study:
    kind: str  # of its ratios
    name: str
    title: str  # {} is the baseline device
    axis_title: str
    contrasted: tuple[str, ...]  # the axes in which a case differs from its base
    label: Callable[[Point], str]

    @property
    def across_devices(self) -> bool:
        return "device" in self.contrasted

    @property
    def quantity(self) -> Quantity:
        return Quantity(self.axis_title, text.times)


def design_of(point: Point) -> str:
    value = point.axes
    bias = " + bias" if value["bias"] else ""
    return f"{value['block']} {value['d']}×{value['hidden']}{bias}, {text.count(point.parameters)} parameters"


DEVICES = Study(
    "baseline", "speedup", "Speed-up over {}", "Speed-up over the baseline", ("device",), lambda p: p.device.title
)
BUDGET = Study(
    "budget",
    "budget",
    "Plain against gated at a matched budget",
    "Speed relative to plain",
    ("block", "d", "hidden", "bias"),
    design_of,
)
FUSION = Study(
    "fusion", "fusion", "Fused against unfused", "Speed-up over unfused", ("kernel",), lambda p: str(p.axes["kernel"])
)


def label_of(study: Study, ratio: Ratio) -> str:
    excess = f" ({text.change(ratio.weight_ratio)} weights)" if ratio.weight_ratio != 1 else ""
    return study.label(ratio.point) + excess


def verdict_of(study: Study, ratio: Ratio) -> str:
    if not ratio.speed_up:
        return ratio.point.status
    floors = ratio.floor_speed_up if study.across_devices else None
    return text.times(ratio.speed_up) + (f", limits {text.times(floors)}" if floors else "") + ", a tie" * ratio.tie


def bars_of(study: Study, ratios: list[Ratio]) -> list[Bar]:
    """The base that the ratios share, and then each of them."""

    def bar(point: Point, label: str, speed_up: float | None, verdict: str, floor: float | None) -> Bar:
        parts = [(device_series(point.device), speed_up)] if speed_up else []
        remark = [text.latency(point.latency_us) if point.ok and point.latency_us else "", verdict]
        pale = point is base and not study.across_devices
        return Bar(point, label, parts, ", ".join(filter(None, remark)), floor if study.across_devices else None, pale)

    base = ratios[0].base
    return [bar(base, study.label(base), 1, "the baseline" * study.across_devices, None)] + [
        bar(ratio.point, label_of(study, ratio), ratio.speed_up, verdict_of(study, ratio), ratio.floor_speed_up)
        for ratio in ratios
    ]


def by_base(study: Study, ratios: list[Ratio]) -> list[list[Bar]]:
    groups = grouped(ratios, lambda ratio: ratio.base).values()
    return [
        bars_of(study, sorted(group, key=lambda ratio: ratio.point.device.index))
        for group in groups
        if any(ratio.speed_up for ratio in group)
    ]


def draw_bars(study: Study, rows: Rows, groups: list[list[Bar]]) -> Figure:
    headings, common = name_apart([group[0].point for group in groups], *study.contrasted)
    bars = [bar for group in groups for bar in group]
    values = [1, *(value for bar in bars for _, value in bar.parts), *(bar.floor for bar in bars if bar.floor)]
    scale = bar_scale(study.quantity, values)
    body = Bars([BarGroup(heading, group) for heading, group in zip(headings, groups, strict=True)], scale, reference=1)
    floor = "Tick: the ratio of the limits, which is the hardware's part." * any(bar.floor for bar in bars)
    tie = "A tie is within the noise." * any(bar.remark.endswith("a tie") for bar in bars)
    notes = notes_for(common, body, "Further right is faster.", floor, tie)
    return Figure(study.name, study.title.format(rows.baseline.title), notes, body)


def ratio_panel(study: Study, colouring: Colouring, ratios: list[Ratio]) -> Panel:
    marks, floors = [], {}
    for ratio in ratios:
        series, batch = colouring(ratio.point), ratio.point.axes["batch"]
        floors[series, batch] = ratio.floor_speed_up
        if ratio.speed_up:
            marks.append(Mark(ratio.point, series, batch, ratio.speed_up, tip={"speed-up": verdict_of(study, ratio)}))
        else:  # the cross stands for whichever of the two has no time
            marks.append(Mark(ratio.base if ratio.point.ok else ratio.point, series, batch, None))
    batches = [mark.x for mark in marks]
    traces = [Trace("guide", None, [min(batches), max(batches)], [1, 1]), *trace("line", marks, lambda mark: [mark.y])]
    if study.across_devices:
        return Panel(marks, traces + trace("floor", marks, lambda mark: [floors[mark.series, mark.x]]))
    pair = [study.label(ratios[0].point), f"vs {study.label(ratios[0].base)}"]
    return Panel(marks, traces, pair if study is BUDGET else [" ".join(pair)])


def draw_lines(study: Study, rows: Rows, colouring: Colouring, groups: list[list[Ratio]]) -> Figure:
    panels = [ratio_panel(study, colouring, group) for group in groups]
    panels, common = titled(panels, "batch", colouring.axis, *study.contrasted)
    grid = log_grid(panels, SWEPT["batch"], study.quantity)
    has_floor = any(each.style == "floor" for panel in panels for each in panel.traces)
    floor = "Dashed: the ratio of the limits, which is the hardware's part." * has_floor
    notes = notes_for(common, grid, "Above the grey line is faster.", floor)
    return Figure(f"{study.name}-by-batch", study.title.format(rows.baseline.title), notes, grid)


def figures(rows: Rows, study: Study, pages: Pages) -> list[Figure]:
    """Bars, while they fit on a page. Beyond that, what was swept over batch becomes lines."""
    ratios = rows.ratios_of(study.kind)
    drawn: list[Figure] = []
    if len(deal_groups(by_base(study, ratios))) > 1:
        colouring = Colouring(rows, [ratio.point for ratio in ratios])
        free = ("batch", colouring.axis)
        groups = grouped(ratios, lambda ratio: (key_without(ratio.point, *free), key_without(ratio.base, *free)))
        swept = [group for group in groups.values() if len({r.point.axes["batch"] for r in group if r.speed_up}) > 2]
        swept.sort(key=lambda group: (group[0].base.axes["d"], group[0].base.parameters))
        drawn = pages.of_panels(swept, partial(draw_lines, study, rows, colouring))
        on_a_line = {ratio for group in swept for ratio in group}
        ratios = [ratio for ratio in ratios if ratio not in on_a_line]
    return drawn + pages.of_bars(by_base(study, ratios), partial(draw_bars, study, rows))
