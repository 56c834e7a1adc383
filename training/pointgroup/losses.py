"""PointGroup's losses, and those of the grouper. B crops, V superpoints, Q seeds and I items in each."""

import numpy as np
import torch
from torch.nn import functional

from refer_nodes.perception.pointgroup.clustering import Families, proposals
from refer_nodes.perception.pointgroup.grouping import Grouper, Nodes, rows
from refer_nodes.perception.pointgroup.network import PointGroup
from training.fit import Losses
from training.pointgroup.data import Crops

_CLUSTERS_AT = 2.0  # semantic loss below which proposals are worth scoring
_SEEDS = 160  # in each crop
_PART, _WHOLE = 0.2, 0.7  # overlaps with an object, between which a mask comes to count as it
_LEAST_VOXELS = 12  # fewer are no whole object


def _mean(values: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1e-3)


def _best_overlaps(found: list[np.ndarray], items: np.ndarray) -> np.ndarray:
    sizes = np.bincount(items + 1)
    shared = np.stack([np.bincount(items[members] + 1, minlength=len(sizes)) for members in found])
    return (shared / (shared.sum(axis=1, keepdims=True) + sizes - shared))[:, 1:].max(axis=1, initial=0)


def _score_loss(network: PointGroup, crops: Crops, outputs: list[torch.Tensor]) -> torch.Tensor:
    """ScoreNet learns on the first crop alone: clustering is on the CPU, and a GPU waits for it."""
    first = crops.voxels.coords[:, 0] == 0
    features, logits, offsets = (part.detach()[first] for part in outputs)
    points, items = (part[first].cpu().numpy() for part in (crops.points, crops.items.where(crops.things, -1)))
    kinds = Families(network.config.classes)(logits.softmax(dim=1))
    if not (found := proposals(points, offsets.cpu().numpy(), kinds, network.config.cores)):
        return logits.new_zeros(())
    soft = torch.from_numpy((2 * _best_overlaps(found, items) - 0.5).clip(0, 1)).to(logits)
    return functional.binary_cross_entropy_with_logits(network.score_logits(features, points, found).float(), soft)


def _mask_loss(mask: torch.Tensor, held: torch.Tensor, sizes: torch.Tensor) -> torch.Tensor:
    """(B, Q): cross-entropy and Dice, by voxels. `held` (B, Q, V) counts those of each seed's object."""
    surprise = functional.binary_cross_entropy_with_logits(mask, held / sizes.clamp(min=1), reduction="none")
    belief = mask.sigmoid()
    both = (belief * sizes + held).sum(dim=2) + 1
    return 0.5 * (surprise * sizes).sum(dim=2) / both.detach() + 1 - 2 * (belief * held).sum(dim=2) / both


def _grouping_losses(grouper: Grouper, nodes: Nodes, crops: Crops) -> Losses:
    sample, items = crops.voxels.coords[:, 0], int(crops.items.max()) + 1
    counts = torch.bincount(nodes.of_voxel * items + crops.items, minlength=nodes.sizes.numel() * items)
    counts = counts.view(*nodes.sizes.shape, items).float()  # (B, V, I)
    classes = crops.classes.new_zeros(len(counts), items).index_put((sample, crops.items), crops.classes)
    sizes, owners, things = counts.sum(dim=1), counts.argmax(dim=2), grouper.things[classes]
    weights = nodes.sizes * sizes.gather(1, owners).clamp(min=30) ** -0.5
    named = functional.cross_entropy(nodes.logits.mT, classes.gather(1, owners), reduction="none", label_smoothing=0.02)

    # Seeds lie on objects, and wherever the network wrongly sees one.
    suspected = nodes.logits.detach().softmax(dim=2) @ grouper.things
    chances = weights * (things.gather(1, owners) + 2 * suspected.float() + 0.01)
    seeds = (chances / torch.rand_like(chances).clamp(1e-9, 1 - 1e-6).log().neg()).topk(min(_SEEDS, counts.shape[1]))[1]
    found, real, meant = grouper(nodes, seeds), nodes.sizes.gather(1, seeds) > 0, owners.gather(1, seeds)
    held = rows(counts.mT.contiguous(), meant)
    masks = sum(_mask_loss(mask, held, nodes.sizes[:, None]) for mask in found.masks) / len(found.masks)

    with torch.autocast(counts.device.type, enabled=False):
        shared = (found.masks[-1] > 0).float() @ counts  # (B, Q, I)
    overlaps = shared / (shared.sum(dim=2, keepdim=True) + sizes[:, None] - shared).clamp(min=1)
    overlap, best = (overlaps * (things * (sizes / _LEAST_VOXELS).clamp(max=1))[:, None]).max(dim=2)
    whole = ((overlap - _PART) / (_WHOLE - _PART)).clamp(0, 1)
    wanted = classes.gather(1, best.where(overlap > _PART, meant))
    name = functional.cross_entropy(found.logits.mT, wanted, reduction="none", label_smoothing=0.02)
    return {
        "nodes": 0.5 * _mean(named, weights),
        "masks": 2 * _mean(masks, real * things.gather(1, meant)),  # type: ignore[arg-type]
        "names": 0.5 * _mean(name, real),
        "wholeness": _mean(functional.binary_cross_entropy_with_logits(found.wholeness, whole, reduction="none"), real),
    }


def pointgroup_losses(network: PointGroup, crops: Crops) -> Losses:
    _, logits, offsets = outputs = [part.float() for part in network(crops.voxels)]
    errors = (offsets - crops.offsets).abs().sum(dim=1) + 1 - torch.cosine_similarity(offsets, crops.offsets, eps=1e-2)
    parts = {
        "semantic": _mean(functional.cross_entropy(logits, crops.classes, reduction="none"), crops.weights),
        "offset": 1.5 * _mean(errors, crops.weights * crops.things),
    }
    if network.config.grouping:
        parts |= _grouping_losses(network.grouper, network.nodes(crops.voxels, crops.points, outputs), crops)
    else:
        ready = parts["semantic"] < _CLUSTERS_AT
        parts["score"] = _score_loss(network, crops, outputs) if ready else logits.new_zeros(())
    return {"loss": torch.stack(list(parts.values())).sum()} | {name: part.detach() for name, part in parts.items()}
