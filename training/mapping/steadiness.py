"""How many of a recording's objects stay when the recording is slightly changed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from refer_nodes.api import Refer
from refer_nodes.frame import Frame
from refer_nodes.scene import SceneObject

_SAME_PLACE = 0.4  # metres
_POSE_NOISE = 0.05  # metres RMS
_STOREY = 3.2  # metres
_LOST = 0.2  # the share of frames


def kept(before: Sequence[SceneObject], after: Sequence[SceneObject], rise: float = 0.0) -> int:
    """Of `before`, those with an object of their own in `after` that has their label and their place."""
    apart = np.reshape([np.subtract(two.box.center, one.box.center) for one in before for two in after], (-1, 3))
    same = np.linalg.norm(apart - [0, 0, rise], axis=1) < _SAME_PLACE
    same = (same & [one.label == two.label for one in before for two in after]).reshape(len(before), len(after))
    return int(same[linear_sum_assignment(same, maximize=True)].sum())


def shifted(frame: Frame, shift: np.ndarray, delay: float = 0.0) -> Frame:
    assert frame.map_from_camera is not None
    pose = frame.map_from_camera.copy()
    pose[:3, 3] += shift
    return replace(frame, map_from_camera=pose, stamp=frame.stamp + delay)


def variants(frames: list[Frame]) -> Iterator[tuple[str, list[Frame]]]:
    for late in (1, 2, 3):
        yield f"Starts {late} frames later", frames[late:]
    for seed in (0, 1):
        rng = np.random.default_rng(seed)
        yield "Has 5 cm of pose noise", [shifted(one, rng.normal(0, _POSE_NOISE / 3**0.5, 3)) for one in frames]
        yield "Loses a fifth of its frames", [one for one in frames if rng.random() > _LOST]


def report(refer: Refer, frames: list[Frame]) -> str:
    first = refer.map(frames).things
    rows = [f"Of {len(first)} objects:\n\n| The other run | Kept | Objects in all |\n|---|---|---|"]
    for name, changed in variants(frames):
        other = refer.map(changed).things
        rows.append(f"| {name} | {kept(first, other)} | {len(other)} |")
    length = frames[-1].stamp - frames[0].stamp + 1
    both = refer.map([*frames, *(shifted(one, np.array([0, 0, _STOREY]), length) for one in frames)]).things
    rows.append(
        f"| Goes on a storey higher | {kept(first, both)} below, {kept(first, both, _STOREY)} above | {len(both)} |"
    )
    return "\n".join(rows)
