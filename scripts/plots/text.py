"""Numbers and lists as a reader wants them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

Format = Callable[[float], str]


def number(value: float) -> str:
    """Three significant digits at most, and no exponent."""
    return f"{Decimal(f'{value:.3g}'):,f}"


def with_unit(step: int, *units: str) -> Format:
    def written(value: float) -> str:
        unit = 0
        while value >= 999.5 and unit + 1 < len(units):
            value, unit = value / step, unit + 1
        return f"{number(value)} {units[unit]}".strip()

    return written


latency = with_unit(1000, "µs", "ms", "s")
size = with_unit(1024, "B", "KiB", "MiB", "GiB", "TiB", "PiB")
count = with_unit(1000, "", "k", "M", "G", "T", "P")


def rate(tflops: float) -> str:
    return with_unit(1000, "MFLOP/s", "GFLOP/s", "TFLOP/s", "PFLOP/s")(tflops * 1e6)


def whole(value: float) -> str:
    return f"{value:.0f}"


def times(ratio: float) -> str:
    return f"{number(ratio)}×"


def percent(share: float) -> str:
    return f"{share:.0%}"


def change(ratio: float) -> str:
    return f"{ratio - 1:+.1%}"


def scientific(value: float) -> str:
    mantissa, exponent = f"{value:.1e}".split("e")
    return f"{mantissa.removesuffix('.0')}e{int(exponent)}"


def moment(start_time: str) -> str:
    """2026-03-01 14:05"""
    return start_time[:16].replace("T", " ")


def span(values: Iterable[float], written: Format) -> str:
    """From the least to the largest, or one value where those read the same."""
    ordered = sorted(values)
    return " to ".join(dict.fromkeys([written(ordered[0]), written(ordered[-1])]))


def counted(how_many: int, noun: str) -> str:
    return f"{how_many:,} {noun}{'' if how_many == 1 else 's'}"


def tally(words: Iterable[str]) -> str:
    """2 unsupported, 1 wrong"""
    return ", ".join(f"{how_many:,} {word.replace('_', ' ')}" for word, how_many in Counter(words).most_common())


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def printable(words: str) -> str:
    """SVG has no way to hold a control character."""
    return "".join(letter if letter.isprintable() else " " for letter in words)
