"""A cloud's unit of length, which neither files nor messages state."""

import logging
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from refer_nodes.geometry.cloud import Cloud, compact

_UNITS = {1.0: "metres", 100.0: "centimetres", 1000.0: "millimetres"}
_SURELY_METRES = 60.0  # across
# Of indoor clouds, in metres: the usual shortest side and distance between points, and the spreads of their logs.
_USUAL, _SPREAD = np.array([2.5, 0.01]), np.array([0.7, 1.1])
_FAVOUR = np.array([3.0, 0, 0])  # log odds
_NEIGHBOURHOOD = 20_000  # points
_log = logging.getLogger(__name__)


def _likeliest(points: np.ndarray) -> float:
    sample = points[:: 1 + len(points) // _NEIGHBOURHOOD]
    sides = np.subtract(*np.quantile(sample, [0.995, 0.005], axis=0))
    if sides.max() < _SURELY_METRES:
        return 1.0
    distinct = np.unique(sample, axis=0)
    # Points lie on surfaces, so leaving some out widens the gaps by the square root.
    gap = np.median(KDTree(distinct).query(distinct[::20], [2])[0]) * (len(sample) / len(points)) ** 0.5
    measures = np.array([sides.min(), gap]).clip(1e-9, 1e30) / np.array([*_UNITS])[:, None]
    return [*_UNITS][np.argmax(_FAVOUR - ((np.log(measures / _USUAL) / _SPREAD) ** 2).sum(axis=1) / 2)]


class CloudUnits:
    """One sensor's. Unless they are given, its first cloud settles them."""

    def __init__(self, per_metre: float | None = None) -> None:
        self._per_metre = per_metre

    def in_metres(self, cloud: Cloud) -> Cloud:
        if self._per_metre is None and len(measured := cloud.points[cloud.measured]) > 1:
            self._per_metre = _likeliest(measured.astype(float))
            if self._per_metre != 1:
                _log.warning(
                    "By its size, the cloud is in %s, and is read so. If it is not, give depth_scale.",
                    _UNITS[self._per_metre],
                )
        if not self._per_metre or self._per_metre == 1:
            return cloud
        return replace(cloud, points=compact(cloud.points / self._per_metre))
