"""Which objects of a large map the network compares. Every step here is linear in their number, N."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.spatial import KDTree

from refer_nodes.geometry.storeys import Storeys
from refer_nodes.grounding.inputs import orderings, room_of
from refer_nodes.grounding.network import InstanceRefer
from refer_nodes.nn.features import look_features, place_features
from refer_nodes.scene import Scene

MAX_COMPARED = 400  # objects; every pair of them is measured
_LEAST_PART = 100  # what the nouns name, and enough round it to make a room
_AS_GOOD = 3.0  # logits behind the best
_BEST, _NEAREST, _EXTREME = 12, 12, 2  # that are kept of each sort
_CHUNK = 100


def _least(values: np.ndarray, count: int) -> np.ndarray:
    return np.argpartition(values, count)[:count] if len(values) > count else np.arange(len(values))


class Shortlist:
    def __init__(self, scene: Scene, network: InstanceRefer, device: torch.device) -> None:
        layout, room = room_of(scene)
        self._network, self._centers, self._reach = network, layout.center, layout.width / 2
        self._tree, self._orderings = KDTree(layout.center), orderings(scene, layout, room)
        look = look_features(scene.objects, layout, Storeys.of(scene.objects))
        self._measured = (
            torch.from_numpy(np.hstack([look, place_features(layout, room, scene.robot)])).float().to(device)
        )
        numbers = {item.id: number for number, item in enumerate(scene.objects)}
        self._holder = np.array([numbers.get(item.support.id, -1) if item.support else -1 for item in scene.objects])

    @torch.no_grad()
    def evidence(self, fitting: np.ndarray, attribute: torch.Tensor | None, is_anchor: bool) -> np.ndarray:
        """How well each of the objects at those places has a mention's attributes, by itself."""
        if attribute is None:
            return np.zeros(len(fitting))
        return self._network.evidence_alone(self._measured[fitting], attribute, is_anchor).cpu().numpy()

    def _plausible(self, named: np.ndarray, attributes: torch.Tensor | None) -> list[np.ndarray]:
        """For each mention that fits anything, the places of those that fit it about as well as any. Best first."""
        found = []
        for mention, row in enumerate(named):
            if len(fitting := np.flatnonzero(row)):
                own = self.evidence(fitting, None if attributes is None else attributes[mention], mention > 0)
                order = np.argsort(-own, kind="stable")
                found.append(fitting[order[own[order] > own.max() - _AS_GOOD]])
        return found

    def _toward(self, objects: np.ndarray, anchors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each object's two nearest anchors, as it may be one itself; and about how far it is from the nearer other."""
        apart, nearest = KDTree(self._centers[anchors]).query(self._centers[objects], [1, min(2, len(anchors))])
        nearest = anchors[nearest]
        return nearest, np.where(nearest == objects[:, None], np.inf, apart - self._reach[nearest]).min(axis=1)

    def _carried(self, objects: np.ndarray, anchors: np.ndarray) -> np.ndarray:
        """Those that rest on an anchor, or carry one."""
        return objects[np.isin(self._holder[objects], anchors) | np.isin(objects, self._holder[anchors])]

    def _picks(self, objects: np.ndarray, anchors: list[np.ndarray]) -> np.ndarray:
        """Those that any description could single out: the best by attributes, and the extremes of all else."""
        gaps = [self._toward(objects, one)[1] for one in anchors]
        keys = [*self._orderings[objects].T, *gaps]
        picks = [objects[:_BEST], *(objects[_least(sign * key, _EXTREME)] for key in keys for sign in (1, -1))]
        picks += [objects[_least(gap, _NEAREST)] for gap in [*gaps, *[np.sum(gaps, axis=0)] * (len(gaps) > 1)]]
        return np.unique(np.concatenate([*picks, *(self._carried(objects, one)[:_NEAREST] for one in anchors)]))

    def _with_anchors(self, objects: np.ndarray, anchors: list[np.ndarray]) -> np.ndarray:
        """In "on the table by the window" the window is the table's, so each anchor brings the next."""
        chosen, before = [objects], objects
        for one in anchors:
            before = np.unique(self._toward(np.union1d(objects, before), one)[0])
            chosen += [before, self._carried(one, objects)[: len(objects)]]
        return np.concatenate(chosen)

    def _with_surroundings(self, chosen: np.ndarray) -> list[int]:
        kept = dict.fromkeys(chosen.tolist())
        if len(kept) < _LEAST_PART:
            apart, near = self._tree.query(self._centers[list(kept)], _LEAST_PART)
            around = near.ravel()[np.argsort(apart.ravel(), kind="stable")].tolist()
            return sorted(list(kept | dict.fromkeys(around))[:_LEAST_PART])
        return sorted(list(kept)[:MAX_COMPARED])

    def __call__(self, named: np.ndarray, attributes: torch.Tensor | None) -> list[int]:
        """`named` holds an (N,) mask for each mention, the target first; `attributes` their meanings."""
        if not named[0].any():
            return []
        if named.any(axis=0).sum() <= _LEAST_PART:
            return self._with_surroundings(np.flatnonzero(named.any(axis=0)))
        targets, *anchors = self._plausible(named, attributes)
        few = [one if len(one) <= _BEST else self._picks(one, anchors[at + 1 :]) for at, one in enumerate(anchors)]
        # An anchor may be singled out too: "next to the tallest plant".
        beside = [self._toward(one, targets)[0][:, 0] for one in few]
        picks = np.concatenate([self._picks(targets, anchors), *beside])
        return self._with_surroundings(np.concatenate([self._with_anchors(np.unique(picks), anchors), *few]))

    def chunks(self, named: np.ndarray, attributes: torch.Tensor | None) -> Iterator[tuple[np.ndarray, list[int]]]:
        """Every plausible target once, a neighbourhood at a time, with all that is compared to judge those."""
        targets, *anchors = self._plausible(named, attributes)
        targets = targets[KDTree(self._centers[targets]).indices]
        for start in range(0, len(targets), _CHUNK):
            chunk = targets[start : start + _CHUNK]
            yield chunk, self._with_surroundings(self._with_anchors(chunk, anchors))
