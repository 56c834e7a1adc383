"""The pip route: runs the CMake build that colcon would, and packages the messages that it generates."""

import os
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

HERE = Path(__file__).resolve().parent
ROS_IS_SOURCED = "ROS_DISTRO" in os.environ


def requirements(name):
    lines = (HERE / "requirements" / name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith(("#", "-r"))]


class BuildInterfaces(build_ext):
    def run(self):
        stage = Path(self.build_temp).resolve() / "stage"
        # From a copy: CMake refuses NumPy's headers if they lie under the source folder, as they do in .venv.
        copy = stage.parent / "source"
        for folder in ("cmake", "config", "launch", "msg", "srv"):
            shutil.copytree(HERE / folder, copy / folder, dirs_exist_ok=True)
        for file in ("CMakeLists.txt", "package.xml"):
            shutil.copy(HERE / file, copy)
        lacking = () if ROS_IS_SOURCED else ("tf2_msgs", "bond")  # PyPI's ROS wheels have neither
        projects = {"refer_nodes": copy} | {name: copy / "cmake" / name for name in lacking}
        for name, source in projects.items():
            self.build_project(source, stage.parent / name, stage)
            self.install_python(stage / "python" / name)
        # Libraries, node executables, launch files and the ament index go under the environment's prefix.
        files = [file for top in ("lib", "share") for file in (stage / top).rglob("*") if file.is_file()]
        self.distribution.data_files += [(str(file.parent.relative_to(stage)), [str(file)]) for file in files]
        if self.editable_mode:  # setuptools leaves data files out of editable wheels
            self.run_command("install_data")

    def install_python(self, generated):
        if not self.editable_mode:
            root = self.build_lib
        else:
            root = HERE if generated.name == "refer_nodes" else self.get_finalized_command("install").install_lib
        if generated.name == "refer_nodes":
            (generated / "__init__.py").unlink()  # it is empty; ours stays
        skipped = shutil.ignore_patterns("__pycache__", "*.c")
        shutil.copytree(generated, Path(root, generated.name), dirs_exist_ok=True, ignore=skipped)

    def build_project(self, source, build, stage):
        environment = dict(os.environ)
        if ROS_IS_SOURCED:
            # pip's build isolation hides the distribution's Python packages, the generators among them.
            prefixes = [Path(prefix) for prefix in environment.get("AMENT_PREFIX_PATH", "").split(os.pathsep) if prefix]
            environment["PYTHONPATH"] = os.pathsep.join(
                str(path) for prefix in prefixes for path in prefix.glob("**/lib/python3*/*-packages")
            )
            environment.pop("PYTHONNOUSERSITE", None)
        else:
            prefix = str(Path(metadata.distribution("ros-ament-cmake").locate_file("")).parents[2])
            environment["AMENT_PREFIX_PATH"] = environment["CMAKE_PREFIX_PATH"] = prefix
        shutil.rmtree(build, ignore_errors=True)  # its cache names the last build's temporary environment
        # From <prefix>/lib, and from the package in site-packages or, if editable, in the source tree.
        libraries = f"$ORIGIN;{Path(sys.prefix, 'lib') if self.editable_mode else '$ORIGIN/../../..'}"
        options = {
            "BUILD_TESTING": "OFF",
            "INSTALL_PYTHON": "OFF",
            "PYTHON_ONLY": "OFF" if ROS_IS_SOURCED else "ON",
            "PYTHON_INSTALL_DIR": "python",
            "CMAKE_INSTALL_PREFIX": stage,
            "CMAKE_INSTALL_RPATH": libraries,
            "Python3_EXECUTABLE": sys.executable,
        }
        definitions = [f"-D{name}={value}" for name, value in options.items()]
        subprocess.run(["cmake", "-S", source, "-B", build, "-Wno-dev", *definitions], env=environment, check=True)
        subprocess.run(
            ["cmake", "--build", build, "-j", str(os.cpu_count()), "-t", "install"], env=environment, check=True
        )

    def get_outputs(self):
        return []

    def get_output_mapping(self):
        return {}


ros_wheels = [] if ROS_IS_SOURCED else requirements("ros-wheels.txt")
generators = [] if ROS_IS_SOURCED else requirements("ros-wheels-build.txt")
setup(
    install_requires=requirements("runtime.txt") + (requirements("distribution.txt") if ROS_IS_SOURCED else ros_wheels),
    setup_requires=ros_wheels + generators + ([] if shutil.which("cmake") else ["cmake>=3.21,<4"]),
    data_files=[("share/ament_index/resource_index/packages", ["resource/refer_nodes"])],
    ext_modules=[Extension("refer_nodes._interfaces", [])],  # makes the wheel one for this platform
    cmdclass={"build_ext": BuildInterfaces},
)
