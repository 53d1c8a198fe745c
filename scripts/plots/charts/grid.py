"""Panels of marks and lines, on shared axes."""

from collections.abc import Iterator

import altair as alt

from plots.cases import tooltip
from plots.charts.style import (
    DATA,
    GREY,
    INK,
    TOOLTIP,
    Layout,
    Row,
    colour_by,
    in_use,
    layer,
    legend,
    position,
    wrapped,
)
from plots.drawing import Grid, GridShape, Panel, Trace, cross_room, grid_shape, rank_crosses
from plots.text import printable

SALTIRE = "M-1,-1L1,1M-1,1L1,-1"
AXIS_WIDTH = 70
SPACING = 22
TITLE_SIZE = 11


def trace_rows(trace: Trace, number: int, grid: Grid, shape: GridShape) -> Iterator[Row]:
    common = {"layer": trace.style, "trace": number, "ink": trace.series.colour if trace.series else GREY}
    xs, ys, tops = trace.xs, trace.ys, trace.tops or trace.ys
    if len(xs) == 1 and trace.style != "line":  # a lone floor or band needs some width to be seen
        reach = (grid.x.high / grid.x.low) ** (7 / shape.width)
        xs, ys, tops = [xs[0] / reach, xs[0] * reach], ys * 2, tops * 2
    for x, y, top in zip(xs, ys, tops, strict=True):
        yield common | {"x": x, "y": y} | ({"top": top} if trace.tops else {})


def mark_rows(panel: Panel, grid: Grid, shape: GridShape) -> Iterator[Row]:
    crosses = rank_crosses(panel)
    crowded = len({mark.x for mark in panel.marks}) > shape.width / 10
    plain_size = 12 if crowded else 44 if shape.columns < 3 else 32
    for mark in panel.marks:
        row: Row = {"x": mark.x, "ink": mark.series.colour, "tip": tooltip(mark.point) | mark.tip}
        if mark.y is None:
            share = 0.01 + cross_room(len(crosses), shape.height) * (crosses[mark.series] + 0.5) / len(crosses)
            yield row | {"layer": "cross", "y": grid.y.low * (grid.y.high / grid.y.low) ** share}
            continue
        shape_name = (mark.symbol or mark.series).shape
        loud = mark.symbol is not None and mark.symbol.loud
        slight = shape_name not in ("circle", "square")  # these fill less of their box
        size = plain_size * (1.5 if slight else 1) * (2.4 if loud else 1)
        paint = "white" if mark.point.warnings else mark.series.colour
        yield row | {"layer": "mark", "y": mark.y, "shape": shape_name, "size": size, "paint": paint}


def panel_rows(index: int, grid: Grid, shape: GridShape) -> Iterator[Row]:
    panel = grid.panels[index]
    for number, trace in enumerate(panel.traces):
        yield from trace_rows(trace, number, grid, shape)
    yield from mark_rows(panel, grid, shape)
    for x, label in grid.events.items():
        yield {"layer": "event", "x": x}
        if index < shape.columns:
            yield {"layer": "event label", "x": x, "label": printable(label)}


def legends(grid: Grid, width: int) -> alt.Chart:
    """A layer with no rows. Markers with a meaning of their own get a second legend."""
    marks = [mark for panel in grid.panels for mark in panel.marks]
    series = sorted({mark.series for mark in marks})
    symbols = sorted({mark.symbol for mark in marks if mark.symbol and mark.y})
    names = [printable(each.name) for each in symbols or series]
    scale = alt.Scale(domain=names, range=[each.shape for each in symbols or series])
    key: alt.Chart = layer("key").mark_point(filled=True)
    if not symbols:
        return key.encode(colour_by(series, width), alt.Shape("series:N", scale=scale, legend=legend(names, width)))
    marker = alt.Shape("symbol:N", scale=scale, legend=legend(names, width))
    return key.encode(colour_by(series, width, symbolType="square"), marker)


def grid_chart(grid: Grid) -> Layout:
    shape = grid_shape(len(grid.panels))
    width = AXIS_WIDTH + shape.columns * (shape.width + SPACING) - SPACING
    rows = [row | {"panel": index} for index in range(len(grid.panels)) for row in panel_rows(index, grid, shape)]
    (x_channel, x_ticks), (y_channel, y_ticks) = position("x", grid.x), position("y", grid.y)
    x, y = alt.X(**x_channel), alt.Y(**y_channel)
    stroke = alt.Stroke("ink:N", scale=None)
    along = (x, y, stroke, alt.Detail("trace:N"))
    layers = {
        "event": layer("event").mark_rule(color=GREY, strokeDash=[1, 3]).encode(x),
        "event label": layer("event label")
        .mark_text(angle=330, align="left", y=-5, fontSize=10, color=GREY)
        .encode(x, text="label:N"),
        "band": layer("band")
        .mark_area(opacity=0.2)
        .encode(x, y, alt.Y2("top"), alt.Fill("ink:N", scale=None), alt.Detail("trace:N")),
        "guide": layer("guide").mark_line(strokeWidth=1.5).encode(*along),
        "floor": layer("floor").mark_line(strokeWidth=1.2, strokeDash=[5, 3]).encode(*along),
        "line": layer("line").mark_line(strokeWidth=1.8).encode(*along),
        "cross": layer("cross")
        .mark_point(shape=SALTIRE, size=44, strokeWidth=1.8, opacity=1, fill="transparent", tooltip=TOOLTIP)
        .encode(x, y, stroke),
        "mark": layer("mark")
        .mark_point(opacity=1, strokeWidth=1.5, tooltip=TOOLTIP)
        .encode(
            x,
            y,
            stroke,
            alt.Fill("paint:N", scale=None),
            alt.Shape("shape:N", scale=None),
            alt.Size("size:Q", scale=None),
        ),
    }
    panel = alt.layer(*in_use(layers, rows), legends(grid, width), width=shape.width, height=shape.height)

    titles = [wrapped(each.title, shape.width + SPACING, TITLE_SIZE) for each in grid.panels]
    header = alt.Header(
        title=None,
        labels=any(titles),
        labelExpr="panel_titles[datum.value]",
        labelAnchor="start",
        labelColor=INK,
        labelFontSize=TITLE_SIZE,
        labelLineHeight=14,
        labelPadding=5,
    )
    chart = panel.facet(alt.Facet("panel:O", header=header), data=DATA, columns=shape.columns, spacing=SPACING)
    if len(grid.panels) % shape.columns:  # a shared axis would also stand under the gaps of the last row
        chart = chart.resolve_axis(x="independent")
    return Layout(chart, rows, [x_ticks, y_ticks, alt.param(name="panel_titles", value=titles)], width)
