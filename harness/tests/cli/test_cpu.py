"""The real program on the real processor. Nothing here depends on how fast that is."""

import csv
import json
import math
import os
from pathlib import Path

import numpy as np
import pytest

SMALL = "--d 64 --hidden 192 --cache warm"


def test_a_sweep_gives_a_table_json_and_csv_that_agree(cpu):
    flags = ["--d", "256", "--block", "gelu,swiglu", "--batch", "1,16", "--precision", "f32,bf16"]
    done = cpu("run", *flags, "--time", "0.01", "--label", "first try")
    (name,) = {path.removesuffix(".json").removesuffix(".csv") for path in cpu.files()} - {"results"}
    assert cpu.files() == ["results", f"{name}.csv", f"{name}.json"]
    data = cpu.load(name)
    results = data["results"]
    assert data["run"]["complete"]
    assert data["run"]["command"].endswith("--label 'first try'")

    planned = json.loads(cpu("plan", *flags, "--json").stdout)["results"]
    threads = data["devices"][0]["default_threads"]
    assert [{key: result[key] for key in planned[0]} for result in results] == [
        p | {"threads": threads} for p in planned
    ]

    (ceilings,) = data["devices"][0]["ceilings"]
    for result in results:
        assert result["status"] == "ok"
        assert result["latency_us"] == pytest.approx(np.median(result["samples_us"]))
        assert result["memory_bytes"] == sum(result[f"{part}_bytes"] for part in ("weight", "activation", "workspace"))
        shares = (
            result["gb_per_s"] / ceilings["read_gb_per_s"],
            result["tflops"] / ceilings["peak_tflops"][result["precision"]],
        )
        assert result["efficiency"] == pytest.approx(max(shares))

    with (cpu.folder / f"{name}.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0]) == [field for field in results[0] if field != "samples_us"]
    assert [float(row["latency_us"]) for row in rows] == [result["latency_us"] for result in results]
    assert (rows[0]["model"], rows[0]["gated"], rows[0]["label"]) == ("", "false", "first try")

    heading = next(line for line in done.stdout.splitlines() if "latency" in line).split()
    assert heading[:6] == ["block", "bias", "hidden", "batch", "precision", "latency"]
    assert "[8/8]" in done.stderr
    assert "\r" not in done.stderr
    assert cpu("show", f"{name}.csv").stdout == done.stdout


def test_the_schema_lists_exactly_the_fields_that_are_written(cpu):
    cpu.results(f"{SMALL} --batch 1")
    data = cpu.load()
    device = data["devices"][0]
    written = {"run": data["run"], "device": device, "ceilings": device["ceilings"][0], "result": data["results"][0]}
    for name, value in written.items():
        definition = cpu.schema["$defs"][name]
        assert list(value) == list(definition["properties"])
        assert set(definition["required"]) <= set(value)


def test_the_first_release_s_columns_keep_their_places(cpu):
    cpu.results(f"{SMALL} --batch 1")
    released = json.loads(Path(__file__).with_name("format-1.json").read_text())["results"][0]
    columns = [name for name in released if name != "samples_us"]
    assert (cpu.folder / "out.csv").read_text().splitlines()[0].split(",")[: len(columns)] == columns


def exact_gelu(z):
    return z * (1 + np.vectorize(math.erf)(z / math.sqrt(2))) / 2


@pytest.mark.parametrize(("precision", "bound"), [("f32", 1e-5), ("f16", 2e-3), ("bf16", 1e-2)])
def test_numpy_agrees_with_a_dump(cpu, precision, bound):
    for block, bias in [("swiglu", "yes"), ("gelu", "no")]:  # into one folder, where nothing stale may stay
        flags = f"--d 70 --hidden 130 --batch 5 --cache warm --block {block} --bias {bias} --precision {precision}"
        (result,) = cpu.results(f"{flags} --dump dump")
        arrays = {path.stem: np.load(path) for path in (cpu.folder / "dump").iterdir()}
        assert {array.dtype for array in arrays.values()} == {np.dtype("float32")}
        assert len(arrays) == (8 if block == "swiglu" else 4)

        def project(values, name, arrays=arrays):
            return values.astype(np.float64) @ arrays[f"w_{name}"].T + arrays.get(f"b_{name}", 0)

        up = project(arrays["x"], "up")
        if block == "swiglu":
            gate = project(arrays["x"], "gate")
            expected = project(gate / (1 + np.exp(-gate)) * up, "down")
        else:
            expected = project(exact_gelu(up), "down")
        error = max(np.linalg.norm(arrays["y"] - expected, axis=1) / np.linalg.norm(expected, axis=1))
        assert 0 < error <= result["error"] * 1.001 <= bound
        if precision == "f16":
            assert (arrays["w_up"].astype(np.float16) == arrays["w_up"]).all()


def swiglu(arrays):
    gate, up = (arrays["x"].astype(np.float64) @ arrays[f"w_{name}"].T for name in ("gate", "up"))
    return (gate / (1 + np.exp(-gate)) * up) @ arrays["w_down"].T


def dumped(cpu, flags):
    (result,) = cpu.results(f"--d 96 --hidden 160 --batch 5 --cache warm --dump dump {flags}")
    return result, {path.stem: np.load(path) for path in (cpu.folder / "dump").iterdir()}


@pytest.mark.parametrize(("precision", "run", "levels"), [("q4_0", 32, 16), ("q8_0", 32, 255), ("int8", 96, 255)])
def test_quantised_weights_and_their_loss_are_as_numpy_finds_them(cpu, precision, run, levels):
    result, stored = dumped(cpu, f"--precision {precision}")
    _, exact = dumped(cpu, "--precision f32")
    runs = stored["w_up"].reshape(-1, run)
    codes = runs / np.abs(runs).max(axis=1, keepdims=True) * (levels // 2)
    assert np.abs(codes - codes.round()).max() < 1e-3
    expected = swiglu(exact | {"x": stored["x"]})  # the other run may have ended on the other input
    loss = max(np.linalg.norm(stored["y"] - expected, axis=1) / np.linalg.norm(expected, axis=1))
    assert result["precision_loss"] == pytest.approx(loss, rel=0.05)
    assert result["error"] < result["precision_loss"]


@pytest.mark.parametrize(("precision", "bound"), [("f32", 1e-5), ("f16", 2e-3), ("bf16", 1e-2)])
def test_numpy_agrees_with_dumped_gradients(cpu, precision, bound):
    result, arrays = dumped(cpu, f"--pass train --bias yes --precision {precision}")
    x, dy = arrays["x"].astype(np.float64), arrays["dy"].astype(np.float64)
    gate, up = (x @ arrays[f"w_{name}"].T + arrays[f"b_{name}"] for name in ("gate", "up"))
    share, delta = 1 / (1 + np.exp(-gate)), dy @ arrays["w_down"]
    d_gate, d_up = delta * up * share * (1 + gate * (1 - share)), delta * gate * share
    expected = {"dx": d_gate @ arrays["w_gate"] + d_up @ arrays["w_up"]}
    for name, gradient, source in [("gate", d_gate, x), ("up", d_up, x), ("down", dy, gate * share * up)]:
        expected |= {f"dw_{name}": gradient.T @ source, f"db_{name}": gradient.sum(axis=0)}
    for name, values in expected.items():
        assert arrays[name].shape == values.shape
        assert np.linalg.norm(arrays[name] - values) <= bound * np.linalg.norm(values), name
    assert result["flops"] == 3 * 2 * 3 * 96 * 160 * 5
    assert result["workspace_bytes"] >= result["weight_bytes"]
    assert "dx" not in dumped(cpu, "")[1]


def test_quantised_precisions_do_not_train(cpu):
    (result,) = cpu.results(f"{SMALL} --batch 1 --precision q4_0 --pass train", code=1)
    assert result["status"] == "unsupported"
    assert "for inference" in result["message"]


def test_the_environment_does_not_change_what_runs(cpu):
    env = {"ONEDNN_DEFAULT_FPMATH_MODE": "BF16", "ONEDNN_VERBOSE": "1", "BENCHMARK_DRY_RUN": "1", "BENCHMARK_OUT": "x"}
    env |= {"OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "true", "LC_ALL": "de_DE.UTF-8"}
    (plain,) = cpu.results(f"{SMALL} --batch 64 --kernel library")
    (result,) = cpu.results(f"{SMALL} --batch 64 --kernel library", env=env)
    for field in ("threads", "implementation", "arithmetic", "error"):
        assert result[field] == plain[field]
    assert not any("OpenMP" in warning for warning in result["warnings"])
    assert cpu.files() == ["out.csv", "out.json"]


def test_without_16_bit_arithmetic_the_weights_stay_16_bit(cpu):
    for result in cpu.results(f"{SMALL} --batch 1 --precision f16,bf16", env={"ONEDNN_MAX_CPU_ISA": "AVX2"}):
        assert result["arithmetic"] == "f32"
        assert result["memory_bytes"] < 1.5 * result["weight_bytes"] == 3 * result["parameters"]
        assert any("ONEDNN_MAX_CPU_ISA=AVX2" in warning for warning in result["warnings"])


def test_reference_code_is_never_timed(cpu):
    (result,) = cpu.results(f"{SMALL} --batch 1 --precision bf16", env={"ONEDNN_MAX_CPU_ISA": "SSE41"}, code=1)
    assert result["status"] == "unsupported"
    assert "no optimised kernel" in result["message"]


def test_threads_fit_the_affinity(cpu):
    def one_cpu():
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    (default,) = cpu.results(f"{SMALL} --batch 1", preexec_fn=one_cpu)
    assert default["threads"] == 1
    one, two = cpu.results(f"{SMALL} --batch 1 --threads 1,2", preexec_fn=one_cpu)
    assert (one["case"], one["status"]) == (default["case"] + "/t1", "ok")
    assert two["status"] == "unsupported"


def test_a_default_and_an_equal_chosen_thread_count_are_not_shown_as_one_run(cpu):
    (default,) = cpu.results(f"{SMALL} --batch 1")
    cpu("run", *f"{SMALL} --batch 1 --time 0.005 --threads {default['threads']} -o chosen".split())
    assert "B has no measured case in common with A" in cpu("show", "out", "chosen").stdout


def test_facts_about_the_device_are_no_failures(cpu):
    results = cpu.results("--d 32,4000000 --batch 1 --precision f32,tf32 --cache warm")
    assert [result["status"] for result in results] == ["ok", "unsupported", "out_of_memory", "unsupported"]
    assert results[0]["floor_us"] is None


def test_devices_lists_the_processor_and_what_is_missing(cpu):
    listing = json.loads(cpu("devices", "--json").stdout)
    precisions = ["f32", "f16", "bf16", "int8", "q8_0", "q4_0"]
    assert [(device["id"], device["precisions"]) for device in listing["devices"]] == [("cpu", precisions)]
    assert "cuda is unavailable" in cpu("devices").stdout
