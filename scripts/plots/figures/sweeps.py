"""Latency and throughput against each axis that was swept, and a row for each case that lies on no line."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from plots import text
from plots.cases import alike_but_for, name_apart
from plots.drawing import Bar, BarGroup, Bars, Figure, Mark, Panel
from plots.figures.lines import SWEPT, Sweep, find_sweeps, free_axes, trace
from plots.figures.pages import Pages, deal_groups, log_grid, notes_for, titled
from plots.palette import Colouring, device_series
from plots.rows import Point, Rows
from plots.scales import Quantity, bar_scale


@dataclass(frozen=True)
class Measure:
    name: str
    quantity: Quantity
    value_of: Callable[[Point], float | None]
    is_rate: bool

    def at(self, point: Point, time_us: float | None) -> float | None:
        """What the measure would be if the case took another time."""
        value = self.value_of(point)
        if not (point.ok and value and time_us and point.latency_us):
            return None
        return value * point.latency_us / time_us if self.is_rate else time_us


LATENCY = Measure("latency", Quantity("Latency of one block", text.latency), lambda point: point.latency_us, False)
TOKENS = Measure("throughput", Quantity("Tokens/s through one block", text.count), lambda p: p.tokens_per_s, True)
# Along a width, tokens/s would only be the latency upside down.
FLOPS = Measure("throughput", Quantity("Throughput", text.rate), lambda point: point.tflops, True)


def throughput_along(axis: str) -> Measure:
    return TOKENS if axis == "batch" else FLOPS


def sweep_panel(sweep: Sweep, axis: str, measure: Measure, colouring: Colouring) -> Panel:
    marks = [Mark(p, colouring(p), p.axes[axis], measure.at(p, p.latency_us)) for p in sweep.points]

    def noise(mark: Mark) -> list[float | None]:
        return [measure.at(mark.point, edge) for edge in (mark.point.latency_low_us, mark.point.latency_high_us)]

    traces = trace("band", marks, noise)
    traces += trace("floor", marks, lambda mark: [measure.at(mark.point, mark.point.floor_us)])
    traces += trace("line", marks, lambda mark: [mark.y])
    return Panel(marks, traces, [sweep.width_rule])


def draw_sweeps(axis: str, measure: Measure, colouring: Colouring, sweeps: list[Sweep]) -> Figure:
    panels = [sweep_panel(sweep, axis, measure, colouring) for sweep in sweeps]
    panels, common = titled(panels, *free_axes(axis, colouring.axis))
    grid = log_grid(panels, SWEPT[axis], measure.quantity)
    has_floor = any(point.floor_us for point in grid.points)
    floor = "Dashed: the hardware's measured limit." * has_floor
    notes = notes_for(common, grid, "Band: the noise (interquartile range).", floor)
    return Figure(f"{measure.name}-by-{axis}", f"{measure.name.capitalize()} against {axis}", notes, grid)


def latency_bar(point: Point, label: str) -> Bar:
    if not (point.ok and point.latency_us):
        return Bar(point, label, [], textwrap.shorten(f"{point.status}: {point.message or ''}", 64).rstrip(":"))
    remarks = [
        text.latency(point.latency_us),
        point.tokens_per_s and f"{text.count(point.tokens_per_s)} tokens/s",
        point.efficiency and f"{text.percent(point.efficiency)} of limit",
    ]
    parts = [(device_series(point.device), point.latency_us)]
    return Bar(point, label, parts, ", ".join(map(str, filter(None, remarks))), point.floor_us)


def draw_cases(groups: list[list[Point]]) -> Figure:
    """Each group holds one case, on its devices."""
    points = [point for group in groups for point in group]
    if any(len(group) > 1 for group in groups):
        headings, common = name_apart([group[0] for group in groups], "device")
        bar_groups = [
            BarGroup(heading, [latency_bar(point, point.device.title) for point in group])
            for heading, group in zip(headings, groups, strict=True)
        ]
    else:
        labels, common = name_apart(points)
        bars = [latency_bar(point, label or point.axes["block"]) for point, label in zip(points, labels, strict=True)]
        bar_groups = [BarGroup("", bars)]
    values = [value for point in points if point.ok for value in (point.latency_us, point.floor_us) if value]
    floor = "Tick: the hardware's measured limit." * any(point.floor_us for point in points)
    body = Bars(bar_groups, bar_scale(LATENCY.quantity, values))
    notes = notes_for(common, body, floor, "Tokens/s are through one block." * any(point.ok for point in points))
    return Figure("latency", "Latency and throughput of each case", notes, body)


def by_case(points: list[Point]) -> list[list[Point]]:
    return alike_but_for(sorted(points, key=lambda point: point.device.index), "device")


def figures(rows: Rows, pages: Pages) -> list[Figure]:
    points = rows.current
    colouring = Colouring(rows, points)
    drawn: list[Figure] = []
    on_a_line: set[Point] = set()
    for axis in SWEPT:
        sweeps = find_sweeps(points, axis, colouring.axis)
        on_a_line.update(point for sweep in sweeps for point in sweep.points)
        for measure in (LATENCY, throughput_along(axis)):
            drawn += pages.of_panels(sweeps, partial(draw_sweeps, axis, measure, colouring))
    rest = by_case([point for point in points if point not in on_a_line])
    timed = [group for group in rest if any(point.ok for point in group)]
    # Cases that no device ran are listed while there is room, but get no page of their own.
    return drawn + pages.of_bars(rest if timed and len(deal_groups(rest)) == 1 else timed, draw_cases)
