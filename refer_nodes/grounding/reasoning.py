"""The robot preset's extension of RP: attention over all objects, steered by the description.

The paper's RP sees eight neighbours and no language. Here every object looks for each anchor that the
description names, and gathers log odds that it is the one meant. Q descriptions, S mentions, N objects.
"""

from dataclasses import dataclass

import torch
from torch import nn
from torch.nn.functional import normalize, pad

from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.grounding.inputs import ORDERINGS, ROBOTS_RIGHT, SceneInput
from refer_nodes.grounding.mentions import MEANING_DIM, Mentions
from refer_nodes.grounding.ranking import (
    COUNT_FEATURES,
    RANK_FEATURES,
    count_features,
    distractor_weights,
    rank_features,
)
from refer_nodes.nn.features import PAIR_FEATURES
from refer_nodes.nn.layers import mlp

PAIR_DIM = 32
_MEASURES = 5
_JUST_NOTICEABLE = 0.07  # metres
_TOUCHING = 0.35
_MANY = 6.0
_ALL_SEEN = 0.9  # of a group
_NO_ANCHOR = 3.0  # the cost of finding no anchor, and of an anchor for the root of each metre to it
_NEAR = 1.5  # root metres, beyond which distance alone makes an anchor no less likely
_SCALE = MEANING_DIM**-0.5


@dataclass(frozen=True)
class AnchorBelief:
    """Which object a mention stands for, in the R descriptions that have it. Index N is "not in the scene"."""

    mention: int
    rows: torch.Tensor  # (R,)
    overall: torch.Tensor  # (R, N + 1) log probabilities
    from_each: torch.Tensor  # (R, N, N + 1): the same, as seen from each object


@dataclass(frozen=True)
class Reasoning:
    scores: torch.Tensor  # (Q, N) log odds of being the target
    evidence: torch.Tensor  # (Q, N, 2 + anchors): the terms of that sum
    anchors: list[AnchorBelief]


@dataclass(frozen=True)
class _AnchorMatch:
    """What each object finds when it looks for one anchor."""

    state: torch.Tensor  # (Q, N, MEANING_DIM)
    measures: torch.Tensor  # (Q, N, 5), as `SceneInput.measures`
    toward: torch.Tensor  # (Q, N, 2) unit vectors
    attention: torch.Tensor


def spoken_anchors(mentions: Mentions, most: int) -> torch.Tensor:
    """(Q, most) mask. An anchor counts only if those before it do."""
    return (mentions.present[:, 1 : most + 1] <= 0.5).long().cumsum(dim=1) == 0


def _gathered(weights: torch.Tensor, pairs: torch.Tensor) -> torch.Tensor:
    """(Q, N, D) from (Q, N, N) weights on (N, N, D). ONNX Runtime's einsum is several times slower."""
    return (weights.transpose(0, 1) @ pairs).transpose(0, 1)


class AttributeEvidence(nn.Module):
    """How well each object fits a mention's own attributes, alone and beside its distractors."""

    def __init__(self) -> None:
        super().__init__()
        self.ranks = nn.Linear((ORDERINGS + 5) * RANK_FEATURES + 2 * COUNT_FEATURES, MEANING_DIM)
        self.output = nn.Linear(MEANING_DIM, MEANING_DIM)
        self.unspoken = nn.Parameter(torch.zeros(2, MEANING_DIM))  # what goes without saying of targets, of anchors

    @staticmethod
    @torch.no_grad()
    def _standing(scene: SceneInput, weights: torch.Tensor) -> torch.Tensor:
        share = weights / weights.sum(dim=-1, keepdim=True)
        offset = scene.center[None, :, :2] - (share @ scene.center[:, :2])[:, None]
        # A group is seen from its members' common front, or from the middle of the room.
        front = normalize(torch.einsum("qn,nvd->qvd", share, scene.facings), dim=-1, eps=0.05)
        right = torch.stack([-front[..., 1], front[..., 0]], dim=-1)
        gap = scene.measures[..., 1] + 99 * torch.eye(scene.center.shape[0], device=weights.device)
        apart = -torch.log(weights @ torch.exp(-2 * gap) + 1e-5) / 2
        # If the robot sees the whole group, its left and right are the ones meant.
        seen = (share @ scene.in_view > _ALL_SEEN)[:, None, None]
        bearing = scene.orderings[None, :, ROBOTS_RIGHT, None] * _JUST_NOTICEABLE
        in_group = torch.cat(
            [
                torch.where(seen, bearing, offset @ right.transpose(-1, -2)),
                offset @ front[:, :1].transpose(-1, -2),
                offset.norm(dim=-1, keepdim=True),
                apart[..., None],
            ],
            dim=-1,
        )
        companions = weights @ (gap < 2 * _TOUCHING).float()
        total = weights.sum(dim=-1, keepdim=True).expand_as(weights)
        ranks = [rank_features(scene.orderings, weights), rank_features(in_group / _JUST_NOTICEABLE, weights)]
        return torch.cat([*ranks, count_features(companions), count_features(total)], dim=-1)

    def forward(
        self, scene: SceneInput, objects: torch.Tensor, attribute: torch.Tensor, fit: torch.Tensor, is_anchor: bool
    ) -> torch.Tensor:
        return self._fit(objects + self.ranks(self._standing(scene, distractor_weights(fit))), attribute, is_anchor)

    def alone(self, objects: torch.Tensor, attribute: torch.Tensor, is_anchor: bool) -> torch.Tensor:
        """Of one mention, as if each object were one of many, and the first or last in nothing."""
        standing = pad(count_features(objects.new_tensor(_MANY)), (self.ranks.in_features - COUNT_FEATURES, 0))
        return self._fit(objects + self.ranks(standing), attribute, is_anchor)

    def _fit(self, state: torch.Tensor, attribute: torch.Tensor, is_anchor: bool) -> torch.Tensor:
        asked = self.output(attribute + self.unspoken[int(is_anchor)])
        return (state.relu() @ asked[..., None])[..., 0] * _SCALE * 2


class AnchorEvidence(nn.Module):
    """How well each object stands in the spoken relation to one anchor."""

    def __init__(self) -> None:
        super().__init__()
        self.query = nn.Linear(MEANING_DIM, PAIR_DIM)
        self.sighting = nn.Linear(
            PAIR_DIM + COUNT_FEATURES + 4, MEANING_DIM
        )  # the name is in weight files, as is among_rivals
        self.ranks = nn.Linear(_MEASURES * RANK_FEATURES, MEANING_DIM)
        self.alone = mlp(MEANING_DIM, MEANING_DIM, MEANING_DIM)
        self.among_rivals = mlp(MEANING_DIM, MEANING_DIM, MEANING_DIM)

    def look(
        self, scene: SceneInput, pairs: torch.Tensor, anchor: torch.Tensor, relation: torch.Tensor, second: torch.Tensor
    ) -> _AnchorMatch:
        """`anchor` holds (Q, N + 1) log probabilities. `second` points to the next anchor, for "between"."""
        count = pairs.shape[0]  # not len(), which an export would take for a constant
        itself = torch.eye(count, device=pairs.device)
        # Unless the words say otherwise, the nearest of several like anchors is the one meant.
        cost = scene.measures[..., 1].sqrt() * _NO_ANCHOR + 99 * itself
        nearest = (cost + 99 * (distractor_weights(anchor[:, :count]) < 0.5)[:, None]).amin(dim=-1, keepdim=True)
        # The far end of a hall is still farthest from the door.
        relief = (nearest - _NEAR * _NO_ANCHOR).relu() * (nearest < 99)
        fit = (pairs @ self.query(relation).T).permute(2, 0, 1) - cost + relief
        attention = (pad(fit, (0, 1), value=-_NO_ANCHOR) + anchor[:, None]).log_softmax(dim=-1)
        weights = attention.exp()
        found = weights[..., :count]
        seen = _gathered(found, pairs)
        with torch.no_grad():
            measures = _gathered(found, scene.measures)
            toward = _gathered(found, scene.bearings)
            touching = (scene.measures[..., 1] < _TOUCHING) * (1 - itself)
            counts = count_features(distractor_weights(anchor)[:, :count] @ touching)
            opposed = -(toward * second).sum(dim=-1)
        settled = (weights * (anchor - anchor.amax(dim=-1, keepdim=True)).clamp(min=-6)[:, None]).sum(dim=-1)
        scalars = torch.stack([2 * weights[..., count], settled / 2, 2 * opposed, 2 * opposed.relu() ** 4], dim=-1)
        return _AnchorMatch(self.sighting(torch.cat([seen, counts, scalars], dim=-1)), measures, toward, attention)

    def absolute(self, match: _AnchorMatch, relation: torch.Tensor) -> torch.Tensor:
        return (match.state.relu() @ self.alone(relation)[..., None])[..., 0] * _SCALE * 2

    def comparative(self, match: _AnchorMatch, relation: torch.Tensor, fit: torch.Tensor) -> torch.Tensor:
        ranks = self.ranks(rank_features(match.measures / _JUST_NOTICEABLE, distractor_weights(fit)))
        return ((match.state + ranks).relu() @ self.among_rivals(relation)[..., None])[..., 0] * _SCALE * 2


class Reasoner(nn.Module):
    def __init__(self, config: GrounderConfig) -> None:
        super().__init__()
        self.anchor_count = config.anchors if config.use_rp else 0
        self.pairs = mlp(PAIR_FEATURES, 64, PAIR_DIM)
        self.attributes = AttributeEvidence()
        self.anchors = AnchorEvidence()

    def forward(
        self, scene: SceneInput, objects: torch.Tensor, pairs: torch.Tensor, mentions: Mentions, named: torch.Tensor
    ) -> Reasoning:
        """`objects` is (N, MEANING_DIM), `pairs` (N, N, PAIR_DIM), and `named` (Q, S, N) how each noun fits."""
        # Most descriptions have one anchor or none, so each anchor is worked out only in the rows that have it.
        spoken = spoken_anchors(mentions, self.anchor_count)
        rows = {k: spoken[:, k - 1].nonzero()[:, 0] for k in range(1, self.anchor_count + 1) if spoken[:, k - 1].any()}
        fit = {}
        for k, at in rows.items():
            own = self.attributes(scene, objects, mentions.attribute[at, k], named[at, k], is_anchor=True)
            fit[k] = named[:, k].index_add(0, at, own)
        chained = mentions.chained.sigmoid()[..., None]

        # Last anchor first: in "on the table by the window", the window settles which table.
        nothing = torch.zeros_like(named[:, 0])
        second = nothing[..., None].expand(-1, -1, 2)
        matches, absolute, to_target, anchors = {}, {}, {}, []
        for k, at in reversed(rows.items()):
            relation, anchor = mentions.relation[at, k], pad(fit[k][at], (0, 1)).log_softmax(dim=-1)
            matches[k] = self.anchors.look(scene, pairs, anchor, relation, second[at])
            anchors.append(AnchorBelief(k, at, anchor, matches[k].attention))
            second = torch.zeros_like(second).index_copy(0, at, matches[k].toward)
            alone = self.anchors.absolute(matches[k], relation)
            to_target[k] = 1 - chained[at, k] * float(k > 1)
            absolute[k] = nothing.index_add(0, at, to_target[k] * alone)
            if k > 1:
                evidence = alone + self.anchors.comparative(matches[k], relation, fit[k - 1][at])
                fit[k - 1] = fit[k - 1].index_add(0, at, chained[at, k] * evidence)

        # Ranks are taken among the objects that the rest of the description leaves: "the left pillow on the couch".
        narrowed = sum(absolute.values(), named[:, 0])
        own = self.attributes(scene, objects, mentions.attribute[:, 0], narrowed, is_anchor=False)
        terms = [named[:, 0], own, *[nothing] * self.anchor_count]
        for k, at in rows.items():
            compared = self.anchors.comparative(
                matches[k], mentions.relation[at, k], (narrowed + own - absolute[k])[at]
            )
            terms[1 + k] = absolute[k].index_add(0, at, to_target[k] * compared)
        evidence = torch.stack(terms, dim=-1)
        return Reasoning(evidence.sum(dim=-1), evidence, anchors)
