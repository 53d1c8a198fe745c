"""Axes that hold all their values, with round ticks far enough apart to be read."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from plots.text import Format

MOST_TICKS = 7
MARGIN = 0.05  # of the range, at each end


@dataclass(frozen=True)
class Quantity:
    title: str
    written: Format
    ticks_at_values: bool = False  # for sizes that the user chose


@dataclass(frozen=True)
class Scale:
    title: str
    low: float
    high: float
    ticks: dict[float, str]
    log: bool

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


def spaced(values: Iterable[float], scale: Scale, least_share: float) -> list[float]:
    """The values that keep their distance from the last one kept."""
    kept: list[float] = []
    for value in sorted(set(values)):
        if not kept or scale.share(value) - scale.share(kept[-1]) >= least_share:
            kept.append(value)
    return kept


def even_ticks(low: float, high: float, unit: float = 1) -> list[float]:
    least_step = (high - low) / unit / MOST_TICKS
    power = 10.0 ** math.floor(math.log10(least_step))
    step = unit * next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least_step)
    return [step * index for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


def log_ticks(low: float, high: float) -> list[float]:
    if high / low < 3.5:
        return even_ticks(low, high)
    exponents = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for digits in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        ticks = [tick for power in exponents for digit in digits if low <= (tick := digit * 10.0**power) <= high]
        if len(ticks) <= MOST_TICKS:
            break
    return ticks[:: math.ceil(len(ticks) / MOST_TICKS)]


def log_scale(quantity: Quantity, values: Sequence[float], pixels: int = 400, room_below: float = 0) -> Scale:
    """`room_below` is a share of the axis to keep free at its low end."""
    least_range = math.log(1.25)  # or noise would fill the panel
    low, high = math.log(min(values)), math.log(max(values))
    widen = max(least_range - (high - low), 0) / 2
    length = (high - low + 2 * widen) / (1 - 2 * MARGIN - room_below)
    low, high = math.exp(low - widen - (MARGIN + room_below) * length), math.exp(high + widen + MARGIN * length)
    scale = Scale(quantity.title, low, high, {}, log=True)
    if quantity.ticks_at_values:
        label_pixels = 7 * len(quantity.written(max(values))) + 6
        ticks = spaced(values, scale, label_pixels / pixels)
    else:
        ticks = log_ticks(low, high)
    scale.ticks.update({tick: quantity.written(tick) for tick in ticks})
    return scale


def bar_scale(quantity: Quantity, values: Sequence[float]) -> Scale:
    """From zero, unless the short bars would then vanish."""
    if not values:
        return Scale("", 0, 1, {}, log=False)
    return log_scale(quantity, values) if max(values) > 20 * min(values) else scale_from_zero(quantity, values)


def scale_from_zero(quantity: Quantity, values: Sequence[float], unit: float = 1) -> Scale:
    high = max(values) * (1 + MARGIN)
    return Scale(quantity.title, 0, high, {tick: quantity.written(tick) for tick in even_ticks(0, high, unit)}, False)
