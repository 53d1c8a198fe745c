"""What all charts share: type, axes, legends and titles."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import altair as alt

from plots.drawing import Figure
from plots.palette import Series
from plots.scales import Scale
from plots.text import printable

Row = dict[str, Any]

INK = "#1F2328"
GREY = "#59636E"
TEXT_SIZE = 12
LETTER_WIDTH = 0.54  # of the type size, a little above the average
DATA = alt.NamedData("rows")
TOOLTIP = alt.ExprRef("datum.tip")

CONFIG = {
    "aria": False,
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",  # vl-convert brings the first, and they are equally wide
    "background": "white",
    "padding": 16,
    "view": {"stroke": "#C9CED6"},
    "text": {"color": INK, "fontSize": TEXT_SIZE},
    "title": {"color": INK, "subtitleColor": GREY, "anchor": "start", "offset": 14, "subtitlePadding": 6},
    "axis": {
        "domain": False,
        "gridColor": "#EBEDF0",
        "tickColor": "#C9CED6",
        "labelColor": GREY,
        "labelFontSize": 11,
        "labelFlush": False,
        "labelOverlap": False,
        "titleColor": INK,
        "titleFontSize": TEXT_SIZE,
        "titleFontWeight": "normal",
        "titlePadding": 8,
    },
    "legend": {
        "orient": "bottom",
        "direction": "horizontal",
        "layout": {"bottom": {"direction": "vertical", "margin": 8}},
        "labelColor": INK,
        "labelFontSize": TEXT_SIZE,
        "labelLimit": 0,
        "columnPadding": 18,
        "rowPadding": 4,
        "symbolLimit": 0,
        "symbolOpacity": 1,
        "symbolSize": 90,
    },
}


@dataclass(frozen=True)
class Layout:
    chart: alt.LayerChart | alt.FacetChart
    rows: list[Row]  # each names the layer that draws it
    parameters: list[alt.Parameter]
    width: int


def text_width(words: str, size: int = TEXT_SIZE) -> int:
    return round(len(words) * size * LETTER_WIDTH)


def wrapped(lines: Iterable[str], pixels: int, size: int) -> list[str]:
    letters = int(pixels / (size * LETTER_WIDTH))
    return [piece for line in lines for piece in textwrap.wrap(printable(line), letters, break_on_hyphens=False)]


def heading(figure: Figure, width: int) -> alt.Title:
    # Prose has many narrow letters.
    notes = wrapped([*figure.notes, figure.left_out], round(width * 1.18), TEXT_SIZE)
    return alt.Title(
        wrapped([figure.title], width, 17),
        subtitle=notes,
        fontSize=17,
        lineHeight=22,
        subtitleFontSize=TEXT_SIZE,
        subtitleLineHeight=16,
        frame="bounds",
    )


def layer(name: str) -> alt.Chart:
    return alt.Chart().transform_filter(alt.datum.layer == name)


def in_use(layers: dict[str, alt.Chart], rows: list[Row]) -> list[alt.Chart]:
    """An empty layer takes as long to compile as any other."""
    used = {row["layer"] for row in rows}
    return [chart for name, chart in layers.items() if name in used]


def position(channel: Literal["x", "y"], scale: Scale, **look: Any) -> tuple[dict[str, Any], alt.Parameter]:
    """The arguments of a channel, and the table in which its ticks look up their labels."""
    labels = alt.param(name=f"{channel}_ticks", value=[list(scale.ticks), list(map(printable, scale.ticks.values()))])
    lookup = f"{channel}_ticks[1][indexof({channel}_ticks[0], datum.value)]"
    kind: dict[str, Any] = {"type": "log"} if scale.log else {"zero": False}
    return {
        "field": channel,
        "type": "quantitative",
        "scale": alt.Scale(domain=[scale.low, scale.high], nice=False, **kind),
        "axis": alt.Axis(title=scale.title, values=list(scale.ticks), labelExpr=lookup, tickCount=100, **look),
    }, labels


def legend(names: Sequence[str], width: int, **look: Any) -> alt.Legend:
    columns = max(1, width // (max(map(text_width, names), default=0) + 36))
    return alt.Legend(title=None, columns=min(columns, len(names)), **look)


def colour_by(series: Sequence[Series], width: int, **look: Any) -> alt.Color:
    names = [printable(each.name) for each in series]
    scale = alt.Scale(domain=names, range=[each.colour for each in series])
    return alt.Color("series:N", scale=scale, legend=legend(names, width, **look))
