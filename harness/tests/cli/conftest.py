import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("FFNBENCH_BUILD", ROOT / "build"))
SCHEMA = json.loads((ROOT / "docs/results.schema.json").read_text())


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


class Program:
    """A copy of ffnbench with one worker beside it, run in an empty folder and an almost empty environment."""

    schema = SCHEMA

    def __init__(self, folder, worker, name=None):
        self.bin = folder / "bin"
        self.folder = folder / "wörk dir"
        self.bin.mkdir()
        self.folder.mkdir()
        shutil.copy(BUILD / "bin/ffnbench", self.bin)
        shutil.copy(worker, self.bin / (name or worker.name))

    def start(self, *args, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen([self.bin / "ffnbench", *args], cwd=self.folder, env=env or {}, text=True, **options)

    def __call__(self, *args, code=0, **options):
        with self.start(*args, **options) as process:
            out, err = process.communicate(timeout=300)
        assert process.returncode == code, err
        assert not re.search("Sanitizer|runtime error:", err or ""), err  # they exit with 1, as a failed case does
        return subprocess.CompletedProcess(args, code, out, err)

    def load(self, name="out"):
        data = json.loads((self.folder / f"{name}.json").read_text(), parse_constant=refuse_constant)
        jsonschema.validate(data, SCHEMA)
        return data

    def results(self, flags, **options):
        self("run", *flags.split(), "--time", "0.005", "-o", "out", "--overwrite", **options)
        return self.load()["results"]

    def save(self, name, data):
        path = self.folder / f"{name}.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(data))

    def variant(self, name, **variables):
        """Another build, as far as `compare --paired` can tell: a script that starts this one with `variables`."""
        script = self.folder / name
        exports = "".join(f"export {key}={shlex.quote(value)}\n" for key, value in variables.items())
        script.write_text(f'#!/bin/sh\n{exports}exec {shlex.quote(str(self.bin / "ffnbench"))} "$@"\n')
        script.chmod(0o755)
        return f"./{name}"

    def files(self):
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*"))


def with_backend(folder, name):
    worker = BUILD / f"bin/ffnbench-{name}"
    if not worker.exists():
        pytest.skip(f"the {name} backend is not built")
    return Program(folder, worker)


@pytest.fixture
def cpu(tmp_path):
    return with_backend(tmp_path, "cpu")


@pytest.fixture
def cuda(tmp_path):
    return with_backend(tmp_path, "cuda")


@pytest.fixture
def emulated(tmp_path):
    """The CUDA worker on five emulated cards. See backends/cuda/tests/emulation/machine.h for its variables."""
    worker = BUILD / "tests/ffnbench-cuda-emulated"
    if not worker.exists():
        pytest.skip("the emulation of CUDA is not built")
    return Program(tmp_path, worker, "ffnbench-cuda")


@pytest.fixture
def vulkan(tmp_path):
    return with_backend(tmp_path, "vulkan")


@pytest.fixture
def lavapipe(tmp_path):
    """An environment in which lavapipe is the only Vulkan device."""
    driver = ROOT / ".toolchain/lavapipe/share/vulkan/icd.d/lvp_icd.x86_64.json"
    if not driver.exists():
        pytest.skip("scripts/test.sh has not installed lavapipe")
    return {"VK_DRIVER_FILES": str(driver), "XDG_CACHE_HOME": str(tmp_path / "cache")}


@pytest.fixture
def fake(tmp_path):
    """See fake/fake_backend.cpp for the variables that steer it."""
    return Program(tmp_path, BUILD / "tests/ffnbench-fake")
