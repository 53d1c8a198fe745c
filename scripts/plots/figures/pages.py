"""Deals panels or groups of bars out to pages, so that no figure is too crowded to read."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from plots import text
from plots.cases import name_apart
from plots.drawing import Bars, Figure, Grid, Panel, cross_room, grid_shape, rank_crosses
from plots.scales import Quantity, Scale, log_scale

PANELS_A_PAGE = 16
ROWS_A_PAGE = 48  # bars and their headings

Item = TypeVar("Item")
Member = TypeVar("Member")


@dataclass(frozen=True)
class Pages:
    most: int

    def of_panels(self, panels: Sequence[Item], draw: Callable[[list[Item]], Figure]) -> list[Figure]:
        each = math.ceil(len(panels) / math.ceil(len(panels) / PANELS_A_PAGE)) if panels else 1
        if len(panels) > self.most * PANELS_A_PAGE:
            each = PANELS_A_PAGE
        return self.numbered([list(panels[start : start + each]) for start in range(0, len(panels), each)], draw)

    def of_bars(self, groups: Sequence[list[Member]], draw: Callable[[list[list[Member]]], Figure]) -> list[Figure]:
        return self.numbered(deal_groups(groups), draw)

    def numbered(self, pages: list[Item], draw: Callable[[Item], Figure]) -> list[Figure]:
        figures = [draw(page) for page in pages[: self.most]]
        if len(pages) > 1:
            for index, figure in enumerate(figures):
                name = f"{figure.name}-{index + 1}" if index else figure.name
                figures[index] = replace(figure, name=name, title=f"{figure.title} ({index + 1} of {len(pages)})")
        if len(pages) > self.most:
            left_out = f"{self.most} of {len(pages)} pages drawn; filter the cases, or give --pages {len(pages)}"
            figures[-1] = replace(figures[-1], left_out=left_out)
        return figures


def deal_groups(groups: Sequence[list[Member]], rows: int = ROWS_A_PAGE) -> list[list[list[Member]]]:
    """Only a group that is longer than a page is split."""
    pages: list[list[list[Member]]] = []
    free = 0
    for group in groups:
        for start in range(0, len(group), rows - 1):
            piece = group[start : start + rows - 1]
            if len(piece) + 1 > free:
                pages.append([])
                free = rows
            pages[-1].append(piece)
            free -= len(piece) + 1
    return pages


def titled(panels: list[Panel], *shown_elsewhere: str) -> tuple[list[Panel], str]:
    """Heads each panel with what sets its cases apart, and returns what all of them share."""
    names, common = name_apart([panel.marks[0].point for panel in panels], *shown_elsewhere)
    headed = []
    for panel, name in zip(panels, names, strict=True):
        points = dict.fromkeys(mark.point for mark in panel.marks)
        untimed = text.tally(point.status for point in points if not point.ok)
        headed.append(replace(panel, title=list(filter(None, [name, *panel.title, untimed and f"Crosses: {untimed}"]))))
    return headed, common


def log_grid(panels: list[Panel], x: Quantity | Scale, y: Quantity) -> Grid:
    """Panels share their scales, so that the eye can move between them."""
    shape = grid_shape(len(panels))
    marks = [mark for panel in panels for mark in panel.marks]
    traces = [trace for panel in panels for trace in panel.traces]
    if isinstance(x, Quantity):
        x = log_scale(x, [mark.x for mark in marks] + [value for trace in traces for value in trace.xs], shape.width)
    ys = [mark.y for mark in marks if mark.y] + [value for trace in traces for value in trace.ys + trace.tops]
    room = cross_room(max(len(rank_crosses(panel)) for panel in panels), shape.height)
    return Grid(panels, x, log_scale(y, ys, shape.height, room))


def notes_for(common: str, body: Grid | Bars, *keys: str) -> list[str]:
    """The lines under a title: what every case shares, and how to read the marks."""
    hollow = isinstance(body, Grid) and any(point.ok and point.warnings for point in body.points)
    flagged = "Hollow: has a warning." * hollow
    caution = "An expert is timed alone, on the whole batch." * any(p.axes["part"] == "expert" for p in body.points)
    return list(filter(None, [common, " ".join(filter(None, [*keys, flagged, caution]))]))
