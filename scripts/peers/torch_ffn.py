#!/usr/bin/env python3
"""Times one feed-forward block in PyTorch, as a yardstick for this project's backends.

A case is BLOCK:D:HIDDEN:BATCH:PRECISION, for example swiglu:4096:14336:1:bf16.
Weights are cold: calls rotate through enough copies to overflow the last-level cache.
Prints one JSON line per case and mode, with the median time of one block in microseconds.

Modes:
  eager     three (or two) linear calls, launched one by one from Python
  graph     the same, replayed from a CUDA graph (no launch overhead)
  serving   gate and up in one product, the rest fused by torch.compile, in a CUDA graph
  autotune  the same with max-autotune

fp8, int8 and q4_0 are for CUDA. Their activations are bf16; fp8 and int8 quantise them per token.
"""

import argparse
import json
import math
import statistics
import time
from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F

Packed = tuple[torch.Tensor, ...]  # what holds one weight matrix: the values, and their scales if quantised
Biases = list[torch.Tensor | None]
Weights = tuple[list[Packed], Biases]
Forward = Callable[[torch.Tensor, list[Packed], Biases], torch.Tensor]

ACTIVATIONS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "relu": F.relu,
    "gelu": F.gelu,
    "gelu_tanh": lambda z: F.gelu(z, approximate="tanh"),
    "swiglu": F.silu,
    "geglu_tanh": lambda z: F.gelu(z, approximate="tanh"),
}
GATED = {"swiglu", "geglu_tanh"}
FLOATS = {"f32": torch.float32, "tf32": torch.float32, "bf16": torch.bfloat16, "f16": torch.float16}
COMPILE_MODES = {"serving": "default", "autotune": "max-autotune-no-cudagraphs"}


def quantise_rows(values: torch.Tensor, precision: str) -> Packed:
    scale = values.abs().amax(-1, keepdim=True).float() / (448 if precision == "fp8" else 127)
    scaled = values / scale
    return (scaled.to(torch.float8_e4m3fn) if precision == "fp8" else scaled.round().to(torch.int8)), scale


def pack(weight: torch.Tensor, precision: str) -> Packed:
    if precision in FLOATS:
        return (weight,)
    if precision != "q4_0":
        return quantise_rows(weight, precision)
    rows, cols = weight.shape
    nibbles = torch.randint(256, (rows, cols // 2), dtype=torch.uint8, device=weight.device)
    scales = torch.zeros(cols // 32, rows, 2, dtype=weight.dtype, device=weight.device)
    scales[..., 0] = 0.2 / math.sqrt(cols)
    return torch._convert_weight_to_int4pack(nibbles, 8), scales


def linear(x: torch.Tensor, packed: Packed, bias: torch.Tensor | None, precision: str) -> torch.Tensor:
    if precision in FLOATS:
        return F.linear(x, packed[0], bias)
    weight, scales = packed
    if precision == "q4_0":
        y = torch._weight_int4pack_mm(x, weight, 32, scales)
    else:
        quantised, x_scales = quantise_rows(x, precision)
        if precision == "fp8":
            y = torch._scaled_mm(quantised, weight.t(), x_scales, scales.t(), out_dtype=x.dtype)
        else:  # _int_mm takes more than 16 rows
            sums = torch._int_mm(F.pad(quantised, (0, 0, 0, max(0, 32 - len(x)))), weight.t())[: len(x)]
            y = (sums * x_scales * scales.t()).to(x.dtype)
    return y if bias is None else y + bias


def make_block(block: str, precision: str) -> Forward:
    def forward(x: torch.Tensor, matrices: list[Packed], biases: Biases) -> torch.Tensor:
        *ups, down = matrices
        z = [linear(x, up, biases[0], precision) for up in ups]
        if block in GATED and len(z) == 1:
            z = z[0].chunk(2, dim=-1)
        hidden = ACTIVATIONS[block](z[0])
        return linear(hidden * z[1] if block in GATED else hidden, down, biases[1], precision)

    return forward


def make_weights(block: str, precision: str, mode: str, d: int, hidden: int, **where: Any) -> Weights:
    ups = [hidden] if block not in GATED else [2 * hidden] if mode in COMPILE_MODES else [hidden, hidden]
    shapes = [(rows, d) for rows in ups] + [(d, hidden)]
    matrices = [pack(torch.randn(shape, **where) / math.sqrt(shape[1]), precision) for shape in shapes]
    return matrices, [None if block in GATED else torch.randn(n, **where) for n in (hidden, d)]


def tensors_of(weights: Weights) -> list[torch.Tensor]:
    matrices, biases = weights
    return [t for packed in matrices for t in packed] + [b for b in biases if b is not None]


def median_us(run_all: Callable[[], None], calls: int, sync: Callable[[], None], seconds: float) -> float:
    samples: list[float] = []
    end = time.perf_counter() + 2 * seconds
    while len(samples) < 6 or time.perf_counter() < end:
        start = time.perf_counter()
        run_all()
        sync()
        samples.append((time.perf_counter() - start) / calls * 1e6)
    return statistics.median(samples[len(samples) // 2 :])  # the first half is warm-up


def time_case(case: str, mode: str, args: argparse.Namespace) -> float:
    block, *sizes, precision = case.split(":")
    d, hidden, batch = map(int, sizes)
    where = {"device": args.device, "dtype": FLOATS.get(precision, torch.bfloat16)}
    torch.backends.cuda.matmul.allow_tf32 = precision == "tf32"
    torch._dynamo.reset()
    sets = [make_weights(block, precision, mode, d, hidden, **where)]
    copies = math.ceil(args.cold_mib * 2**20 / sum(t.nbytes for t in tensors_of(sets[0])))
    sets += [make_weights(block, precision, mode, d, hidden, **where) for _ in range(copies - 1)]
    x, upstream = torch.randn(2, batch, d, **where).unbind()
    x = x.clone().requires_grad_(args.train)
    for weights in sets:
        for tensor in tensors_of(weights):
            tensor.requires_grad_(args.train)
    forward = make_block(block, precision)
    if mode in COMPILE_MODES:
        forward = torch.compile(forward, mode=COMPILE_MODES[mode], dynamic=False)
    on_gpu = args.device != "cpu"
    calls = copies * (math.ceil(32 / copies) if on_gpu else 1)

    def run_all() -> None:
        for i in range(calls):
            y = forward(x, *sets[i % copies])
            if args.train:
                torch.autograd.grad(y, [x, *tensors_of(sets[i % copies])], upstream)

    run_all()
    if not on_gpu:
        return median_us(run_all, calls, lambda: None, args.seconds)
    if mode == "eager":
        return median_us(run_all, calls, torch.cuda.synchronize, args.seconds)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        run_all()
    return median_us(graph.replay, calls, torch.cuda.synchronize, args.seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--device", default="cpu", help="cpu, cuda or cuda:N")
    parser.add_argument("--modes", default="eager", help="comma-separated; on the CPU only eager applies")
    parser.add_argument("--train", action="store_true", help="time forward and backward together")
    parser.add_argument("--cold-mib", type=int, default=256, help="weights rotate through at least this much memory")
    parser.add_argument("--seconds", type=float, default=0.3, help="timed seconds per case, after as much warm-up")
    args = parser.parse_args()
    if ":" in args.device:
        torch.cuda.set_device(args.device)
    with torch.set_grad_enabled(args.train):
        for case in args.cases:
            for mode in args.modes.split(","):
                us = time_case(case, mode, args)
                line = {"peer": f"torch-{mode}", "version": torch.__version__, "case": case, "us": round(us, 2)}
                print(json.dumps(line), flush=True)


if __name__ == "__main__":
    main()
