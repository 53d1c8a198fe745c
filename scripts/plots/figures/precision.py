"""What each precision gains in speed, against what it loses."""

from functools import partial

from plots import text
from plots.cases import alike_but_for, varies
from plots.drawing import Figure, Mark, Panel, Symbol
from plots.figures.lines import trace
from plots.figures.pages import Pages, log_grid, notes_for, titled
from plots.figures.sweeps import TOKENS
from plots.palette import device_series, precision_series
from plots.rows import Point, Rows
from plots.scales import Quantity

LOSS = Quantity("Precision loss (relative error)", text.scientific)


def panel_of(rows: Rows, points: list[Point]) -> Panel:
    marks = []
    for point in points:
        precision = precision_series(rows, point)
        symbol = Symbol(precision.rank, precision.name, precision.shape)
        marks.append(Mark(point, device_series(point.device), point.precision_loss or 0, point.tokens_per_s, symbol))
    return Panel(marks, trace("line", marks, lambda mark: [mark.y]))


def draw(rows: Rows, groups: list[list[Point]]) -> Figure:
    panels, common = titled([panel_of(rows, group) for group in groups], "precision", "device")
    grid = log_grid(panels, LOSS, TOKENS.quantity)
    key = "Up is faster and left is more exact. The loss is against f64 arithmetic on the unrounded operands."
    return Figure("precision", "Speed against precision loss", notes_for(common, grid, key), grid)


def figures(rows: Rows, pages: Pages) -> list[Figure]:
    points = [point for point in rows.current if point.ok and point.precision_loss and point.tokens_per_s]
    groups = [group for group in alike_but_for(points, "precision", "device") if varies(group, "precision")]
    return pages.of_panels(sorted(groups, key=len, reverse=True), partial(draw, rows))
