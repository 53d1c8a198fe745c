"""Finds the lines in a sweep, and traces them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from plots import text
from plots.cases import alike_but_for, grouped, varies
from plots.drawing import Mark, Trace
from plots.rows import Point
from plots.scales import Quantity

SWEPT = {
    "batch": Quantity("Batch (tokens in one pass)", text.whole, ticks_at_values=True),
    "d": Quantity("Model width d", text.whole, ticks_at_values=True),
    "hidden": Quantity("Hidden width", text.whole, ticks_at_values=True),
}


@dataclass(frozen=True)
class Sweep:
    """Cases that differ in the swept axis and their series alone, and along d in the hidden width that follows it."""

    points: list[Point]
    width_rule: str = ""  # along d: "hidden 4096", "hidden 4 d"


def in_proportion(shapes: Iterable[tuple[int, int]]) -> dict[tuple[int, int], float]:
    """For each (d, hidden), the multiple of d that it follows, give or take the rounding of a derived width."""
    largest_rounding = 256
    multiples: dict[tuple[int, int], float] = {}
    followers: dict[float, set[int]] = {}
    for d, hidden in sorted(set(shapes), reverse=True):  # rounding moves the widest least
        miss, multiple = min(
            ((abs(hidden - known * d), known) for known, ds in followers.items() if d not in ds), default=(hidden, 0.0)
        )
        if miss >= min(largest_rounding, hidden / 4):
            multiple = hidden / d
        multiples[d, hidden] = multiple
        followers.setdefault(multiple, set()).add(d)
    return multiples


def along_d(points: list[Point]) -> list[Sweep]:
    """The hidden width was either held or given as a multiple of d: whichever explains the cases in fewer lines."""

    def shape_of(point: Point) -> tuple[int, int]:
        return point.axes["d"], point.axes["hidden"]

    held = grouped(points, lambda point: point.axes["hidden"])
    multiples = in_proportion(map(shape_of, points))
    following = grouped(points, lambda point: multiples[shape_of(point)])
    if len(held) <= len(following):
        return [Sweep(line, f"hidden {hidden}") for hidden, line in held.items()]
    return [
        Sweep(line, f"hidden {text.span((hidden / d for d, hidden in map(shape_of, line)), text.number)} × d")
        for line in following.values()
    ]


def free_axes(axis: str, series_axis: str) -> tuple[str, ...]:
    return (axis, series_axis, "hidden") if axis == "d" else (axis, series_axis)


def find_sweeps(points: list[Point], axis: str, series_axis: str) -> list[Sweep]:
    """Those in which some series has a line to draw, the longest first."""
    groups = [group for group in alike_but_for(points, *free_axes(axis, series_axis)) if varies(group, axis)]
    sweeps = [sweep for group in groups for sweep in (along_d(group) if axis == "d" else [Sweep(group)])]

    def length(sweep: Sweep) -> int:
        series = grouped((point for point in sweep.points if point.ok), lambda point: point.axes[series_axis])
        return max(map(len, series.values()), default=0)

    return sorted((sweep for sweep in sweeps if length(sweep) > 1), key=length, reverse=True)


def trace(
    style: Literal["line", "floor", "band"], marks: list[Mark], values_of: Callable[[Mark], Sequence[float | None]]
) -> list[Trace]:
    """Joins the marks of each series from left to right, and breaks off where a value is missing.

    `values_of` gives one value, or the two edges of a band.
    """
    traces = []
    for series, own in grouped(sorted(marks, key=lambda mark: mark.x), lambda mark: mark.series).items():
        for known, stretch in groupby(own, key=lambda mark: all(values_of(mark))):
            if known:
                xs, *edges = zip(*((mark.x, *values_of(mark)) for mark in stretch), strict=True)
                traces.append(Trace(style, series, list(xs), *map(list, edges)))
    return traces
