"""Set-up on a machine with no package manager, against a server on loopback."""

import functools
import hashlib
import http.server
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TOOLS = "bash chmod curl dirname flock mkdir mv readlink rm sha256sum uname wget"

# Stands in for a package manager: notes how it was called, and makes the folder.
MANAGER = """#!/bin/bash
echo "${0##*/} $*" >>"$CALLS"
while [[ $1 != --prefix ]]; do shift; done
mkdir -p "$2"
"""


class Machine:
    def __init__(self, folder, url):
        self.checkout = folder / "a checkout"
        self.bin = folder / "bin"
        self.served = folder / "served"
        self.log = folder / "calls"
        self.url = url
        shutil.copytree(ROOT / "scripts", self.checkout / "scripts")
        shutil.copy(ROOT / "environment.yml", self.checkout)
        self.bin.mkdir()
        self.log.touch()
        for tool in TOOLS.split():
            if found := shutil.which(tool):
                (self.bin / tool).symlink_to(found)

    def install(self, name, text=MANAGER):
        (self.bin / name).unlink(missing_ok=True)
        (self.bin / name).write_text(text)
        (self.bin / name).chmod(0o755)

    def publish(self, checksum=None):
        (self.served / "micromamba-linux-64").write_text(MANAGER)
        (self.served / "micromamba-linux-64.sha256").write_text(
            checksum or hashlib.sha256(MANAGER.encode()).hexdigest()
        )

    def bash(self, command):
        env = {"PATH": str(self.bin), "FFNBENCH_MICROMAMBA_URL": self.url, "CALLS": str(self.log)}
        return subprocess.run(
            [self.bin / "bash", "-ec", command], cwd=self.checkout, env=env, capture_output=True, text=True
        )

    def set_up(self):
        return self.bash('source scripts/setup.sh; exclusively ensure_environment build "$root/environment.yml"')

    def calls(self):
        return [line.split()[:2] for line in self.log.read_text().splitlines()]


@pytest.fixture
def machine(tmp_path):
    (tmp_path / "served").mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield Machine(tmp_path, f"http://127.0.0.1:{server.server_port}")
        server.shutdown()


@pytest.mark.parametrize("downloader", ["curl", "wget"])
def test_micromamba_is_downloaded_and_used_once(machine, downloader):
    if not shutil.which(downloader):
        pytest.skip(f"no {downloader}")
    (machine.bin / {"curl": "wget", "wget": "curl"}[downloader]).unlink(missing_ok=True)
    machine.publish()
    assert machine.set_up().returncode == 0
    assert machine.set_up().stderr == ""
    assert machine.calls() == [["micromamba", "create"]]


@pytest.mark.parametrize(("published", "message"), [(True, "checksum"), (False, "download failed")])
def test_a_bad_download_is_never_run(machine, published, message):
    if published:
        machine.publish(checksum="0" * 64)
    done = machine.bash("bash scripts/run.sh")
    assert done.returncode == 1
    assert message in done.stderr
    assert "Install micromamba, mamba or conda" in done.stderr
    assert machine.calls() == []
    assert [path.name for path in (machine.checkout / ".toolchain").iterdir()] == ["lock"]


@pytest.mark.parametrize(("manager", "verb"), [("micromamba", "create"), ("mamba", "env"), ("conda", "env")])
def test_a_manager_on_the_path_is_used_again_when_the_file_changes(machine, manager, verb):
    machine.install(manager)
    machine.set_up()
    machine.set_up()
    with (machine.checkout / "environment.yml").open("a") as file:
        file.write("  - zlib\n")
    assert machine.set_up().returncode == 0
    assert machine.calls() == [[manager, verb]] * 2


def test_a_failed_install_is_tried_again(machine):
    machine.install("conda", MANAGER + "exit 1\n")
    assert machine.set_up().returncode == 1
    machine.install("conda")
    assert machine.set_up().returncode == 0
    assert len(machine.calls()) == 2


NVCC = '#!/bin/bash\necho "Cuda compilation tools, release {0}, V{0}.1"\n'


@pytest.mark.parametrize(
    ("scope", "driver", "toolkit", "compiler"),
    [
        ("programs", False, "13.0", None),
        ("all", False, None, None),
        ("all", False, "13.0", "own/bin/nvcc"),
        ("programs", True, "12.8", "own/bin/nvcc"),
        ("programs", True, "12.4", ".toolchain/cuda/bin/nvcc"),
        ("programs", True, None, ".toolchain/cuda/bin/nvcc"),
    ],
)
def test_the_cuda_toolkit_is_found_or_installed_only_when_needed(machine, scope, driver, toolkit, compiler):
    machine.install("micromamba")
    own = machine.checkout / "own"
    if toolkit:
        (own / "include").mkdir(parents=True)
        (own / "include/cublasLt.h").touch()
        (own / "bin").mkdir()
        machine.install(own / "bin/nvcc", NVCC.format(toolkit))
    done = machine.bash(
        f"source scripts/setup.sh; has_nvidia_driver() {{ {str(driver).lower()}; }}; CUDA_HOME=$root/own; "
        f"options=(); prepare_cuda {scope}; echo ${{options[0]}}"
    )
    expected = f"-DCMAKE_CUDA_COMPILER={machine.checkout / compiler}" if compiler else "-DFFNBENCH_CUDA=OFF"
    assert done.stdout.strip() == expected


@pytest.mark.parametrize(
    ("scope", "driver", "installs"), [("programs", "false", 0), ("programs", "true", 1), ("all", "false", 2)]
)
def test_vulkan_needs_a_driver_and_lavapipe_comes_only_for_the_tests(machine, scope, driver, installs):
    machine.install("micromamba")
    done = machine.bash(
        f"source scripts/setup.sh; has_vulkan_driver() {{ {driver}; }}; prepare_vulkan {scope}; echo ${{options[0]}}"
    )
    assert ("FFNBENCH_VULKAN=OFF" in done.stdout) == (installs == 0)
    assert len(machine.calls()) == installs


@pytest.mark.parametrize(("arguments", "installs"), [("", 0), ("show plot", 0), ("plot results", 1)])
def test_only_a_plot_installs_what_draws_it(machine, arguments, installs):
    machine.install("micromamba")
    with (machine.checkout / "scripts/setup.sh").open("a") as file:
        file.write("build() { :; }\n")
    (machine.checkout / "build/bin").mkdir(parents=True)
    machine.install(machine.checkout / "build/bin/ffnbench", "#!/bin/bash\n")
    assert machine.bash(f"bash scripts/run.sh {arguments}").returncode == 0
    assert machine.log.read_text().count("plots.yml") == installs


def test_other_systems_are_told_before_any_download(machine):
    machine.install("uname", "#!/bin/bash\n[[ $1 == -s ]] && echo Darwin || echo arm64\n")
    done = machine.bash("bash scripts/run.sh")
    assert done.returncode == 1
    assert "Darwin on arm64" in done.stderr
    assert not (machine.checkout / ".toolchain").exists()
