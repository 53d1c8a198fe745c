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
TOOLS = "bash chmod curl dirname flock mkdir mv readlink rm sha256sum sort tr uname wget"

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


@pytest.mark.parametrize(
    ("scope", "cards", "before", "only"),
    [
        ("programs", None, None, None),
        ("programs", None, 89, 89),
        ("programs", "8.6", 86, 0),
        ("tests", None, None, 89),
        ("tests", "9.0 9.0", None, 90),
        ("tests", "9.0 8.6", None, 0),
        ("tests", "8.6", 0, 0),
        ("all", None, 89, 0),
    ],
)
def test_cuda_is_built_with_our_toolkit_for_as_few_architectures_as_will_do(machine, scope, cards, before, only):
    machine.install("micromamba")
    machine.install("nvcc", "#!/bin/bash\necho 'Cuda compilation tools, release 13.0'\n")
    if cards:
        machine.install("nvidia-smi", f"#!/bin/bash\nprintf '%s\\n' {cards}\n")
    if before is not None:
        (machine.checkout / "build/CMakeFiles").mkdir(parents=True)
        (machine.checkout / "build/CMakeFiles/configured-by-scripts").write_text(f"-DFFNBENCH_CUDA_ONLY={before} -DX")
    done = machine.bash(
        f"source scripts/setup.sh; has_nvidia_driver() {{ {str(bool(cards)).lower()}; }}; "
        f'options=(); prepare_cuda {scope}; printf "%s\\n" "${{options[@]:0:2}}"'
    )
    built = [f"-DFFNBENCH_CUDA_ONLY={only}", f"-DCMAKE_CUDA_COMPILER={machine.checkout}/.toolchain/cuda/bin/nvcc"]
    assert done.stdout.splitlines() == (["-DFFNBENCH_CUDA=OFF"] if only is None else built)
    assert bool(machine.calls()) == (only is not None)


@pytest.mark.parametrize(
    ("scope", "driver", "installs"), [("programs", "false", 0), ("programs", "true", 1), ("tests", "false", 2)]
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
