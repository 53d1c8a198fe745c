#!/usr/bin/env python3
"""Times SwiGLU blocks in ffnbench and in a peer, in turn, and prints the ratios as a Markdown table.

Example, with PyTorch in an environment of its own:
  scripts/peers/versus.py --peer "/path/to/python scripts/peers/torch_ffn.py"

A peer is a command that takes `[--train] --seconds S --cold-mib M BLOCK:D:HIDDEN:BATCH:PRECISION` and prints one
JSON line, with "peer" and "us", for each of its modes. Its fastest mode counts.
"""

import argparse
import itertools
import json
import math
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Cell:
    d: str
    hidden: str
    precision: str
    batch: str


def output_of(command: list[str], env: dict[str, str] | None = None) -> str:
    try:
        return subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout
    except subprocess.CalledProcessError as error:
        sys.exit(f"{shlex.join(command)} failed:\n{error.stderr}")
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")


def time_ours(cell: Cell, args: argparse.Namespace) -> tuple[dict[str, Any], dict[str, Any]]:
    """The result, and the device that it was measured on."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cell.json")
        flags = {**vars(cell), "device": args.device, "time": args.seconds, "output": path}
        flags["pass"] = "train" if args.train else "forward"
        output_of([args.ffnbench, "run", *(f"--{name}={value}" for name, value in flags.items())])
        data = json.loads(path.read_text())
    return data["results"][0], data["devices"][0]


def time_peer(cell: Cell, device: dict[str, Any], args: argparse.Namespace) -> tuple[float, str]:
    """The best time and its mode, with the same threads and as much cold memory as ffnbench had."""
    cold_mib = max(256, math.ceil(4 * device["cache_bytes"] / 2**20)) if device["cache_bytes"] else 512
    env = dict(os.environ)
    if device["default_threads"]:
        env |= {"OMP_NUM_THREADS": str(device["default_threads"]), "OMP_PLACES": "cores", "OMP_PROC_BIND": "close"}
    case = f"swiglu:{cell.d}:{cell.hidden}:{cell.batch}:{cell.precision}"
    peer = shlex.split(args.peer) + (["--train"] if args.train else [])
    command = [*peer, "--seconds", str(args.seconds), "--cold-mib", str(cold_mib), case]
    return min((line["us"], line["peer"]) for line in map(json.loads, output_of(command, env).splitlines()))


def compare(cell: Cell, args: argparse.Namespace) -> float:
    """Prints the cell's row, and returns how many times faster ffnbench is."""
    results, peer_times = [], []
    for _ in range(args.rounds):
        result, device = time_ours(cell, args)
        results.append(result)
        peer_times.append(time_peer(cell, device, args))
    ours = sorted(results, key=lambda result: result["latency_us"])[len(results) // 2]
    peer_us, peer = sorted(peer_times)[len(peer_times) // 2]
    ratio: float = peer_us / ours["latency_us"]
    share = f"{ours['efficiency']:.0%}" if ours["efficiency"] else ""
    print(
        f"| {cell.d}×{cell.hidden} | {cell.precision} | {cell.batch} | {ours['latency_us']:,.1f} | {share} "
        f"| {peer} | {peer_us:,.1f} | {ratio:.2f}× |",
        flush=True,
    )
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peer", default=shlex.join([sys.executable, str(HERE / "torch_ffn.py")]), help="a command")
    parser.add_argument("--ffnbench", default=str(HERE.parents[1] / "build/bin/ffnbench"))
    parser.add_argument("--device", default="cpu", help="ffnbench's; name the peer's in --peer")
    parser.add_argument("--shapes", default="768x2048,2048x8192", help="each DxHIDDEN")
    parser.add_argument("--batch", default="1,8,64,512")
    parser.add_argument("--precision", default="f32,bf16")
    parser.add_argument("--train", action="store_true", help="time forward and backward together")
    parser.add_argument("--rounds", type=int, default=3, help="turns for each side; the median counts")
    parser.add_argument("--seconds", type=float, default=0.3, help="of timed work in each turn")
    args = parser.parse_args()
    shapes = [shape.split("x") for shape in args.shapes.split(",")]
    if any(len(shape) != 2 for shape in shapes) or args.rounds < 1:
        parser.error("write shapes as in 768x2048, and ask for at least one round")

    print("| d×hidden | precision | batch | ffnbench µs | of limit | peer | peer µs | speed-up |")
    print("|---|---|--:|--:|--:|---|--:|--:|")
    cells = itertools.product(shapes, args.precision.split(","), args.batch.split(","))
    ratios = [compare(Cell(d, hidden, precision, batch), args) for (d, hidden), precision, batch in cells]
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.2f}×, worst cell {min(ratios):.2f}×")


if __name__ == "__main__":
    main()
