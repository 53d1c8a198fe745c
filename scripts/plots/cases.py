"""Groups points by their axes, and says in words what a group has in common."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import TypeVar

from plots import text
from plots.rows import Point

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


def grouped(items: Iterable[Item], key_of: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """In order of appearance."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key_of(item), []).append(item)
    return groups


def key_without(point: Point, *free: str) -> Hashable:
    """Names the axes to leave out, not those to keep, so that no difference between cases can be forgotten."""
    return tuple(value for axis, value in point.axes.items() if axis not in free)


def alike_but_for(points: Iterable[Point], *free: str) -> list[list[Point]]:
    return list(grouped(points, lambda point: key_without(point, *free)).values())


def varies(points: Iterable[Point], axis: str) -> bool:
    return len({point.axes[axis] for point in points}) > 1


def describe(point: Point, axes: Collection[str]) -> str:
    """swiglu 1024×2752, batch 8, bf16"""
    value = point.axes

    def say(axis: str, phrase: str) -> str:
        return phrase if axis in axes else ""

    part = "" if value["part"] == "dense" else value["part"]
    if "d" in axes and "hidden" in axes:
        block = [f"{say('block', value['block'])} {value['d']}×{value['hidden']}"]
    else:
        block = [say("block", value["block"]), say("d", f"d {value['d']}"), say("hidden", f"hidden {value['hidden']}")]
    phrases = [
        f"{say('model', value['model'] or '')} {say('part', part)}",
        *block,
        say("bias", "with bias" if value["bias"] else "no bias"),
        say("batch", f"batch {value['batch']}"),
        say("precision", value["precision"]),
        say("pass", f"{value['pass']} pass"),
        say("kernel", f"{value['kernel']} kernel"),
        say("cache", f"{value['cache']} cache"),
        say("device", value["device"]),
    ]
    return ", ".join(phrase.strip() for phrase in phrases if phrase.strip())


def name_apart(points: Sequence[Point], *shown_elsewhere: str) -> tuple[list[str], str]:
    """What sets each point apart from the others, and what they all share."""
    axes = [axis for axis in points[0].axes if axis not in shown_elsewhere]
    varying = {axis for axis in axes if varies(points, axis)}
    if varying & {"d", "hidden"}:
        varying |= {"d", "hidden"} & set(axes)
    common = describe(points[0], set(axes) - varying)
    if "block" in varying and not any(
        varies(of_block, "bias") for of_block in grouped(points, lambda point: point.axes["block"]).values()
    ):
        varying.discard("bias")  # each block has its usual one
    return [describe(point, varying) for point in points], common


def tooltip(point: Point) -> dict[str, str]:
    measured: list[tuple[str, float | None, text.Format]] = [
        ("latency", point.latency_us, text.latency),
        ("noise", point.noise, text.percent),
        ("limit", point.floor_us, text.latency),
        ("of limit", point.efficiency, text.percent),
        ("tokens/s", point.tokens_per_s, text.count),
        ("rate", point.tflops, text.rate),
        ("precision loss", point.precision_loss, text.scientific),
    ]
    tip = {"device": point.device.title, "case": point.case}
    tip |= {name: written(value) for name, value, written in measured if value is not None}
    words = {"status": "" if point.ok else point.status, "kernels": point.implementation, "notes": notes_on(point)}
    return tip | {name: said for name, said in words.items() if said}


def notes_on(point: Point) -> str:
    return "; ".join(filter(None, [point.message, *point.warnings]))
