"""What `ffnbench plot` starts, with its rows on standard input: plot.py ADVICE FOLDER FORMATS PAGES.

It asks little of its Python, so that one that is too old for the rest can still say what to install.
"""

import signal
import sys
from concurrent.futures import BrokenExecutor
from pathlib import Path

OLDEST_PYTHON = (3, 11)
OLDEST_ALTAIR = 6


def lack() -> str:
    if sys.version_info < OLDEST_PYTHON:
        return "is too old"
    try:
        import altair
        import vl_convert  # noqa: F401
    except ImportError as error:
        return f"cannot load {error.name}"
    return f"has Altair {altair.__version__}" if int(altair.__version__.split(".")[0]) < OLDEST_ALTAIR else ""


def main() -> None:
    advice, folder, formats, pages = sys.argv[1:]
    if problem := lack():
        sys.exit(f"ffnbench: {sys.executable or 'python3'} {problem}. {advice}")

    from plots.output import write_plots
    from plots.rows import read_rows

    try:
        write_plots(read_rows(sys.stdin), Path(folder), formats.split(","), int(pages))
    except (OSError, BrokenExecutor) as error:
        sys.exit(f"ffnbench: cannot write the plots in {folder}: {error}")


if __name__ == "__main__":
    for ending in (signal.SIGINT, signal.SIGTERM):  # by an exception, so that the drafts are cleared away
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    main()
