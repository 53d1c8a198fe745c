"""Colours that colour-blind readers can tell apart, each with a marker for those who print in grey."""

from dataclasses import dataclass

from plots.rows import Device, Point, Rows

# Okabe and Ito's, less the yellow that vanishes on white. Seven colours and eight shapes give 56 devices a look each.
DEVICE_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
# From Paul Tol's muted scheme, so that no precision has a device's colour.
PRECISION_COLOURS = ("#332288", "#88CCEE", "#44AA99", "#CC6677", "#117733", "#DDCC77", "#999933", "#882255")
SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-right", "triangle-left")


@dataclass(frozen=True, order=True)
class Series:
    rank: int
    name: str
    colour: str
    shape: str = "square"


def nth_series(rank: int, name: str, colours: tuple[str, ...]) -> Series:
    return Series(rank, name, colours[rank % len(colours)], SHAPES[rank % len(SHAPES)])


def device_series(device: Device) -> Series:
    return nth_series(device.index, device.title, DEVICE_COLOURS)


def precision_series(rows: Rows, point: Point) -> Series:
    name = point.axes["precision"]
    return nth_series(rows.precisions.index(name), name, PRECISION_COLOURS)


class Colouring:
    """A line for each device; or, where there is one device with several precisions, for each of those."""

    def __init__(self, rows: Rows, points: list[Point]) -> None:
        self.rows = rows
        by_precision = len(rows.devices) == 1 and len({point.axes["precision"] for point in points}) > 1
        self.axis = "precision" if by_precision else "device"

    def __call__(self, point: Point) -> Series:
        return precision_series(self.rows, point) if self.axis == "precision" else device_series(point.device)
