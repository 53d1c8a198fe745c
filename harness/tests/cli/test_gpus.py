"""The GPU workers, as far as they go on a machine without a GPU."""

import json
from pathlib import Path


def test_cuda_without_a_card_says_so_in_one_line(cuda):
    env = {"CUDA_VISIBLE_DEVICES": ""}
    (line,) = [line for line in cuda("devices", env=env).stdout.splitlines() if line.startswith("cuda")]
    assert "NVIDIA driver" in line
    assert "NVIDIA driver" in cuda("run", "--device", "cuda:0", env=env, code=2).stderr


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
