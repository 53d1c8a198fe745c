"""Each repeated case from run to run, with what changed in between and what `compare` makes of it."""

import re
from dataclasses import replace
from itertools import pairwise

from plots import text
from plots.cases import grouped, key_without
from plots.drawing import Figure, Mark, Panel, Symbol, Trace, grid_shape
from plots.figures.pages import Pages, log_grid, notes_for, titled
from plots.palette import device_series
from plots.rows import Rows, Run, Step
from plots.scales import Quantity, Scale, spaced

RELATIVE = Quantity("Latency over the first run's", text.times)
NOT_FLAGGED = Symbol(0, "unchanged or first", "circle")
OTHER_REGRESSION = Symbol(2, "another regression", "square", loud=True)
VERDICTS = {
    "slower": Symbol(1, "slower", "triangle-up", loud=True),
    "too_noisy": Symbol(3, "too noisy to tell", "diamond"),
    "faster": Symbol(4, "faster", "triangle-down"),
}
MOST_LABEL_LETTERS = 20


def mark_of(step: Step, place: dict[Run, int]) -> Mark:
    verdict = [step.verdict, step.ratio and text.change(step.ratio), step.reason]
    tip = {
        "run": f"{text.moment(step.point.run.start_time)}, {step.point.run.file}",
        "compare": ", ".join(map(str, filter(None, verdict))),
        "changed": ", ".join(step.changes),
    }
    symbol = VERDICTS.get(step.verdict or "", OTHER_REGRESSION if step.regression else NOT_FLAGGED)
    series = device_series(step.point.device)
    said = {name: words for name, words in tip.items() if words}
    return Mark(step.point, series, place[step.point.run], step.relative_latency, symbol, said)


def panel_of(steps: list[Step], place: dict[Run, int]) -> Panel:
    lines = [[mark_of(step, place) for step in line] for line in grouped(steps, lambda step: step.line).values()]
    # In pieces, since a line changes its colour with its label.
    traces = [
        Trace("line", after.series, [before.x, after.x], [before.y, after.y])
        for line in lines
        for before, after in pairwise(line)
        if before.y and after.y
    ]
    firsts = [next((mark.point.latency_us for mark in line if mark.y), None) for line in lines]
    start = f"1× is {text.latency(firsts[0])}" if len(lines) == 1 and firsts[0] else ""
    return Panel([mark for line in lines for mark in line], traces, [start])


def run_scale(runs: list[Run], pixels: int) -> Scale:
    """Evenly spaced, so that a burst of runs stays readable beside a month without any."""
    starts = [run.start_time for run in runs]
    margin = max(0.3, 0.04 * len(runs))
    one_day = starts[0][:10] == starts[-1][:10]
    title = f"Runs on {starts[0][:10]} (UTC)" if one_day else "Runs, by their start (UTC)"
    scale = Scale(title, -margin, len(runs) - 1 + margin, {}, log=False)
    ticks = {x: starts[int(x)] for x in spaced(range(len(runs)), scale, 76 / pixels)}
    by_day = len({start[:10] for start in ticks.values()}) == len(ticks)
    part = slice(11, 19) if one_day else slice(10) if by_day else slice(5, 16)
    scale.ticks.update({x: start[part].replace("T", " ") for x, start in ticks.items()})
    return scale


def shortened(change: str) -> str:
    change = re.sub(r"^(commit \w{7})\w+", r"\1", change)
    return change if len(change) <= MOST_LABEL_LETTERS else change[: MOST_LABEL_LETTERS - 1] + "…"


def events_of(steps: list[Step], place: dict[Run, int], scale: Scale, pixels: int) -> dict[float, str]:
    """Halfway between two runs. Where they would crowd, new versions come first, and then the worst regressions."""
    changed = grouped((step for step in steps if step.changes), lambda step: step.point.run)

    def urgency(run: Run) -> tuple[bool, float]:
        worst = max((step.ratio or 1 for step in changed[run] if step.regression), default=0)
        return changed[run][0].changes[0].startswith("version"), worst

    labelled: dict[float, str] = {}
    for run in sorted(changed, key=urgency, reverse=True):
        x = place[run] - 0.5
        if all(abs(scale.share(x) - scale.share(other)) * pixels >= 28 for other in labelled):
            first, *more = changed[run][0].changes
            labelled[x] = shortened(first) + f" +{len(more)}" * bool(more)
    return labelled


def draw(groups: list[list[Step]]) -> Figure:
    steps = [step for group in groups for step in group]
    runs = sorted({step.point.run for step in steps}, key=lambda run: run.index)
    place = {run: index for index, run in enumerate(runs)}
    panels, common = titled([panel_of(group, place) for group in groups], "device")
    pixels = grid_shape(len(panels)).width
    grid = log_grid(panels, run_scale(runs, pixels), RELATIVE)
    grid = replace(grid, events=events_of(steps, place, grid.x, pixels))
    key = "Up is slower. Shapes: the verdict of ffnbench compare against the run before."
    crowded = len(grid.events) < len({step.point.run for step in steps if step.changes})
    changes = f"Dotted: a change of version, library, driver or label{', as many as fit' * crowded}." * bool(
        grid.events
    )
    return Figure("history", "History of latency", notes_for(common, grid, key, changes), grid)


def by_case(steps: list[Step]) -> list[list[Step]]:
    """Those that have a time, with the regressions first."""
    groups = grouped(steps, lambda step: key_without(step.point, "device")).values()
    timed = [group for group in groups if any(step.relative_latency for step in group)]
    return sorted(timed, key=lambda group: not any(step.regression for step in group))


def latest_verdicts(rows: Rows) -> list[Step]:
    """The last step of each line, if it is between two runs of one device."""
    lines = grouped(rows.history, lambda step: step.line).values()
    return [line[-1] for line in lines if line[-1].verdict and line[-1].point.device is line[-2].point.device]


def figures(rows: Rows, pages: Pages) -> list[Figure]:
    return pages.of_panels(by_case(rows.history), draw)
