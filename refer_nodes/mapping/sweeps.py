"""A lidar's sweeps are too sparse to be read one by one, so they are read with what the map has gathered round them."""

from dataclasses import replace

from refer_nodes.frame import Scan
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.mapping.grid import VoxelCloud

_NEW_SHARE = 0.1  # of the surfaces in a sweep's reach, that must be unread for another reading to be worth its time
_MOST_UNREAD = 20  # sweeps, after which they are read in any case


class Sweeps:
    def __init__(self) -> None:
        self._voxels, self._sweeps = 0, 0  # since the last reading

    def gathered(self, sweep: Scan, surfaces: VoxelCloud) -> Scan | None:
        """The sweep with the surfaces in its reach; None while there is too little that is new."""
        own, (low, high) = sweep.cloud.downsampled(surfaces.voxel), sweep.cloud.bounds
        known = surfaces.cloud(((surfaces.points >= low) & (surfaces.points <= high))[:, :2].all(axis=1))
        self._voxels, self._sweeps = self._voxels + int((surfaces.hits_at(own.points) == 0).sum()), self._sweeps + 1
        if self._voxels < _NEW_SHARE * len(known) and self._sweeps < _MOST_UNREAD:
            return None
        self._voxels, self._sweeps, both = 0, 0, Cloud.joined([known, sweep.cloud])
        return replace(sweep, cloud=Cloud(both.points) if sweep.cloud.colors is None else both)
