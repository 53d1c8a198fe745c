"""Result files with made-up times, and the rows that `ffnbench plot` makes of them."""

import io
import json
import os
import subprocess
from pathlib import Path

from plots.rows import read_rows

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("FFNBENCH_BUILD", ROOT / "build")).resolve() / "bin/ffnbench"
TEMPLATE = (ROOT / "harness/tests/cli/format-1.json").read_text()
LOSSES = {"f32": 1e-6, "f16": 5e-4, "bf16": 4e-3, "int8": 3e-2, "q4_0": 0.15}
VALUE_BYTES = {"f32": 4}


def ffnbench(*args, code=0, program=PROGRAM, env=None, cwd=None):
    done = subprocess.run([program, *map(str, args)], env=env or {}, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done


def set_latency(result, latency_us):
    result |= {
        "latency_us": latency_us,
        "samples_us": [latency_us * share for share in (0.98, 0.99, 1, 1.01, 1.02)],
        "round_latencies_us": [latency_us] * 3,
        "noise": 0.02,
        "tokens_per_s": result["batch"] / latency_us * 1e6,
        "tflops": result["flops"] / latency_us / 1e6,
        "efficiency": result["floor_us"] and result["floor_us"] / latency_us,
    }


def set_status(result, status):
    untimed = json.loads(TEMPLATE)["results"][-1]
    result |= {name: None for name, value in untimed.items() if value is None and name not in ("model", "label")}
    result |= {"status": status, "message": f"made {status}", "precision_loss": None}


def make_run(axes, name="Chip", gb_per_s=100, tflops=1, efficiency=0.8, software=False, threads=2, **run):
    """Every case of `ffnbench plan AXES`, at that share of what the two ceilings allow."""
    data = json.loads(TEMPLATE)
    data["run"] |= run
    ceilings = {"threads": threads, "read_gb_per_s": gb_per_s, "peak_tflops": dict.fromkeys(LOSSES, tflops)}
    data["devices"][0] |= {"name": name, "hardware_id": name, "software": software, "ceilings": [ceilings]}
    where = {"device_name": name, "software": software, "host": data["run"]["host"], "label": data["run"]["label"]}
    template, data["results"] = data["results"][0], []
    for case in json.loads(ffnbench("plan", *axes.split(), "--json").stdout)["results"]:
        tokens = 2 * case["batch"] * case["d"] * VALUE_BYTES.get(case["precision"], 2)
        least_us = {"memory": (case["weight_bytes"] + tokens) / gb_per_s / 1e3, "compute": case["flops"] / tflops / 1e6}
        bound = max(least_us, key=least_us.get)
        result = template | case | where | {"threads": threads, "precision_loss": LOSSES[case["precision"]]}
        result |= {
            "activation_bytes": tokens,
            "workspace_bytes": 64,
            "memory_bytes": case["weight_bytes"] + tokens + 64,
        }
        cold = case["cache"] == "cold"
        result |= {"floor_us": least_us[bound] if cold else None, "bound": bound if cold else None}
        set_latency(result, least_us[bound] / efficiency * (1.25 if case["kernel"] == "unfused" else 1))
        data["results"].append(result)
    return data


def save(folder, *runs):
    folder.mkdir(exist_ok=True)
    for index, run in enumerate(runs):
        (folder / f"run{index:02}.json").write_text(json.dumps(run))
    return folder


def plot_without_drawing(folder, runs, *flags, code=0):
    """Prints the rows, since all that stands in for Python is `cat`."""
    results = save(folder / "results", *runs)
    python = folder / "python"
    python.write_text("#!/bin/sh\nexec cat\n")
    python.chmod(0o755)
    return ffnbench("plot", results, "-o", folder / "out", *flags, env={"FFNBENCH_PYTHON": python}, code=code)


def rows_of(folder, runs, *flags):
    return read_rows(io.StringIO(plot_without_drawing(folder, runs, *flags).stdout))
