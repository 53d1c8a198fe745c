"""The sentences that a reader came for. Passes are never pooled."""

from collections.abc import Iterable
from itertools import groupby
from statistics import geometric_mean

from plots import text
from plots.cases import grouped, varies
from plots.rows import Point, Ratio, Rows, Step


def speed_ups(ratios: Iterable[Ratio]) -> list[float]:
    return [ratio.speed_up for ratio in ratios if ratio.speed_up]


def margin(leads: list[Ratio]) -> str:
    """1.2× to 2× the speed of B (limits: 1.1× to 2.1×)"""
    rivals = {lead.base.device.title for lead in leads}
    floors = [lead.floor_speed_up for lead in leads if lead.floor_speed_up]
    return (
        f"{text.span(speed_ups(leads), text.times)} the speed of "
        f"{rivals.pop() if len(rivals) == 1 else 'the next fastest'} "
        f"({f'limits: {text.span(floors, text.times)}' if floors else 'no limits'})"
    )


def batches_among(chosen: Iterable[Ratio], contested: Iterable[Ratio]) -> str:
    """batch 1 to 8 and 512: a range covers no contested batch that was not chosen."""
    wanted = {ratio.point.axes["batch"] for ratio in chosen}
    every = sorted({ratio.point.axes["batch"] for ratio in contested})
    ranges = [text.span(run, text.whole) for is_in, run in groupby(every, key=wanted.__contains__) if is_in]
    return f"batch {text.listed(ranges)}"


def places_of(chosen: list[Ratio], leads: list[Ratio]) -> str:
    """f32 and bf16 at batch 1 to 8, f16 at batch 1"""

    def by_precision(ratios: list[Ratio]) -> dict[str, list[Ratio]]:
        return grouped(ratios, lambda ratio: str(ratio.point.axes["precision"]))

    won, contested = by_precision(chosen), by_precision(leads)
    places = grouped(won, lambda precision: batches_among(won[precision], contested[precision]))
    return ", ".join(f"{text.listed(precisions)} at {batches}" for batches, precisions in places.items())


def where(wins: list[Ratio], leads: list[Ratio]) -> str:
    """A precision and batch may have gone to one device for one shape, and to another for the next."""

    def place(ratio: Ratio) -> tuple[str, int]:
        return ratio.point.axes["precision"], ratio.point.axes["batch"]

    lost = {place(lead) for lead in set(leads) - set(wins)}
    always = places_of([win for win in wins if place(win) not in lost], leads)
    sometimes = places_of([win for win in wins if place(win) in lost], leads)
    return "; ".join(filter(None, [always, sometimes and f"some cases of {sometimes}"]))


def wins_by_device(leads: list[Ratio]) -> list[list[Ratio]]:
    wins = grouped((lead for lead in leads if not lead.tie), lambda lead: lead.point.device)
    return sorted(wins.values(), key=len, reverse=True)


def fastest(leads: list[Ratio]) -> list[str]:
    shared = text.counted(len(leads), "shared case")
    said = [
        f"{wins[0].point.device.title} is fastest in {len(wins):,} of {shared}, at {margin(wins)}: "
        f"{where(wins, leads)}."
        for wins in wins_by_device(leads)
    ]
    if ties := [lead for lead in leads if lead.tie]:
        said.append(f"In {len(ties):,} of {shared} the two fastest are within the noise: {where(ties, leads)}.")
    return said


def against_baseline(ratios: list[Ratio]) -> str:
    """Of one device."""
    device, baseline = ratios[0].point.device, ratios[0].base.device
    mean = f"geometric mean of {len(ratios):,} shared cases" if len(ratios) > 1 else "1 shared case"
    speed = geometric_mean(speed_ups(ratios))
    said = f"{device.title} runs at {text.times(speed)} the speed of {baseline.title} ({mean})."
    floored = [ratio for ratio in ratios if ratio.floor_speed_up]
    if not floored:
        return f"{said} These cases have no limits."
    hardware = geometric_mean(ratio.floor_speed_up or 1 for ratio in floored)
    kernels = geometric_mean(speed_ups(floored)) / hardware
    which = "Their limits" if len(floored) == len(ratios) else f"In the {len(floored):,} that have them, the limits"
    return f"{said} {which} give {text.times(hardware)}, which is the hardware; {text.times(kernels)} is the kernels."


def turning_batch(points: list[Point]) -> str:
    """Of cases that have floors."""
    batches = [point.compute_bound_batch for point in points if point.compute_bound_batch]
    if not batches:
        return "at no batch"
    return f"at batch {text.span(batches, text.whole)}" + " (some shapes never)" * (len(batches) < len(points))


def compute_bound(points: list[Point]) -> str:
    """Of one device's cases that have floors."""
    by_precision = grouped(points, lambda point: str(point.axes["precision"]))
    turns = grouped(by_precision, lambda precision: turning_batch(by_precision[precision]))
    places = "; ".join(f"{turn} in {text.listed(precisions)}" for turn, precisions in turns.items())
    shares = text.span((point.efficiency or 0 for point in points), text.percent)
    return f"{points[0].device.title} turns compute-bound {places}. Its cases reach {shares} of their limit."


def relative_speed(ratios: list[Ratio], axis: str) -> str:
    """bf16 runs at 1.9× to 2.1× the speed of f32; or of several, if they have to share the sentence."""

    def names(points: Iterable[Point]) -> list[str]:
        return list(dict.fromkeys(str(point.axes[axis]) for point in points))

    subjects, bases = names(ratio.point for ratio in ratios), names(ratio.base for ratio in ratios)
    subject = f"{len(subjects)} {axis}s" if len(subjects) > 3 else text.listed(subjects)
    verb = "runs" if len(subjects) == 1 else "run"
    return f"{subject} {verb} at {text.span(speed_ups(ratios), text.times)} the speed of {text.listed(bases)}"


def budget_cost(ratios: list[Ratio]) -> str:
    gated = [ratio for ratio in ratios if ratio.point.axes["hidden"] != ratio.base.axes["hidden"]]
    return f"At a matched budget, {relative_speed(gated or ratios, 'block')}"


def fusion_gain(ratios: list[Ratio]) -> str:
    return f"Fused kernels run at {text.span(speed_ups(ratios), text.times)} the speed of unfused ones"


def designs(ratios: dict[str, list[Ratio]]) -> list[str]:
    """Of one device."""
    pairs = grouped(ratios.get("precision", []), lambda r: (r.point.axes["precision"], r.base.axes["precision"]))
    said = ["; ".join(relative_speed(pair, "precision") for pair in pairs.values())]
    said += [say(ratios[kind]) for kind, say in (("budget", budget_cost), ("fusion", fusion_gain)) if kind in ratios]
    return [f"{sentence}." for sentence in said if sentence]


def regressions(latest: list[Step]) -> str:
    flagged = [step.verdict or "" for step in latest if step.regression]
    cases = text.counted(len(latest), "repeated case")
    if flagged:
        return f"Since the run before, {len(flagged):,} of {cases} regressed: {text.tally(flagged)}"
    noisy = sum(step.verdict == "too_noisy" for step in latest)
    return f"Since the run before, none of {cases} regressed" + f"; {noisy:,} too noisy to tell" * bool(noisy)


def of_one_pass(rows: Rows, points: list[Point]) -> dict[str, list[str]]:
    chosen = set(points)
    ratios = grouped((ratio for ratio in rows.ratios if ratio.speed_up and ratio.point in chosen), lambda r: r.kind)
    rivals = grouped(ratios.get("baseline", []), lambda ratio: ratio.point.device)
    floored = grouped((point for point in points if point.ok and point.floor_us), lambda point: point.device)
    return {
        "Which device is fastest where": fastest(ratios.get("lead", [])),
        "Hardware or kernels": [against_baseline(rivals[device]) for device in rows.devices if device in rivals],
        "From memory-bound to compute-bound": [compute_bound(floored[dev]) for dev in rows.devices if dev in floored],
        "Precisions and designs": designs(ratios) if len(rows.devices) == 1 else [],
    }


def list_findings(rows: Rows, latest: list[Step]) -> dict[str, list[str]]:
    """By heading."""
    points = rows.current
    findings: dict[str, list[str]] = {}
    for name, of_pass in grouped(points, lambda point: point.axes["pass"]).items():
        suffix = f", {name} pass" if varies(points, "pass") else ""
        findings |= {heading + suffix: said for heading, said in of_one_pass(rows, of_pass).items()}
    findings["History"] = [f"{regressions(latest)}."] if latest else []
    return {heading: said for heading, said in findings.items() if said}
