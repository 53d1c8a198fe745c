"""Rows of bars, each with its label on the left and its figures on the right, where neither can meet a mark."""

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
    position,
    text_width,
    wrapped,
)
from plots.drawing import Bar, Bars
from plots.text import printable

WIDTH = 400
ROW_HEIGHT = 19
GAP = 8


def bar_rows(bar: Bar, bars: Bars) -> Iterator[Row]:
    tip = tooltip(bar.point)
    flagged = bar.point.ok and bool(bar.point.warnings)
    yield {"layer": "label", "text": printable(bar.label)}
    remark = printable(bar.remark) + ", flagged" * flagged
    yield {"layer": "remark", "text": remark, "left": GAP + (WIDTH if bar.parts else 0), "tip": tip}
    if not bar.parts:
        yield {"layer": "blank"}
    start = 0.0
    for series, value in bar.parts:
        row = {"series": printable(series.name), "tip": tip, "opacity": 0.45 if bar.pale else 1}
        if bars.x.log:  # which has no zero for a bar to start from
            yield row | {"layer": "dot", "x": value}
            yield {"layer": "stem", "x": bars.reference or bar.floor or value, "end": value, "ink": series.colour}
        else:
            yield row | {"layer": "bar", "x": start, "end": start + value}
        start += value
    if bar.floor:
        yield {"layer": "floor", "x": bar.floor}


def bar_chart(bars: Bars) -> Layout:
    every = [bar for group in bars.groups for bar in group.bars]
    left = max(text_width(bar.label) for bar in every) + GAP
    right = max((text_width(bar.remark) for bar in every if bar.parts), default=0) + GAP
    rows: list[Row] = []
    top = 4.0
    for group in bars.groups:
        for line in wrapped([group.heading], WIDTH + right, 13):
            rows.append({"layer": "heading", "text": line, "y": top + ROW_HEIGHT * 0.65})
            top += ROW_HEIGHT * 1.15
        first = top
        for bar in group.bars:
            rows += [row | {"y": top + ROW_HEIGHT / 2} for row in bar_rows(bar, bars)]
            top += ROW_HEIGHT
        # Group by group, so that no line runs through a heading.
        uprights = [("grid", tick) for tick in bars.x.ticks] + [("reference", bars.reference)] * bool(bars.reference)
        rows += [{"layer": name, "x": x, "y": first, "bottom": top} for name, x in uprights]

    x_channel, x_ticks = position("x", bars.x, grid=False, domain=True, domainColor=GREY)
    x, y = alt.X(**x_channel), alt.Y("y:Q", scale=None)
    width = max(left + WIDTH + right, 620)
    series = sorted({each for bar in every for each, _ in bar.parts})
    colour = colour_by(series, WIDTH + right, symbolType="square")
    if {each.name for each in series} <= {bar.label for bar in every}:
        colour = colour.legend(None)
    filled = (colour, alt.Opacity("opacity:Q", scale=None))
    words = (y, alt.Text("text:N"))
    layers = {
        "grid": layer("grid").mark_rule(color="#E3E6EA").encode(x, y, alt.Y2("bottom")),
        "bar": layer("bar")
        .mark_bar(height=13, orient="horizontal", tooltip=TOOLTIP)
        .encode(x, alt.X2("end"), y, *filled),
        "reference": layer("reference").mark_rule(color=GREY).encode(x, y, alt.Y2("bottom")),
        "blank": layer("blank").mark_rule(x=2, x2=WIDTH, color="white", strokeWidth=ROW_HEIGHT).encode(y),
        "stem": layer("stem").mark_rule(strokeWidth=2).encode(x, alt.X2("end"), y, alt.Stroke("ink:N", scale=None)),
        "dot": layer("dot").mark_circle(size=100, tooltip=TOOLTIP).encode(x, y, *filled),
        "floor": layer("floor")
        .mark_tick(orient="vertical", size=17, thickness=3, fill=INK, stroke="white", strokeWidth=0.8, opacity=1)
        .encode(x, y),
        "heading": layer("heading").mark_text(align="left", x=0, fontWeight="bold").encode(*words),
        "label": layer("label").mark_text(align="right", x=-GAP).encode(*words),
        "remark": layer("remark")
        .mark_text(align="left", x=alt.ExprRef("datum.left"), color=GREY, tooltip=TOOLTIP)
        .encode(*words),
    }
    chart = alt.layer(
        *in_use(layers, rows),
        data=DATA,
        width=WIDTH,
        height=top + 4,
        view=alt.ViewBackground(stroke=None),
    )
    return Layout(chart, rows, [x_ticks], width)
