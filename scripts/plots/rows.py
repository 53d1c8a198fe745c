"""The tables of harness/report/plot/fields.h, with positions turned into references."""

import json
from dataclasses import dataclass, fields
from typing import Any, TextIO, TypeVar

# All that tells two cases apart. The thread count is a part of the device.
CASE_AXES = (
    *("model", "part", "experts", "experts_per_token", "block", "d", "hidden", "bias"),
    *("batch", "precision", "pass", "kernel", "cache"),
)

Row = TypeVar("Row")


@dataclass(frozen=True, eq=False)
class Run:
    index: int
    file: str
    version: str
    commit: str | None
    command: str
    start_time: str
    host: str
    label: str | None
    complete: bool


@dataclass(frozen=True, eq=False)
class Device:
    index: int
    title: str
    id: str
    host: str
    threads: int | None
    software: bool
    memory_bytes: int
    driver: str | None
    libraries: dict[str, str]


@dataclass(frozen=True, eq=False)
class Point:
    axes: dict[str, Any]  # CASE_AXES, and "device"
    device: Device
    run: Run
    current: bool
    case: str
    status: str
    failed: bool
    message: str | None
    warnings: list[str]
    implementation: str | None
    precision_loss: float | None
    latency_us: float | None
    latency_low_us: float | None
    latency_high_us: float | None
    noise: float | None
    tokens_per_s: float | None
    tflops: float | None
    gb_per_s: float | None
    floor_us: float | None
    efficiency: float | None
    bound: str | None
    flops_per_byte: float
    read_gb_per_s: float | None
    peak_tflops: float | None
    compute_bound_batch: int | None
    parameters: int
    weight_bytes: int
    activation_bytes: int | None
    workspace_bytes: int | None
    memory_bytes: int | None

    @property
    def ok(self) -> bool:
        return self.status == "ok"


@dataclass(frozen=True, eq=False)
class Ratio:
    kind: str
    point: Point
    base: Point
    weight_ratio: float
    speed_up: float | None
    floor_speed_up: float | None
    tie: bool


@dataclass(frozen=True, eq=False)
class Step:
    point: Point
    line: int
    relative_latency: float | None
    verdict: str | None
    regression: bool
    ratio: float | None
    reason: str | None
    changes: list[str]


@dataclass(frozen=True)
class Rows:
    precisions: list[str]  # all that there are, widest first
    runs: list[Run]
    devices: list[Device]
    baseline: Device
    points: list[Point]
    ratios: list[Ratio]
    history: list[Step]

    @property
    def current(self) -> list[Point]:
        return [point for point in self.points if point.current]

    def ratios_of(self, kind: str) -> list[Ratio]:
        return [ratio for ratio in self.ratios if ratio.kind == kind]


def build(kind: type[Row], row: dict[str, Any], **resolved: object) -> Row:
    row = row | resolved
    return kind(**{field.name: row[field.name] for field in fields(kind)})  # type: ignore[arg-type]


def read_rows(stream: TextIO) -> Rows:
    tables = json.load(stream)
    runs = [build(Run, row, index=index) for index, row in enumerate(tables["runs"])]
    devices = [build(Device, row, index=index) for index, row in enumerate(tables["devices"])]
    points = []
    for row in tables["points"]:
        device = devices[row["device_index"]]
        axes = {axis: row[axis] for axis in CASE_AXES} | {"device": device.title}
        points.append(build(Point, row, axes=axes, device=device, run=runs[row["run_index"]]))
    ratios = [build(Ratio, row, point=points[row["point"]], base=points[row["base"]]) for row in tables["ratios"]]
    history = [build(Step, row, point=points[row["point"]]) for row in tables["history"]]
    return Rows(tables["precisions"], runs, devices, devices[tables["baseline"]], points, ratios, history)
