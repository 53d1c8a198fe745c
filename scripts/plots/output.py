"""Draws the figures and the report into a folder."""

import os
import re
import signal
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import altair as alt
import vl_convert

from plots import text
from plots.charts import specification
from plots.drawing import Figure
from plots.figures import choose_figures
from plots.report import render_report
from plots.rows import Rows

VEGA_LITE = ".".join(alt.VEGALITE_VERSION.split(".")[:2])
PIXELS_A_POINT = 2
MOST_PROCESSES = 4  # each holds a JavaScript engine
OUR_FILES = re.compile(
    r"(summary|latency|throughput|speedup|roofline|budget|fusion|precision|memory|history)(-[-a-z0-9]+)?\.(png|svg|pdf)"
)

Specification = dict[str, Any]


def end_quietly_on_signals() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)


def draw(folder: Path, formats: list[str], figure: Figure) -> Specification:
    chart = specification(figure)
    svg = vl_convert.vegalite_to_svg(chart, vl_version=VEGA_LITE, allowed_base_urls=[])
    convert = {
        "svg": str.encode,
        "png": partial(vl_convert.svg_to_png, scale=PIXELS_A_POINT),
        "pdf": vl_convert.svg_to_pdf,
    }
    for extension in formats:
        (folder / f"{figure.name}.{extension}").write_bytes(convert[extension](svg))
    return chart


def say_what_is_not_there(figures: list[Figure], folder: Path, written: set[str]) -> None:
    for figure in figures:
        if figure.left_out:
            print(f"ffnbench: {figure.name.rstrip('0123456789-')}: {figure.left_out}", file=sys.stderr)
    older = sorted(
        path.name for path in folder.iterdir() if OUR_FILES.fullmatch(path.name) and path.name not in written
    )
    if older:
        print(f"ffnbench: {folder} also holds figures that are not of this plot: {', '.join(older)}", file=sys.stderr)


def write_plots(rows: Rows, folder: Path, formats: list[str], most_pages: int) -> None:
    sections = choose_figures(rows, most_pages)
    figures = [figure for section in sections.values() for figure in section]
    processes = min(MOST_PROCESSES, len(os.sched_getaffinity(0)), 1 + len(figures) // 4)
    # Nothing is replaced until all is drawn, so that a failure leaves an earlier plot whole.
    with tempfile.TemporaryDirectory(prefix=".ffnbench-", dir=folder) as name:
        drafts = Path(name)
        pool = ProcessPoolExecutor(processes, get_context("fork"), initializer=end_quietly_on_signals)
        try:
            charts = pool.map(partial(draw, drafts, formats), figures)
            libraries = vl_convert.javascript_bundle(vl_version=VEGA_LITE)
            by_name = {figure.name: chart for figure, chart in zip(figures, charts, strict=True)}
        finally:
            pool.shutdown(cancel_futures=True)
        (drafts / "report.html").write_text(render_report(rows, sections, by_name, formats, libraries), "utf-8")
        written = {draft.replace(folder / draft.name).name for draft in list(drafts.iterdir())}
    say_what_is_not_there(figures, folder, written)
    print(f"Wrote {text.counted(len(figures), 'figure')} as {text.listed(formats)}, and {folder / 'report.html'}")
