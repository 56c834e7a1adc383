"""install.sh, with the real venv and pip on tiny packages. rosdep, colcon and nvidia-smi only note their calls."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
off_jetson = pytest.mark.skipif(Path("/etc/nv_tegra_release").exists(), reason="a Jetson has a torch of its own")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def wheel(index, name, version, *needs):
    path = index / name / f"{name}-{version}-py3-none-any.whl"
    path.parent.mkdir(parents=True, exist_ok=True)
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{name}.py", f"version = {version!r}")
        for file, lines in {
            "METADATA": metadata + [f"Requires-Dist: {need}" for need in needs],
            "WHEEL": ["Wheel-Version: 1.0", "Root-Is-Purelib: true", "Tag: py3-none-any"],
            "RECORD": [],
        }.items():
            archive.writestr(f"{name}-{version}.dist-info/{file}", "\n".join(lines))
    write(path.with_name("index.html"), "".join(f'<a href="{one.name}">a</a>' for one in path.parent.glob("*.whl")))
    return path


class Robot:
    def __init__(self, home):
        self.home, self.source = home, home / "my ws" / "src" / "refer_nodes"
        write(self.source / "requirements" / "runtime.txt", "torch>=2.6\ntorchvision>=0.21\nlibrary>=2\n")
        shutil.copy(ROOT / "install.sh", self.source)
        for tool in ("rosdep", "colcon"):
            write(home / "bin" / tool, f'#!/bin/sh\necho {tool} "$@" >> "$HOME/calls"\n')
        write(home / "bin" / "nvidia-smi", "#!/bin/sh\necho NVIDIA-SMI has failed\n")
        write(home / "bin" / "python3", f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
        write(home / "my ws" / "install" / "setup.bash", "")
        write(home / "ros" / "rclpy.py", "")
        write(home / "ros" / "transformers.py", "PreTrainedModel = None")
        write(home / "ros" / "refer_nodes" / "ros.py", "captioner_node = grounder_node = mapper_node = None")
        write(home / "ros" / "refer_nodes" / "__init__.py", "")
        self.environment = {
            "HOME": str(home),
            "PATH": f"{home / 'bin'}:/usr/bin:/bin",
            "PYTHONPATH": str(home / "ros"),
            "ROS_DISTRO": "humble",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": (home / "pypi").as_uri(),
            "TORCH_INDEXES": (home / "torch").as_uri(),
        }

    def run(self, *command):
        return subprocess.run(command, env=self.environment, cwd=self.home, capture_output=True, text=True)

    def install(self, *options):
        return self.run(self.source / "install.sh", *options)

    def versions(self):
        script = "import torch, torchvision, library as r; print(torch.version, torchvision.version, r.version)"
        return self.run(self.source / ".venv-humble" / "bin" / "python3", "-c", script).stdout.split()


@off_jetson
def test_a_robot_keeps_its_packages_and_is_spared_cuda(tmp_path):
    robot, pypi, cpu = Robot(tmp_path), tmp_path / "pypi", tmp_path / "torch" / "cpu"
    for index, tag in ((pypi, ""), (cpu, "+cpu")):
        for torch, vision in (("2.7.0", "0.22.0"), ("2.9.0", "0.24.0")):
            wheel(index, "torch", torch + tag)
            wheel(index, "torchvision", vision + tag, f"torch=={torch}")
    wheel(pypi, "library", "2.0")
    users = tmp_path / ".local" / "lib" / f"python3.{sys.version_info.minor}" / "site-packages"
    for name, version in (("torch", "2.7.0+cpu"), ("library", "1.0")):
        shutil.unpack_archive(wheel(tmp_path / "old", name, version), users, "zip")
    before = {path: path.read_bytes() for path in users.glob("*.py")}
    if robot.run(Path(sys.base_prefix, "bin", "python3"), "-s", "-c", "import torchvision").returncode == 0:
        pytest.skip("the system's Python has a torchvision")

    for _ in range(2):
        result = robot.install("--no-rviz", "--symlink-install")
        assert result.returncode == 0, result.stderr
        assert "keeping torch 2.7.0+cpu" in result.stderr
        assert robot.versions() == ["2.7.0+cpu", "0.22.0+cpu", "2.0"]
    assert "Successfully installed" not in result.stdout
    assert {path: path.read_bytes() for path in users.glob("*.py")} == before
    assert (tmp_path / "calls").read_text().splitlines()[-2:] == [
        f"rosdep install --from-paths {robot.source} --ignore-src --default-yes --skip-keys rviz2",
        "colcon build --packages-up-to refer_nodes --symlink-install",
    ]

    shutil.rmtree(users)
    assert robot.install().returncode == 0
    assert robot.versions() == ["2.7.0+cpu", "0.22.0+cpu", "2.0"]
    assert robot.install("--torch=pypi").returncode == 0
    assert robot.versions() == ["2.9.0", "0.24.0", "2.0"]


@pytest.mark.parametrize(
    ("gpu", "build"),
    [("580.65.06, 8.6", "pypi"), ("590.1, 12.0", "pypi"), ("580.65.06, 6.1", "cu126"), ("535.183.01, 8.6", "cu126"),
     ("470.256.02, 7.5", "cpu"), ("NVIDIA-SMI has failed", "cpu")],
)  # fmt: skip
@off_jetson
def test_torch_fits_the_gpu_and_its_driver(tmp_path, gpu, build):
    robot = Robot(tmp_path)
    write(tmp_path / "bin" / "nvidia-smi", f"#!/bin/sh\necho {gpu}\n")
    assert robot.run("bash", "-c", '. "$1"; torch_for_hardware', "-", ROOT / "install.sh").stdout == f"{build}\n"


@pytest.mark.parametrize(
    ("broken", "text", "cause"),
    [("ros/rclpy.py", "raise ImportError", "cannot import rclpy"), ("bin/rosdep", "[ $1 = resolve ]", "--no-rosdep")],
)
def test_a_failure_is_one_line(tmp_path, broken, text, cause):
    robot = Robot(tmp_path)
    write(tmp_path / broken, text)
    result = robot.install()
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert cause in line
