"""The one chart to send to a colleague. Its title is a finding about the very cases that it shows."""

from dataclasses import replace

from plots import findings, text
from plots.cases import grouped, varies
from plots.drawing import Figure
from plots.figures import history, ratios, sweeps
from plots.figures.lines import SWEPT, Sweep, find_sweeps
from plots.figures.pages import deal_groups
from plots.palette import Colouring
from plots.rows import Point, Ratio, Rows

MOST_ROWS = 24


def under(headline: str, figure: Figure) -> Figure:
    return replace(figure, name="summary", title=headline)


def ratios_in(rows: Rows, kind: str, points: list[Point]) -> list[Ratio]:
    shown = set(points)
    return [ratio for ratio in rows.ratios_of(kind) if ratio.speed_up and ratio.point in shown]


def rank(sweep: Sweep) -> tuple[int, ...]:
    """A comparison of the most hardware, then the usual way to run a block, the most to see, and the largest block."""
    timed = [point for point in sweep.points if point.ok]
    usual = sum(timed[0].axes[axis] == value for axis, value in (("kernel", "best"), ("cache", "cold")))
    real = [point for point in timed if not point.device.software]
    return varies(timed, "device"), len({point.device for point in real}), usual, len(real), timed[0].parameters


def best_sweep(rows: Rows, axis: str) -> Figure | None:
    colouring = Colouring(rows, rows.current)
    found = find_sweeps(rows.current, axis, colouring.axis)
    return sweeps.draw_sweeps(axis, sweeps.throughput_along(axis), colouring, [max(found, key=rank)]) if found else None


def first_bars(rows: Rows, study: ratios.Study, chosen: list[Ratio]) -> Figure | None:
    pages = deal_groups(ratios.by_base(study, chosen), MOST_ROWS)
    return ratios.draw_bars(study, rows, pages[0]) if pages else None


def who_leads(leads: list[Ratio]) -> list[str]:
    """A headline, and the margins that it has no room for."""
    winners = {wins[0].point.device.title: wins for wins in findings.wins_by_device(leads)}
    if not winners:
        return [f"{leads[0].point.device.title} and {leads[0].base.device.title} are within the noise of each other"]
    (name, wins), *others = winners.items()
    if len(wins) == len(leads):
        return [f"{name} runs at {findings.margin(wins)}"]
    margins = [f"Where it leads, {each} runs at {findings.margin(won)}." for each, won in list(winners.items())[:3]]
    if len({lead.point.axes["batch"] for lead in leads}) < len(leads):
        return [f"{name} is fastest in {len(wins)} of these {len(leads)} cases", *margins]
    second = "".join(f"; {other} at {findings.batches_among(won, leads)}" for other, won in others[:1])
    return [f"{name} is fastest at {findings.batches_among(wins, leads)}{second}", *margins]


def of_devices(rows: Rows) -> Figure | None:
    for figure in (best_sweep(rows, "batch"), first_bars(rows, ratios.DEVICES, rows.ratios_of("baseline"))):
        if figure and (leads := ratios_in(rows, "lead", figure.body.points)):
            headline, *margins = who_leads(leads)
            if varies(rows.current, "precision") and not varies(figure.body.points, "precision"):
                headline = f"In {leads[0].point.axes['precision']}, {headline}"
            return under(headline, replace(figure, notes=margins + figure.notes))
    return None


def of_regression(rows: Rows) -> Figure | None:
    latest = history.latest_verdicts(rows)
    worst_first = sorted((step for step in latest if step.regression), key=lambda step: -(step.ratio or 0))
    lines = {step.line for step in worst_first[:4]}
    cases = history.by_case([step for step in rows.history if step.line in lines])
    return under(findings.regressions(latest), history.draw(cases)) if cases else None


def of_design(rows: Rows) -> Figure | None:
    """If that is what the run was about: not the default blocks in several precisions."""
    for study, say in ((ratios.FUSION, findings.fusion_gain), (ratios.BUDGET, findings.budget_cost)):
        chosen = rows.ratios_of(study.kind)
        covered = {point for ratio in chosen for point in (ratio.point, ratio.base)}
        if 2 * len(covered) < len(rows.current) or (study is ratios.BUDGET and varies(covered, "precision")):
            continue
        if figure := first_bars(rows, study, chosen):
            return under(say(ratios_in(rows, study.kind, figure.body.points)), figure)
    return None


def best_precision(rows: Rows, points: list[Point]) -> list[Ratio]:
    gains = grouped(ratios_in(rows, "precision", points), lambda ratio: ratio.point.axes["precision"])
    return max(gains.values(), key=lambda gain: max(findings.speed_ups(gain)), default=[])


def what_is_reached(rows: Rows, points: list[Point]) -> str:
    timed = [point for point in points if point.ok]
    if not timed:
        return f"No case has a time: {text.tally(point.status for point in points)}"
    best = max(timed, key=lambda point: point.tflops or 0)
    name = best.device.title
    if not varies(timed, "device") and (gain := best_precision(rows, timed)):
        return f"On {name}, {findings.relative_speed(gain, 'precision')}"
    share = f", {text.percent(best.efficiency)} of its limit" if best.efficiency else ""
    if len(timed) == 1:
        return f"{name} runs this block in {text.latency(best.latency_us or 0)}{share}"
    turns = best.floor_us and varies(timed, "batch") and not varies(timed, "hidden")
    turning = f", and turns compute-bound {findings.turning_batch([best])}" if turns else ""
    return f"{name} reaches {text.rate(best.tflops or 0)}{share}{turning}"


def of_speed(rows: Rows) -> Figure:
    figure = next(filter(None, (best_sweep(rows, axis) for axis in SWEPT)), None)
    if figure is None:
        timed_first = sorted(sweeps.by_case(rows.current), key=lambda group: not any(point.ok for point in group))
        figure = sweeps.draw_cases(deal_groups(timed_first, 2 * MOST_ROWS)[0])
    return under(what_is_reached(rows, figure.body.points), figure)


def figure(rows: Rows) -> Figure:
    chosen = of_devices(rows) or of_regression(rows) or of_design(rows) or of_speed(rows)
    shown = {point for point in chosen.body.points if point.current}
    if rest := [point for point in rows.current if point not in shown]:
        untimed = text.tally(point.status for point in rest if not point.ok)
        others = f"The report has {text.counted(len(rest), 'more result')}" + f" ({untimed})" * bool(untimed)
        return replace(chosen, notes=[*chosen.notes, f"{others}."])
    return chosen
