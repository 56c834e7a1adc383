"""Opening captioner weights of either preset."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from refer_nodes.captioning.paper.config import MODEL
from refer_nodes.nn.weights import model_in
from refer_nodes.perception.instances import Detect

if TYPE_CHECKING:
    from refer_nodes.captioning.captioner import Captioner
    from refer_nodes.captioning.paper.captioner import PaperCaptioner
    from refer_nodes.grounding.grounder import Grounder


def _paper(weights: str | Path | None, device: str) -> PaperCaptioner | None:
    if not weights or model_in(weights) != MODEL:
        return None
    from refer_nodes.captioning.paper.captioner import PaperCaptioner  # timm and torchvision are slow to import

    return PaperCaptioner(weights, device)


def load_captioner(
    grounder: Callable[[], Grounder], weights: str | Path | None, device: str
) -> Captioner | PaperCaptioner:
    from refer_nodes.captioning.captioner import Captioner

    return _paper(weights, device) or Captioner(grounder(), weights, device)


def own_detector(name: str, device: str) -> Detect | None:
    """A `paper` checkpoint's detector, if `name` is one."""
    paper = _paper(name, device)
    return paper.detect if paper else None
