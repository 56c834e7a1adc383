"""A PyTorch module as an ONNX model, in 8-bit integers if asked."""

import logging
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import onnx
import onnxruntime
import torch
from onnxruntime import quantization
from torch import nn

Example = tuple[torch.Tensor, ...]

_RESNET = "backbone"
# Without VNNI, x86 sums pairs of products in 16 bits. Weights of 7 bits cannot overflow that.
_WEIGHTS = {"per_channel": True, "reduce_range": True}


def _in_encoder(name: str) -> bool:
    """DETR's decoder does not bear 8 bits: it then finds everything many times."""
    return "encoder" in name and "decoder" not in name


class _Levelled(nn.Module):
    """The same linear map, with its input's channels brought to like ranges first (SmoothQuant, Xiao et al. 2023).

    A transformer has a few channels a hundred times larger than the rest, which would leave the rest no bits.
    Inside its MLPs the same goes for a few tokens.
    """

    def __init__(self, linear: nn.Linear, reach: torch.Tensor) -> None:
        super().__init__()
        reach = reach.clamp(min=0.5 * float(reach.median()) + 1e-5)
        scale = (reach / linear.weight.abs().amax(dim=0).clamp(min=1e-5)).sqrt()
        self.weight = nn.Buffer((linear.weight * scale).T.contiguous())
        self.bias, self.factor = linear.bias, nn.Buffer(1 / scale)

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        values = values * self.factor
        if len(self.weight) > 2 * self.weight.shape[1]:
            peaks = values.abs().amax(dim=-1, keepdim=True).clamp(min=1e-3)
            return values / peaks @ self.weight * peaks + self.bias
        return values @ self.weight + self.bias


def _level(module: nn.Module, examples: Sequence[Example]) -> None:
    linears = {part: name for name, part in module.named_modules() if isinstance(part, nn.Linear) and _in_encoder(name)}
    reaches: dict[nn.Module, torch.Tensor] = {}

    def record(linear: nn.Module, inputs: Example) -> None:
        reach = inputs[0].flatten(0, -2).abs().amax(dim=0)
        reaches[linear] = reach.maximum(reaches.get(linear, reach))

    for linear in linears:
        linear.register_forward_pre_hook(record)
    for example in examples:
        module(*example)
    for linear, name in linears.items():
        module.set_submodule(name, _Levelled(linear, reaches[linear]))


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self, names: list[str], examples: Sequence[Example]) -> None:
        self._feeds = ({name: part.numpy() for name, part in zip(names, one, strict=True)} for one in examples)

    def get_next(self) -> Mapping[str, object] | None:
        return next(self._feeds, None)


def _quantize(path: Path, names: list[str], examples: Sequence[Example]) -> None:
    """A ResNet's ranges are measured once, on the examples. A linear layer's are taken anew for each input."""
    nodes = [node.name for node in onnx.load(path).graph.node]
    quantization.quantize_dynamic(path, path, ["MatMul"], nodes_to_quantize=[*filter(_in_encoder, nodes)], **_WEIGHTS)
    if any(_RESNET in name for name in nodes):
        options = onnxruntime.SessionOptions()  # folds each batch norm into its convolution
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(folded := path.with_name("folded.onnx"))
        onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        backbone = [node.name for node in onnx.load(folded).graph.node if _RESNET in node.name]
        quantization.quantize_static(
            folded,
            path,
            _Calibration(names, examples),
            op_types_to_quantize=["Conv", "Add", "Relu", "MaxPool"],
            nodes_to_quantize=backbone,
            activation_type=quantization.QuantType.QUInt8,
            **_WEIGHTS,
        )


@contextmanager
def _quietly() -> Iterator[None]:
    """The tracer and the quantiser give advice that no user can act on."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(logging.NOTSET)


@torch.no_grad()
def exported(
    module: nn.Module, examples: Sequence[Example], free_axes: Sequence[tuple[int, ...]], integers: bool
) -> bytes:
    """The inputs may differ from the examples along `free_axes`. This alters the module."""
    names = [f"input{index}" for index in range(len(examples[0]))]
    with tempfile.TemporaryDirectory() as folder, _quietly():
        path = Path(folder) / "model.onnx"
        if integers:
            _level(module, examples)
        # The tracing exporter takes seconds where the newer one takes minutes, and a robot waits for this.
        axes = {name: {axis: f"{name}_{axis}" for axis in own} for name, own in zip(names, free_axes, strict=False)}
        torch.onnx.export(module, examples[0], path, input_names=names, dynamic_axes=axes, dynamo=False)
        if integers:
            _quantize(path, names, examples)
        return path.read_bytes()
