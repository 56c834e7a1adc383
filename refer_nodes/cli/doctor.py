"""`refer3d doctor`: the install, the device and the camera."""

import argparse
import os
from collections.abc import Iterator

from refer_nodes.errors import Finding, InputError
from refer_nodes.lines import printable


def _device(name: str) -> Iterator[Finding]:
    from refer_nodes.nn.devices import describe_device, resolve_device, unused_gpu
    from refer_nodes.nn.spconv_check import spconv_fault

    try:
        description = describe_device(name)
    except InputError as error:
        yield False, str(error)
        return
    if name == "auto" and unused_gpu():
        yield False, f"device: {description}. To do without the GPU, choose the device cpu."
        return
    if (device := resolve_device(name)).type == "cuda":
        fault = spconv_fault(device)
        description += f"; sparse convolution on {f'PyTorch, because spconv {fault}' if fault else 'spconv'}"
    yield True, f"device: {description}"


def _shipped() -> Iterator[Finding]:
    from refer_nodes.nn.former_namer import SHIPPED_TRANSLATION
    from refer_nodes.nn.phrases import SHIPPED_NAMES
    from refer_nodes.nn.weights import load_weights, read_tensors

    try:
        for model in ("grounder", "captioner", "segmenter", "pointgroup"):
            load_weights(None, model)
        for file in (SHIPPED_NAMES, SHIPPED_TRANSLATION):
            read_tensors(file)
        yield True, "the shipped weights load"
    except InputError as error:
        yield False, str(error)


def _cached() -> Iterator[Finding]:
    """Every byte is read. That also tells the next launch of damage that left a file's size and time as they were."""
    from refer_nodes.nn.frozen import export_fault
    from refer_nodes.nn.hub import faults_of, listed, was_fetched
    from refer_nodes.nn.integrity import cache_folder
    from refer_nodes.nn.pins import PINS

    faulty = {name: faults for name in PINS if (faults := faults_of(name, afresh=True))}
    for name in filter(was_fetched, faulty):
        yield False, f"{name}: its {listed(faulty[name])}. The next launch downloads that again, and needs a network."
    if new := [name for name in faulty if not was_fetched(name)]:
        yield True, f"the first launch will download {', '.join(new)}"
    if not faulty:
        yield True, "the pretrained models are cached, and whole"
    for export in sorted(cache_folder().glob("*.onnx")):
        if fault := export_fault(export, afresh=True):
            yield False, f"{export} is {fault}. A launch that needs it makes it again; it is safe to delete."


def _graph(args: argparse.Namespace) -> Iterator[Finding]:
    try:
        from refer_nodes.ros.client import connect
        from refer_nodes.ros.doctor import examine
    except ImportError as error:
        yield False, f"ROS: {error}. Source ROS and the workspace, or install refer_nodes with pip."
        return
    domain = os.environ.get("ROS_DOMAIN_ID", "0")
    yield True, f"ROS: {os.environ.get('ROS_DISTRO', 'the PyPI wheels')}, domain {domain}"
    with connect() as client:
        yield from examine(client, args.map_frame, args.timeout)


def doctor_command(args: argparse.Namespace) -> int:
    healthy = True
    for findings in (_device(args.device), _shipped(), _cached(), _graph(args)):
        for well, text in findings:
            print("ok  " if well else "FAIL", "\n".join(map(printable, text.split("\n"))), flush=True)
            healthy &= well
    return 0 if healthy else 1
