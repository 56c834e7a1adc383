"""InstanceRefer's objective (section 3.5), and the robot preset's supervision of mentions and anchors."""

import torch
from torch.nn import functional

from refer_nodes.grounding.network import EXCLUDED, EncodedLanguage, InstanceRefer, Prediction
from training.fit import Losses
from training.grounder.data import IGNORED, Batch, Truth
from training.grounder.naming import naming_loss

CLASS_WEIGHT = AREA_WEIGHT = 0.1  # λ1 and λ2


def matching_loss(logits: torch.Tensor, positives: torch.Tensor) -> torch.Tensor:
    """Eq. 7, as a mean over the rows that have a positive."""
    rows = positives.any(dim=-1)
    logits, positives = logits[rows], positives[rows]
    losses = logits.logsumexp(dim=-1) - logits.masked_fill(~positives, -torch.inf).logsumexp(dim=-1)
    return losses.sum() / max(len(losses), 1)


def _evenness_loss(logits: torch.Tensor, alike: torch.Tensor) -> torch.Tensor:
    """The divergence from equal shares, among objects that fit alike. One target at a time teaches that slowly."""
    shares = alike / alike.sum(dim=-1, keepdim=True).clamp(min=1)
    among = logits.clamp(min=-30).masked_fill(~alike, -1e3).log_softmax(dim=-1)
    return (torch.xlogy(shares, shares) - shares * among).sum(dim=-1).mean()


def _cross_entropy(logits: torch.Tensor, truth: torch.Tensor) -> torch.Tensor:
    """Zero, not NaN, where everything is ignored."""
    summed = functional.cross_entropy(logits.flatten(0, -2), truth.flatten(), ignore_index=IGNORED, reduction="sum")
    return summed / (truth != IGNORED).sum().clamp(min=1)


def _attribute_loss(evidence: torch.Tensor, attributed: torch.Tensor) -> torch.Tensor:
    """Every red thing outranks every other for "red". One target alone teaches attributes too slowly."""
    pairs = (attributed[:, :, None] > 0) & (attributed[:, None] < 0)
    losses = functional.softplus(evidence[:, None] - evidence[:, :, None]) * pairs
    return (losses.sum(dim=(1, 2)) / pairs.sum(dim=(1, 2)).clamp(min=1)).mean()


def _reasoning_loss(prediction: Prediction, language: EncodedLanguage, truth: Truth) -> torch.Tensor:
    reasoning = prediction.reasoning
    assert reasoning is not None and language.mentions is not None
    scores = functional.pad(reasoning.scores, (0, 1))
    loss = 0.5 * matching_loss(scores, truth.positives) + 2 * _evenness_loss(scores, truth.alike)
    loss = loss + _evenness_loss(prediction.logits, truth.alike & (prediction.logits > EXCLUDED))
    loss = loss + 2 * _attribute_loss(reasoning.evidence[..., 1], truth.attributed)
    for belief in reasoning.anchors:
        rows, slot = belief.rows, belief.mention - 1
        subjects = truth.subjects[rows, slot]
        seen = belief.from_each[torch.arange(len(rows), device=rows.device), subjects.clamp(min=0)]
        fits = matching_loss(belief.overall, truth.anchors[rows, slot])
        meant = _cross_entropy(seen, truth.referents[rows, slot].masked_fill(subjects == IGNORED, IGNORED))
        loss = loss + (0.3 * fits + 0.2 * meant) * len(rows) / len(truth.subjects)
    return loss + 0.3 * _cross_entropy(functional.pad(language.mentions.chained[:, 1:, None], (1, 0)), truth.chained)


def grounder_losses(network: InstanceRefer, batch: Batch) -> Losses:
    spoken = network.encode_language(batch.vectors, batch.mask)
    terms: dict[str, list[torch.Tensor]] = {"loss": [], "match": [], "right": []}
    start = 0
    for room in batch.rooms:
        truth = room.truth
        language = spoken[start : (start := start + len(truth.positives))]
        prediction = network(
            network.encode_scene(room.scene, room.labels, room.shapes), language, truth.positives[:, :-1]
        )
        loss = match = matching_loss(prediction.logits, truth.positives)
        if prediction.area_logits is not None:
            loss = loss + AREA_WEIGHT * _cross_entropy(prediction.area_logits, truth.area)
        if language.class_logits is not None:
            loss = loss + CLASS_WEIGHT * _cross_entropy(language.class_logits, truth.target_class)
        if prediction.label_logits is not None:
            loss = loss + 0.5 * _cross_entropy(functional.pad(prediction.label_logits, (0, 1)), truth.labels)
            loss = loss + _reasoning_loss(prediction, language, truth)
        terms["loss"].append(loss)
        terms["match"].append(match.detach())
        terms["right"].append(truth.positives.gather(1, prediction.logits.argmax(dim=1, keepdim=True)).float().mean())
    losses = {name: torch.stack(values).mean() for name, values in terms.items()}
    if spoken.mentions is not None:
        losses["tags"] = _cross_entropy(spoken.mentions.tags, batch.tags)
        losses["loss"] = losses["loss"] + 3 * losses["tags"]
    if batch.naming:
        losses["names"] = naming_loss(network.label_matcher, batch.naming)
        losses["loss"] = losses["loss"] + 0.15 * losses["names"]
    return losses
