"""All that a map knows. Only this is stored, corrected and edited; `layout/` turns it into a Scene."""

from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from refer_nodes.geometry.transforms import interpolate
from refer_nodes.mapping.association import same_object
from refer_nodes.mapping.config import MAP
from refer_nodes.mapping.grid import VoxelCloud
from refer_nodes.mapping.structure import Structure
from refer_nodes.mapping.track import Track
from refer_nodes.scene import Anchor, Pose2D, Scene

_STEPS = 20  # in which a loop closure's correction is spread along the way


@dataclass(eq=False)
class Evidence:
    """Keyframes are numbered from 1. Each piece of evidence knows the last that showed it, and moves with that one."""

    frame_id: str = "map"
    anchor: Anchor | None = None
    is_reported_in_anchor: bool = False  # for a slight tilt, boxes are turned back into the input's own frame
    robot: Pose2D | None = None
    tracks: list[Track] = field(default_factory=list)
    surfaces: VoxelCloud = field(default_factory=lambda: VoxelCloud(MAP.surface_voxel))
    structure: Structure = field(default_factory=Structure)
    keyframes: int = 0
    next_id: int = 1
    revision: int = 0  # rises with every change
    loaded_at: int = 0  # keyframes up to this one came from a file, and lie where they should
    corrected_at: int = 0

    @staticmethod
    def of_scene(scene: Scene) -> "Evidence":
        """For a map of format 1, an object list or another detector's objects. Each stays as given until it is seen."""
        evidence = Evidence(
            scene.frame_id,
            scene.anchor,
            robot=scene.robot,
            tracks=[Track.of_object(item) for item in scene.things],
            structure=Structure([item for item in scene.objects if item.is_structure]),
            next_id=1 + max((int(item.id) for item in scene.objects if str(item.id).isdecimal()), default=0),
        )
        if scene.cloud is not None:
            evidence.surfaces.add(scene.cloud)
        return evidence

    @property
    def input_frame(self) -> str:
        return self.anchor.frame_id if self.anchor else self.frame_id

    @property
    def is_empty(self) -> bool:
        return not (self.tracks or len(self.surfaces) or self.structure.storeys.floors or self.structure.stretches)

    def floor_under(self, track: Track) -> float | None:
        return self.structure.storeys.floor_under(track.center[2])

    def correct(self, jump: np.ndarray, drifted: bool) -> None:
        """Follows a jump of the localiser.

        A `drifted` error, as a loop closure mends, grew since the last jump: the later a keyframe, the more it moves.
        Otherwise the robot was lost from the start, and all of this run's keyframes move alike.
        """
        first = self.corrected_at if drifted else self.loaded_at
        since = (np.arange(self.keyframes + 1) - first) / max(self.keyframes - first, 1)
        steps = np.ceil((since if drifted else since > 0).clip(0, 1) * _STEPS).astype(int)
        moves = np.array([interpolate(np.eye(4), jump, step / _STEPS) for step in range(_STEPS + 1)])[steps]
        for track in (track for track in self.tracks if steps[track.last_keyframe]):
            track.move(moves[track.last_keyframe])
        self.surfaces.move(moves[self.surfaces.keyframes])
        self.structure.move(moves)
        self.corrected_at, self.revision = self.keyframes, self.revision + 1

    def restore(self, saved: "Evidence") -> None:
        """Puts back what was loaded, in place of whatever views with wrong poses have made of it."""
        loaded = [track for track in saved.tracks if track.last_keyframe <= self.loaded_at]
        solid, ids = [track for track in loaded if len(track.voxels)], {track.id for track in loaded}
        later = [track for track in self.tracks if track.id not in ids]
        seen = [track for track in later if not (track.is_edited or track.given)]
        again = set(compress(seen, (same_object(seen, solid) > MAP.same_at).any(axis=1)))
        self.tracks = [*loaded, *(track for track in later if track not in again)]
        saved.surfaces.keep(saved.surfaces.keyframes <= self.loaded_at)
        self.surfaces.absorb(saved.surfaces)
