"""For each device, every timed case under the limits of its precision."""

from functools import partial

from plots import text
from plots.cases import grouped, name_apart, varies
from plots.drawing import Figure, Mark, Panel, Symbol, Trace
from plots.figures.pages import Pages, log_grid, notes_for
from plots.palette import device_series
from plots.rows import Device, Point, Rows
from plots.scales import Quantity

INTENSITY = Quantity("Arithmetic intensity (FLOPs per byte)", text.count)
RATE = Quantity("Throughput", text.rate)
CACHES = {"cold": Symbol(0, "cold cache", "circle"), "warm": Symbol(1, "warm cache", "triangle-up")}


def ceilings_of(points: list[Point]) -> tuple[float, float] | None:
    """In GB/s and TFLOP/s; the best, if several runs measured them."""
    read = max(point.read_gb_per_s or 0 for point in points)
    peak = max(point.peak_tflops or 0 for point in points)
    return (read, peak) if read and peak else None


def ridge_of(read_gb_per_s: float, peak_tflops: float) -> float:
    return peak_tflops * 1000 / read_gb_per_s


def draw(name: str, device: Device, groups: list[list[Point]]) -> Figure:
    points = [point for group in groups for point in group]
    roofs = [ceilings_of(group) for group in groups]
    xs = [point.flops_per_byte for point in points]
    xs += [ridge_of(*roof) * side for roof in roofs if roof for side in (1 / 6, 6)]
    left, right = min(xs) / 1.3, max(xs) * 1.3
    symbols = CACHES if varies(points, "cache") else {}
    several_passes = varies(points, "pass")
    panels = []
    for group, roof in zip(groups, roofs, strict=True):
        marks = [
            Mark(point, device_series(device), point.flops_per_byte, point.tflops, symbols.get(point.axes["cache"]))
            for point in group
        ]
        heading = group[0].axes["precision"] + f", {group[0].axes['pass']} pass" * several_passes
        if roof is None:
            panels.append(Panel(marks, [], [heading, "no limits were measured"]))
            continue
        read, peak = roof
        ridge = ridge_of(read, peak)
        outline = Trace("guide", None, [left, ridge, right], [peak * left / ridge, peak, peak])
        panels.append(Panel(marks, [outline], [heading, f"limits {text.number(read)} GB/s and {text.rate(peak)}"]))
    warm = any(point.axes["cache"] == "warm" for point in points)
    grid = log_grid(panels, INTENSITY, RATE)
    notes = notes_for(
        name_apart(points, "device", "precision")[1],
        grid,
        "Each mark is one case. Line: the measured limits, memory on the slope and compute on the flat.",
        "Warm cases read their weights from cache, and may pass the slope." * warm,
    )
    return Figure(name, f"Roofline of {device.title}", notes, grid)


def file_name(device: Device) -> str:
    words = "".join(letter if letter.isascii() and letter.isalnum() else " " for letter in device.title.lower()).split()
    return "-".join(["roofline", str(device.index + 1), *words])[:60].rstrip("-")


def figures(rows: Rows, pages: Pages) -> list[Figure]:
    drawn = []
    timed = grouped((point for point in rows.current if point.ok and point.tflops), lambda point: point.device)
    for device in filter(timed.__contains__, rows.devices):
        widest_first = sorted(timed[device], key=lambda point: rows.precisions.index(point.axes["precision"]))
        groups = grouped(widest_first, lambda point: (point.axes["precision"], point.axes["pass"]))
        drawn += pages.of_panels(list(groups.values()), partial(draw, file_name(device), device))
    return drawn
