"""One page that needs no network: what was measured, the findings, the figures and every result."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from plots import text
from plots.cases import grouped
from plots.drawing import Figure
from plots.figures.history import latest_verdicts
from plots.findings import list_findings
from plots.palette import device_series
from plots.rows import Point, Rows
from plots.table import outcome_of, swept_values, table_of

PAGE = Path(__file__).parent / "page"


@dataclass(frozen=True)
class Problem:
    device: str
    outcome: str
    cases: list[str]


def problems_in(points: list[Point]) -> list[Problem]:
    """Failures first, and each reason once."""
    untimed = sorted((point for point in points if not point.ok), key=lambda point: not point.failed)
    groups = grouped(
        untimed, lambda point: (point.device.title, f"{point.status}: {point.message or 'no reason given'}")
    )
    return [Problem(device, outcome, [point.case for point in group]) for (device, outcome), group in groups.items()]


def render_report(
    rows: Rows, sections: dict[str, list[Figure]], charts: dict[str, Any], formats: list[str], libraries: str
) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    points = rows.current
    return environment.get_template("report.html").render(
        text=text,
        rows=rows,
        current=points,
        swept=swept_values(points),
        outcomes={
            device: text.tally(map(outcome_of, own)) for device, own in grouped(points, lambda p: p.device).items()
        },
        colours={device: device_series(device).colour for device in rows.devices},
        findings=list_findings(rows, latest_verdicts(rows)),
        problems=problems_in(points),
        sections=sections,
        formats=formats,
        data={"charts": charts, "table": table_of(rows)},
        libraries=libraries.replace("</script", r"<\/script"),
    )
