"""What a figure holds, as plain data: a grid of panels, or rows of bars."""

from dataclasses import dataclass, field
from typing import Literal

from plots.palette import Series
from plots.rows import Point
from plots.scales import Scale


@dataclass(frozen=True, order=True)
class Symbol:
    """A marker with a meaning of its own, in place of its series' one."""

    rank: int
    name: str
    shape: str
    loud: bool = False


@dataclass(frozen=True)
class Mark:
    """One case on one device."""

    point: Point
    series: Series
    x: float
    y: float | None  # without a time, it is a cross at the foot of the panel
    symbol: Symbol | None = None
    tip: dict[str, str] = field(default_factory=dict)  # to add to the point's own


@dataclass(frozen=True)
class Trace:
    style: Literal["line", "floor", "band", "guide"]
    series: Series | None
    xs: list[float]
    ys: list[float]
    tops: list[float] = field(default_factory=list)  # of a band


@dataclass(frozen=True)
class Panel:
    marks: list[Mark]
    traces: list[Trace]
    title: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Grid:
    panels: list[Panel]
    x: Scale
    y: Scale
    events: dict[float, str] = field(default_factory=dict)  # upright lines, and their labels

    @property
    def points(self) -> list[Point]:
        return [mark.point for panel in self.panels for mark in panel.marks]


@dataclass(frozen=True)
class Bar:
    """One case on one device."""

    point: Point
    label: str
    parts: list[tuple[Series, float]]  # end to end; none without a time
    remark: str
    floor: float | None = None
    pale: bool = False


@dataclass(frozen=True)
class BarGroup:
    heading: str
    bars: list[Bar]


@dataclass(frozen=True)
class Bars:
    groups: list[BarGroup]
    x: Scale
    reference: float | None = None  # an upright line, from which bars start on a log axis

    @property
    def points(self) -> list[Point]:
        return [bar.point for group in self.groups for bar in group.bars]


@dataclass(frozen=True)
class Figure:
    name: str  # of its files
    title: str
    notes: list[str]
    body: Grid | Bars
    left_out: str = ""  # what its last page says, if more pages were due


@dataclass(frozen=True)
class GridShape:
    columns: int
    width: int  # of a panel, in pixels
    height: int


def grid_shape(panels: int) -> GridShape:
    if panels == 1:
        return GridShape(1, 620, 340)
    if panels in (2, 4):
        return GridShape(2, 380, 250)
    return GridShape(3, 290, 200) if panels <= 9 or panels == 15 else GridShape(4, 235, 165)


def rank_crosses(panel: Panel) -> dict[Series, int]:
    """Each series has a line of its own for the cases without a time."""
    return {series: rank for rank, series in enumerate(sorted({m.series for m in panel.marks if m.y is None}))}


def cross_room(lines: int, height: int) -> float:
    """The share of a panel's height that its lines of crosses take."""
    return min(10 * lines / height, 0.4)
