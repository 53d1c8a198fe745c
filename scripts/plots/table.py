"""Every result as a row of the report's table."""

from typing import Any

from plots import text
from plots.cases import notes_on, varies
from plots.rows import CASE_AXES, Point, Rows

AXES_SHOWN = [axis for axis in CASE_AXES if not axis.startswith("experts")]
MEASURES: dict[str, tuple[str, text.Format]] = {
    "latency": ("latency_us", text.latency),
    "noise": ("noise", text.percent),
    "tokens/s": ("tokens_per_s", text.count),
    "TFLOP/s": ("tflops", text.number),
    "GB/s": ("gb_per_s", text.number),
    "of limit": ("efficiency", text.percent),
    "memory": ("memory_bytes", text.size),
    "precision loss": ("precision_loss", text.scientific),
}

Cell = str | tuple[float, str] | None  # a number comes with the text that shows it


def axis_text(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def outcome_of(point: Point) -> str:
    return "flagged" if point.ok and point.warnings else point.status


def swept_values(points: list[Point]) -> dict[str, str]:
    """What was measured, axis by axis."""
    found = {}
    for axis in AXES_SHOWN:
        values = list(dict.fromkeys(point.axes[axis] for point in points if point.axes[axis] is not None))
        if values and type(values[0]) is int:
            values.sort()
            if len(values) > 12:
                values = [f"{len(values)} values from {text.span(values, text.whole)}"]
        if values and values != ["dense"]:
            found[axis] = ", ".join(map(axis_text, values))
    return found


def cells_of(point: Point, axes: list[str], dated: bool) -> dict[str, Cell]:
    cells: dict[str, Cell] = {"device": point.device.title, "outcome": outcome_of(point)}
    for axis in axes:
        value = point.axes[axis]
        cells[axis] = (value, str(value)) if type(value) is int else None if value is None else axis_text(value)
    for heading, (field, written) in MEASURES.items():
        value = getattr(point, field)
        cells[heading] = None if value is None else (value, written(value))
    cells["bound"] = point.bound
    cells["run"] = text.moment(point.run.start_time) + " (superseded)" * (not point.current) if dated else None
    return cells | {"notes": notes_on(point) or None}


def table_of(rows: Rows) -> dict[str, Any]:
    """Columns that would be empty are left out."""
    axes = list(swept_values(rows.points))
    current_first = sorted(rows.points, key=lambda point: not point.current)
    cells = [cells_of(point, axes, dated=len(rows.runs) > 1) for point in current_first]
    columns = [name for name in cells[0] if any(row[name] is not None for row in cells)]
    # Axes that never vary take no room, but the filter still sees them.
    hidden = [axis for axis in axes if len(cells) > 1 and not varies(rows.points, axis)]
    return {"columns": columns, "hidden": hidden, "rows": [[row[name] for name in columns] for row in cells]}
