"""Works out which figures the rows allow. Each module makes one kind, or nothing where that would be empty."""

from plots.drawing import Figure
from plots.figures import history, memory, precision, ratios, roofline, summary, sweeps
from plots.figures.pages import Pages
from plots.rows import Rows


def choose_figures(rows: Rows, most_pages: int) -> dict[str, list[Figure]]:
    """By the heading that they have in the report."""
    pages = Pages(most_pages)
    sections = {
        "Summary": [summary.figure(rows)],
        "Latency and throughput": sweeps.figures(rows, pages),
        "Devices side by side": ratios.figures(rows, ratios.DEVICES, pages),
        "Rooflines": roofline.figures(rows, pages),
        "Plain against gated": ratios.figures(rows, ratios.BUDGET, pages),
        "Fused against unfused": ratios.figures(rows, ratios.FUSION, pages),
        "Precision": precision.figures(rows, pages),
        "Memory": memory.figures(rows, pages),
        "History": history.figures(rows, pages),
    }
    return {heading: figures for heading, figures in sections.items() if figures}
