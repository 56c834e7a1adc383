"""`refer3d doctor`: the install, the device and the camera."""

import argparse
import os
from collections.abc import Iterator

from refer_nodes.cli.printing import printable
from refer_nodes.errors import Finding, InputError


def _install(device: str) -> Iterator[Finding]:
    import torch

    from refer_nodes.captioning.config import CaptionerConfig
    from refer_nodes.nn.devices import resolve_device
    from refer_nodes.nn.hub import cached_folder
    from refer_nodes.nn.patches import ENCODER
    from refer_nodes.nn.sparse import spconv_installed
    from refer_nodes.nn.weights import load_weights
    from refer_nodes.perception.config import PerceptionConfig

    try:
        chosen = resolve_device(device)
        if chosen.type == "cuda":
            sparse = "spconv" if spconv_installed() else "PyTorch (spconv is not installed)"
            yield True, f"device: {torch.cuda.get_device_name(chosen)}, with sparse convolution on {sparse}"
        else:
            yield True, f"device: CPU, {torch.get_num_threads()} threads"
        for model in ("grounder", "captioner", "segmenter", "pointgroup"):
            load_weights(None, model)
        yield True, "the shipped weights load"
    except InputError as error:
        yield False, str(error)
    models = (
        PerceptionConfig.detector,
        PerceptionConfig.namer,
        ENCODER,
        CaptionerConfig.backbone,
        CaptionerConfig.text_encoder,
    )
    missing = ", ".join(name for name in models if not cached_folder(name))
    yield True, f"the first launch will download {missing}" if missing else "the pretrained models are cached"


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
    for findings in (_install(args.device), _graph(args)):
        for well, text in findings:
            print("ok  " if well else "FAIL", "\n".join(map(printable, text.split("\n"))), flush=True)
            healthy &= well
    return 0 if healthy else 1
