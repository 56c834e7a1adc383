"""Running a pretrained network at its fastest: through ONNX Runtime on the CPU, in half precision on a GPU."""

import hashlib
import logging
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import nn

from refer_nodes.errors import InputError
from refer_nodes.files import write_atomically
from refer_nodes.nn.devices import placed, resolve_device
from refer_nodes.nn.hub import model_folder
from refer_nodes.nn.integrity import cache_folder, exclusively, fault_of

_RECIPE = 2  # raise it when an export would come out differently, so that cached ones are passed over
_exporting = threading.Lock()  # the tracer keeps global state
_log = logging.getLogger(__name__)

# ONNX Runtime otherwise reports to its makers. It reads this when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


@dataclass(frozen=True)
class Recipe:
    model: str  # by its Hugging Face name or folder; or, with `code`, a digest of its weights
    part: str  # what `build` makes of it
    build: Callable[[], nn.Module]  # from tensors to a tuple of tensors
    examples: Callable[[], Sequence[tuple[torch.Tensor, ...]]]
    free_axes: Sequence[tuple[int, ...]] = ()  # of each input
    integers: bool = True  # whether 8 bits will do
    code: tuple[Path, ...] = ()  # that defines the network, if it is ours


class Outputs(nn.Module):
    """A `transformers` model with tensors for arguments and results."""

    def __init__(self, model: nn.Module, arguments: Sequence[str], results: Sequence[str]) -> None:
        super().__init__()
        self.model, self._arguments, self._results = model, arguments, results
        self.eval()

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        outputs = self.model(**dict(zip(self._arguments, inputs, strict=True)))
        return tuple(outputs[name] for name in self._results)


def _digest_file(export: Path) -> Path:
    return export.with_suffix(".sha256")


def export_fault(export: Path, afresh: bool = False) -> str | None:
    """An export from before digests were kept is judged only by whether it loads."""
    record = _digest_file(export)
    return fault_of(export, record.read_text(errors="replace") if record.is_file() else None, afresh)


def _export(recipe: Recipe, path: Path) -> Path | bytes:
    """The file; or its content, if the cache cannot be written."""
    from refer_nodes.nn.export import exported

    with _exporting:
        if not recipe.code:
            _log.warning("Preparing %s for this CPU. That is done once, and takes some seconds.", recipe.model)
        model = exported(recipe.build(), recipe.examples(), recipe.free_axes, recipe.integers)
    try:
        write_atomically(_digest_file(path), hashlib.sha256(model).hexdigest().encode())
        write_atomically(path, model)
    except InputError as error:
        _log.warning("It will be prepared again at the next start: %s", error)
        return model
    return path


def _session(recipe: Recipe, threads: int) -> Any:
    """The export is cached, so that later starts need neither it nor `transformers`."""
    import onnxruntime

    files = recipe.code or sorted(model_folder(recipe.model).glob("model*.safetensors"))
    identity = [recipe.model, *((str(file.resolve()), file.stat().st_size, file.stat().st_mtime) for file in files)]
    digest = hashlib.sha256(repr([identity, _RECIPE, onnxruntime.__version__]).encode()).hexdigest()[:16]
    path = cache_folder() / f"{recipe.part}-{digest}.onnx"
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 4
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # other networks want the core
    opened = partial(onnxruntime.InferenceSession, sess_options=options, providers=["CPUExecutionProvider"])

    def cached() -> Any:
        with suppress(Exception):  # its errors share no other base
            return None if export_fault(path) else opened(path)

    if session := cached():
        return session
    with exclusively(str(path)):
        if session := cached():  # another node has made it meanwhile
            return session
        if path.exists():
            _log.warning("%s is damaged, and is being made again.", path)
        return opened(_export(recipe, path))


class Frozen:
    """Takes and returns tensors on the CPU. Several threads may call it at once."""

    def __init__(self, recipe: Recipe, device: str, exact: bool = False, threads: int | None = None) -> None:
        """`exact` keeps to eager 32-bit PyTorch. Two networks mostly run at once, so each has half the threads."""
        self._device, self._exact = resolve_device(device), exact
        if exact or self._device.type == "cuda":
            self._module, self._session = placed(recipe.build(), self._device), None
            self._halved = recipe.integers and not exact
        else:
            self._session = _session(recipe, threads or max(1, torch.get_num_threads() // 2))
            # An input that the network never reads is left out of its graph.
            self._used = {one.name: int(one.name.removeprefix("input")) for one in self._session.get_inputs()}

    def __call__(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        if self._session:
            feed = {name: inputs[place].contiguous().numpy() for name, place in self._used.items()}
            return tuple(map(torch.from_numpy, self._session.run(None, feed)))
        with torch.no_grad(), torch.autocast("cuda", enabled=self._halved):
            return tuple(part.cpu().float() for part in self._module(*(part.to(self._device) for part in inputs)))
