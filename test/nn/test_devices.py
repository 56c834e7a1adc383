"""Machines with a GPU that cannot be used, by the errors that PyTorch raises on them."""

from dataclasses import replace

import pytest
import torch

from refer_nodes.cli import doctor
from refer_nodes.errors import InputError
from refer_nodes.nn import devices, gpu_faults
from refer_nodes.nn.devices import describe_device, placed, resolve_device
from refer_nodes.nn.gpu_faults import Machine, this_machine

DESKTOP = Machine(card=True, driver=(13, 0), build=(13, 0))
JETSON = Machine(card=True, jetson=True, driver=(12, 6), build=(13, 0))
NO_CUDA = "Torch not compiled with CUDA enabled"
NO_DRIVER = "Found no NVIDIA driver on your system."
OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 12020)."
NO_KERNEL = "CUDA error: no kernel image is available for execution on the device\nFor debugging consider..."


@pytest.fixture
def pretend(monkeypatch):
    def on(machine, error=None):
        def run_kernel(device):
            kernels.append(device)
            if error:
                raise RuntimeError(error)

        kernels = []
        monkeypatch.setattr(devices, "_run_kernel", run_kernel)
        monkeypatch.setattr(devices, "this_machine", lambda: machine)
        devices._trial.cache_clear()
        devices._warn_once.cache_clear()
        return kernels

    yield on
    devices._trial.cache_clear()


@pytest.mark.parametrize(
    ("machine", "error", "advice"),
    [
        (replace(DESKTOP, build=None), NO_CUDA, "built without CUDA. Install a PyTorch for CUDA 13.0 or older"),
        (replace(DESKTOP, driver=(12, 2)), OLD_DRIVER, "too old for PyTorch's CUDA 13.0. Update it, or install"),
        (replace(DESKTOP, driver=None), NO_DRIVER, "driver is missing"),
        (DESKTOP, NO_KERNEL, "has no kernels for this GPU"),
        (JETSON, OLD_DRIVER, "NVIDIA's build for this JetPack (CUDA 12.6)"),
        (replace(JETSON, build=None), NO_CUDA, "NVIDIA's build for this JetPack"),
        (replace(JETSON, build=(12, 6)), NO_KERNEL, "NVIDIA's build for this JetPack"),
        (replace(DESKTOP, visible=""), "No CUDA GPUs are available", "CUDA_VISIBLE_DEVICES='' hides the GPU"),
        (replace(JETSON, build=(12, 6)), "CUDA error: out of memory", "out of memory. Stop other programs"),
        (DESKTOP, "CUDA unknown error.\nMore", "CUDA does not start: CUDA unknown error. See that nvidia-smi works"),
    ],
)
def test_a_gpu_that_cannot_be_used_is_explained(pretend, caplog, machine, error, advice):
    kernels = pretend(machine, error)
    assert [resolve_device("auto").type for _ in range(2)] == ["cpu"] * 2
    with pytest.raises(InputError) as refusal:
        resolve_device("cuda")
    ((well, finding),) = doctor._device("auto")
    for line in (*caplog.messages, str(refusal.value), describe_device("auto"), finding):
        assert advice in line
        assert "\n" not in line
    assert (well, len(caplog.messages), len(kernels)) == (False, 1, 1)
    assert "because" not in describe_device("cpu")


def test_a_machine_with_no_gpu_is_not_at_fault(pretend, caplog):
    pretend(Machine(build=(13, 0)), NO_DRIVER)
    assert resolve_device("auto").type == "cpu"
    assert list(doctor._device("auto")) == [(True, f"device: {describe_device('cpu')}")]
    assert not caplog.messages
    with pytest.raises(InputError, match="has no NVIDIA GPU"):
        resolve_device("cuda")


def test_each_gpu_is_tried_once_and_only_if_asked_for(pretend, monkeypatch):
    kernels = pretend(DESKTOP)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    assert [str(resolve_device(name)) for name in ("cpu", "cuda:1", "cuda:1")] == ["cpu", "cuda:1", "cuda:1"]
    assert [str(resolve_device(name)) for name in ("auto", "cuda")] == ["cuda"] * 2
    assert list(map(str, kernels)) == ["cuda:1", "cuda:0"]
    with pytest.raises(InputError, match="the last that PyTorch sees is cuda:1"):
        resolve_device("cuda:2")


@pytest.mark.parametrize("name", ["gpu", "cuda:99", "cuda:x", "cuda:", "cpu:0", ""])
def test_a_wrong_device_is_named(name):
    with pytest.raises(InputError, match="device"):
        resolve_device(name)


def test_a_model_that_does_not_fit_is_named():
    class Large(torch.nn.Module):
        def to(self, device):
            raise torch.cuda.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")

    with pytest.raises(InputError, match="on cuda: the GPU is out of memory"):
        placed(Large(), torch.device("cuda"))


@pytest.mark.parametrize(
    ("files", "card", "jetson"),
    [
        ({"sys/bus/pci/devices/1/vendor": "0x10de\n", "sys/bus/pci/devices/1/class": "0x030200\n"}, True, False),
        ({"sys/bus/pci/devices/1/vendor": "0x8086\n", "sys/bus/pci/devices/1/class": "0x030000\n"}, False, False),
        ({"dev/nvidia0": ""}, True, False),
        ({"etc/nv_tegra_release": ""}, True, True),
    ],
)
def test_a_gpu_is_noticed_with_no_driver(tmp_path, monkeypatch, files, card, jetson):
    monkeypatch.setattr(gpu_faults, "_driver_version", lambda: None)
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    machine = this_machine(tmp_path)
    assert (machine.card, machine.jetson) == (card, jetson)
