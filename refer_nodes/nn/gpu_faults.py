"""Why PyTorch cannot use this machine's NVIDIA GPU, and what mends it."""

import ctypes
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import torch

_BUILDS = "https://pytorch.org/get-started/locally"
_NVIDIA, _DISPLAY = "0x10de", "0x03"  # PCI vendor and class


@dataclass(frozen=True)
class Machine:
    """What can be learnt without starting CUDA. Versions are CUDA's, as (major, minor)."""

    card: bool = False
    jetson: bool = False
    driver: tuple[int, ...] | None = None  # the newest that the driver runs
    build: tuple[int, ...] | None = None  # PyTorch's
    visible: str | None = None  # CUDA_VISIBLE_DEVICES


def _has_card(root: Path) -> bool:
    for slot in root.glob("sys/bus/pci/devices/*"):
        with suppress(OSError):
            if (slot / "vendor").read_text().strip() == _NVIDIA and (slot / "class").read_text().startswith(_DISPLAY):
                return True
    return any(root.glob("dev/nvidia[0-9]*"))


def _driver_version() -> tuple[int, ...] | None:
    version = ctypes.c_int()
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libcuda.so.1").cuDriverGetVersion(ctypes.byref(version))
    return (version.value // 1000, version.value % 1000 // 10) if version.value else None


def this_machine(root: Path = Path("/")) -> Machine:
    jetson = (root / "etc/nv_tegra_release").exists() or (root / "dev/nvmap").exists()
    driver = _driver_version()
    # WSL shows no PCI device, but a driver and this file.
    card = jetson or _has_card(root) or bool(driver and (root / "dev/dxg").exists())
    build = tuple(map(int, torch.version.cuda.split(".")[:2])) if torch.version.cuda else None
    return Machine(card, jetson, driver, build, os.environ.get("CUDA_VISIBLE_DEVICES"))


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def explain(error: str, machine: Machine) -> str | None:
    """One line, from the error that a kernel ended in. None if there is no GPU to use."""
    driver, build = machine.driver, machine.build
    no_kernel = "no kernel image" in error
    old_driver = bool(driver and build and (driver[0] < build[0] or ("driver" in error and driver < build)))
    if "out of memory" in error:
        return "the GPU is out of memory. Stop other programs that use it, or choose another as cuda:N"
    if not (machine.card or no_kernel):
        return None
    if machine.jetson and (not build or old_driver or no_kernel):
        wanted = f"this JetPack (CUDA {_dotted(driver)})" if driver else "this JetPack"
        return f"PyTorch {torch.__version__} was not built for this Jetson. Install NVIDIA's build for {wanted}"
    if no_kernel:
        return f"PyTorch {torch.__version__} has no kernels for this GPU. Install a build that has, from {_BUILDS}"
    if not driver:
        return "NVIDIA's driver is missing. Install it (sudo ubuntu-drivers install), or give a container --gpus all"
    fitting = f"a PyTorch for CUDA {_dotted(driver)} or older from {_BUILDS}"
    if not build:
        return f"PyTorch {torch.__version__} was built without CUDA. Install {fitting}"
    if old_driver:
        return f"the NVIDIA driver is too old for PyTorch's CUDA {_dotted(build)}. Update it, or install {fitting}"
    if machine.visible is not None and ("No CUDA GPUs" in error or "invalid device ordinal" in error):
        return f"CUDA_VISIBLE_DEVICES={machine.visible!r} hides the GPU. Unset it"
    reason = error.strip().partition("\n")[0].rstrip(".")
    return f"CUDA does not start: {reason}. See that nvidia-smi works, and reboot if the driver was updated"
