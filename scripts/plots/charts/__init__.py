"""Turns a figure into Vega-Lite, from which both its files and its place in the report are drawn."""

from typing import Any

import altair as alt

from plots.charts.bars import bar_chart
from plots.charts.grid import grid_chart
from plots.charts.style import CONFIG, heading
from plots.drawing import Figure, Grid

# Checking every object as it is made takes longer than drawing. The tests check the finished charts.
alt.utils.schemapi.disable_debug_mode()


def specification(figure: Figure) -> dict[str, Any]:
    layout = grid_chart(figure.body) if isinstance(figure.body, Grid) else bar_chart(figure.body)
    chart = layout.chart.properties(title=heading(figure, layout.width)).add_params(*layout.parameters)
    return chart.to_dict(validate=False) | {"config": CONFIG, "datasets": {"rows": layout.rows}}
