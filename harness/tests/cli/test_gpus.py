"""The GPU workers, as far as they go on a machine without a GPU."""

import json
from pathlib import Path


def test_cuda_without_a_card_says_so_in_one_line(cuda):
    env = {"CUDA_VISIBLE_DEVICES": ""}
    (line,) = [line for line in cuda("devices", env=env).stdout.splitlines() if line.startswith("cuda")]
    assert "NVIDIA driver" in line
    assert "NVIDIA driver" in cuda("run", "--device", "cuda:0", env=env, code=2).stderr


SMALL = "--d 64 --hidden 96 --batch 1,20 --precision bf16,q4_0 --cache warm"


def test_a_sweep_passes_on_emulated_cards_and_gives_no_speed(emulated):
    assert "no device to measure" in emulated("run", code=1).stderr
    results = emulated.results(f"--device cuda:0,cuda:3 {SMALL}")
    assert [result["status"] for result in results] == ["unsupported", "ok"] * 2 + ["ok"] * 4
    assert all(result["software"] and result["device_name"].startswith("Emulated") for result in results)
    assert not [warning for result in results for warning in result["warnings"] if "candidate" in warning]
    assert {result["latency_us"] for result in results[4:]} == {12_000}  # two launches, whatever they do
    for device in emulated.load()["devices"]:
        assert all(not each["read_gb_per_s"] and not each["peak_tflops"] for each in device["ceilings"])


def test_our_kernels_carry_a_card_whose_library_faults(emulated):
    env = {"FFNBENCH_EMULATED_SABOTAGE": "library_faults"}
    for result in emulated.results(f"--device cuda:2 {SMALL}", env=env):
        assert result["status"] == "ok"
        assert "cuBLASLt" not in result["implementation"]
        assert any(warning.startswith("lost a candidate (up=cuBLASLt #1)") for warning in result["warnings"])


def test_a_machine_without_cublaslt_is_told_how_to_get_it(emulated):
    env = {"FFNBENCH_EMULATED_CUBLAS": "none"}
    assert "cuBLASLt is unavailable: found no libcublasLt.so.12" in emulated("devices", env=env).stdout
    results = emulated.results(f"--device cuda:2 {SMALL} --kernel best,library", env=env)
    assert {(result["kernel"], result["status"]) for result in results} == {("best", "ok"), ("library", "unsupported")}
    assert "cuBLASLt is missing" in results[0]["warnings"][0]


def test_check_finds_a_missing_barrier_on_an_emulated_card(emulated):
    command = ["check", "--device", "cuda:1", "--precision", "bf16"]
    assert "FAILED" not in emulated(*command).stdout
    assert "streaming 8 warps" in emulated(*command, env={"FFNBENCH_EMULATED_SABOTAGE": "no_barriers"}, code=1).stdout


def test_a_sweep_passes_on_lavapipe(vulkan, lavapipe):
    results = vulkan.results(f"--device vulkan {SMALL.replace('bf16', 'f16')}", env=lavapipe)
    assert {result["status"] for result in results} == {"ok"}
    assert not [
        warning
        for result in results
        for warning in result["warnings"]
        if "candidate" in warning or "leaves out" in warning
    ]


def test_vulkan_without_a_driver_says_so_in_one_line(vulkan):
    env = {"VK_DRIVER_FILES": "none.json"}
    (line,) = [line for line in vulkan("devices", env=env).stdout.splitlines() if line.startswith("vulkan")]
    assert "no Vulkan" in line


def test_a_software_device_runs_only_when_named_and_is_marked(vulkan, lavapipe):
    assert "no device to measure" in vulkan("run", env=lavapipe, code=1).stderr
    flags = "--device vulkan --d 100 --batch 3 --precision f16,bf16 --kernel best,library --cache warm"
    results = vulkan.results(flags, env=lavapipe)
    assert [result["status"] for result in results] == ["ok", "unsupported", "unsupported", "unsupported"]
    assert "no vendor library" in results[1]["message"]
    assert all(result["software"] for result in results)
    assert results[0]["latency_us"] > 0
    assert "software device" in vulkan("show", "out").stdout
    assert json.loads(vulkan("devices", "--json", env=lavapipe).stdout)["devices"][0]["software"]


def test_a_damaged_pipeline_cache_is_replaced(vulkan, lavapipe):
    flags = "--device vulkan --d 100 --batch 1 --cache warm"
    vulkan.results(flags, env=lavapipe)
    (cache,) = Path(lavapipe["XDG_CACHE_HOME"], "ffnbench").iterdir()
    cache.write_bytes(damaged := cache.read_bytes() + b"damage")
    assert vulkan.results(flags, env=lavapipe)[0]["status"] == "ok"
    assert cache.read_bytes() != damaged
