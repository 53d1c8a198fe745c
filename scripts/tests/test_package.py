import json
import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FFNBENCH_BUILD", ROOT / "build"))
READELF = ROOT / ".toolchain/build/bin/x86_64-conda-linux-gnu-readelf"


def output_of(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    if not (BUILD / "CMakeFiles/configured-by-scripts").exists():
        pytest.skip("packages are made from the scripts' build")
    archive = Path(output_of(ROOT / "scripts/package.sh").strip())
    assert list(BUILD.glob("ffnbench-*.tar.gz")) == [archive]
    folder = tmp_path_factory.mktemp("élse where")
    output_of("tar", "-xzf", archive, "-C", folder)
    (tree,) = folder.iterdir()
    return tree


def test_it_runs_elsewhere_in_an_empty_environment(unpacked, tmp_path):
    output_of(unpacked / "bin/ffnbench", "run", "--device", "cpu", "--time", "0.005", cwd=tmp_path, env={})
    (saved,) = (tmp_path / "results").glob("*.json")
    assert {result["status"] for result in json.loads(saved.read_text())["results"]} == {"ok"}


def test_it_needs_nothing_but_itself_and_glibc(unpacked):
    shipped = {path.name for path in (unpacked / "lib/ffnbench").iterdir()}
    assert not any(re.match(r"lib(c\.|m\.|cu|nv)", name) for name in shipped)
    for path in [*(unpacked / "bin").iterdir(), *(unpacked / "lib/ffnbench").iterdir()]:
        dynamic = output_of(READELF, "--dynamic", "--version-info", path)
        assert str(ROOT) not in dynamic, path
        for name in set(re.findall(r"Shared library: \[(.*)\]", dynamic)) - shipped:
            assert re.match(r"ld-linux|lib(c|m|dl|rt|pthread)\.so", name), (path, name)
        assert all(int(minor) <= 28 for minor in re.findall(r"Name: GLIBC_2\.(\d+)", dynamic)), path


def test_its_cuda_worker_is_built_for_version_12_and_starts_without_nvidias_libraries(unpacked):
    assert re.search(rb"Cuda compilation tools, release 12\.9", (unpacked / "bin/ffnbench-cuda").read_bytes())
    listed = output_of(unpacked / "bin/ffnbench", "devices", env={"CUDA_VISIBLE_DEVICES": ""})
    assert re.search("cuda is unavailable: .*NVIDIA driver", listed)


def test_its_acceptance_script_finds_the_program(unpacked, tmp_path):
    output_of(unpacked / "share/ffnbench/accept.sh", "--device", "cpu", "--seconds", "5", "-o", tmp_path)
    assert (tmp_path / "check-cpu.txt").read_text().count(output_of(unpacked / "bin/ffnbench", "--version")) == 1


def test_it_has_every_worker_the_scripts_and_the_docs(unpacked):
    assert sorted(path.name for path in (unpacked / "bin").iterdir()) == sorted(
        path.name for path in (BUILD / "bin").iterdir()
    )
    assert not list(unpacked.rglob("*emulat*"))
    for name in ("ffnbench/plot.py", "ffnbench/slurm.sh", "ffnbench/peers/versus.py", "doc/ffnbench/docs/usage.md"):
        assert (unpacked / "share" / name).is_file()
    assert "onednn" in (unpacked / "share/doc/ffnbench/licences/README.txt").read_text()


@pytest.mark.skipif(not READELF.exists(), reason="needs the scripts' toolchain")
def test_no_built_program_looks_for_libraries_in_the_current_directory():
    for program in (BUILD / "bin").iterdir():
        for search_path in re.findall(r"Library r(?:un)?path: \[(.*)\]", output_of(READELF, "--dynamic", program)):
            assert all(folder.startswith(("/", "$ORIGIN/")) for folder in search_path.split(":")), program
