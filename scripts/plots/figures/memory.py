"""What one block holds on its device: weights, activations and workspace."""

import math
from functools import partial

from plots import text
from plots.cases import alike_but_for, name_apart
from plots.drawing import Bar, BarGroup, Bars, Figure
from plots.figures.pages import Pages, deal_groups, notes_for
from plots.palette import Series
from plots.rows import Point, Rows
from plots.scales import Quantity, scale_from_zero

MEMORY = Quantity("Memory of one block", text.size)
# Greys, because colours stand for devices.
PARTS = (Series(0, "weights", "#B9BEC6"), Series(1, "activations", "#2F343B"), Series(2, "workspace", "#757C87"))
WITHIN_A_GROUP = ("batch", "precision")


def bar_of(point: Point, label: str) -> Bar:
    sizes = (point.weight_bytes, point.activation_bytes or 0, point.workspace_bytes or 0)
    remark = f"{text.size(point.memory_bytes or 0)} = {' + '.join(map(text.size, sizes))}"
    return Bar(point, label, [(part, size) for part, size in zip(PARTS, sizes, strict=True) if size], remark)


def draw(caution: str, groups: list[list[Point]]) -> Figure:
    points = [point for group in groups for point in group]
    headings, common = name_apart([group[0] for group in groups], *WITHIN_A_GROUP)
    bar_groups = [
        BarGroup(heading, [bar_of(point, f"{point.axes['precision']}, batch {point.axes['batch']}") for point in group])
        for heading, group in zip(headings, groups, strict=True)
    ]
    if all(len(group) == 1 for group in groups) and len(groups) > 1:
        labels, common = name_apart(points)
        bar_groups = [BarGroup("", [bar_of(point, label) for point, label in zip(points, labels, strict=True)])]
    totals = [sum(size for _, size in bar.parts) for group in bar_groups for bar in group.bars]
    scale = scale_from_zero(MEMORY, totals, unit=1024 ** math.floor(math.log(max(totals), 1024)))
    body = Bars(bar_groups, scale)
    notes = notes_for(common, body, "As allocated, without the copies that keep the cache cold.", caution)
    return Figure("memory", "Memory: weights, activations and workspace", notes, body)


def figures(rows: Rows, pages: Pages) -> list[Figure]:
    points = [point for point in rows.current if point.ok and point.memory_bytes and point.weight_bytes]
    groups = alike_but_for(points, *WITHIN_A_GROUP)
    caution = ""
    if len(deal_groups(groups)) > 1:
        by_batch = [sorted(line, key=lambda point: point.axes["batch"]) for line in alike_but_for(points, "batch")]
        between = {point for line in by_batch for point in line[1:-1]}
        groups = alike_but_for([point for point in points if point not in between], *WITHIN_A_GROUP)
        caution = "Only the least and the largest batch are shown." * bool(between)
    for group in groups:
        group.sort(key=lambda point: (rows.precisions.index(point.axes["precision"]), point.axes["batch"]))
    return pages.of_bars(groups, partial(draw, caution))
