"""TF: transforms between named frames over time. It serves bags and live topics alike, with no tf2."""

import bisect
import math

import numpy as np

from refer_nodes.geometry.transforms import interpolate, separation

_SAME_TIME = 1e-4  # seconds
_RECENT = 0.5
_CLOCK_JUMP = 2.0
# Over a gap longer than this, in which a link moved by more metres or radians than these, its way is anyone's guess.
_GAP, _GAP_MOTION = 2.5, (0.3, 0.2)


class TransformTree:
    def __init__(self, history: float = 30.0) -> None:
        self._history = history
        self._parents: dict[str, str] = {}
        self._static: dict[str, np.ndarray] = {}
        self._timed: dict[str, tuple[list[float], list[np.ndarray]]] = {}

    @property
    def frames(self) -> set[str]:
        return {*self._parents, *self._parents.values()}

    def add(self, parent: str, child: str, parent_from_child: np.ndarray, stamp: float | None) -> None:
        """A stamp of None makes the transform static."""
        parent, child = parent.lstrip("/"), child.lstrip("/")
        if self._parents.get(child) != parent:
            self._timed.pop(child, None)
        self._parents[child] = parent
        if stamp is None:
            self._static[child] = parent_from_child
            return
        self._static.pop(child, None)
        stamps, transforms = self._timed.setdefault(child, ([], []))
        if stamps and stamp < stamps[-1] - _CLOCK_JUMP and math.isfinite(self._history):  # as when a bag loops
            stamps.clear()
            transforms.clear()
        place = bisect.bisect(stamps, stamp)
        stamps.insert(place, stamp)
        transforms.insert(place, parent_from_child)
        # One older entry stays, to interpolate from.
        stale = max(0, bisect.bisect(stamps, stamps[-1] - self._history) - 1)
        del stamps[:stale], transforms[:stale]

    def connected(self, first: str, second: str) -> bool:
        return self.root(first) == self.root(second)

    def root(self, frame: str) -> str:
        return self._ancestry(frame)[-1]

    def is_timed(self, frame: str) -> bool:
        """Whether some transform above `frame` is not static."""
        return any(child in self._timed for child in self._ancestry(frame))

    def newest(self, frame: str) -> float:
        """The latest time for which all transforms above `frame` are known."""
        return min(
            (self._timed[child][0][-1] for child in self._ancestry(frame) if child in self._timed), default=math.inf
        )

    def latest(self, target: str, source: str, stamp: float) -> np.ndarray | None:
        """As `lookup`, but a little before `stamp` if TF has not come that far."""
        return self.lookup(target, source, max(min(stamp, self.newest(source)), stamp - _RECENT))

    def correction(self, map_frame: str, frame: str, stamp: float) -> np.ndarray | None:
        """`map_from_odom` by REP 105: the link below the map, if another that moves lies between it and `frame`."""
        chain = self._ancestry(frame)
        below = chain[: chain.index(map_frame)] if map_frame in chain else []
        if not any(child in self._timed for child in below[:-1]) or "odom" not in below[-1]:
            return None
        return self._link(below[-1], stamp)

    def moves(self, frame: str) -> bool:
        """Whether some transform above `frame` has changed over time, as odometry does."""
        histories = (self._timed[child][1] for child in self._ancestry(frame) if child in self._timed)
        return any(not np.allclose(history[0], history[-1]) for history in histories)

    def lookup(self, target: str, source: str, stamp: float) -> np.ndarray | None:
        """`target_from_source`, or None if it is not known at that time. It is never extrapolated."""
        if not self.connected(target, source):
            return None
        up, down = self._ancestry(source), self._ancestry(target)
        shared = set(up) & set(down)
        ancestor_from = []
        for chain in (up, down):
            transform = np.eye(4)
            for child in chain:
                if child in shared:
                    break
                if (link := self._link(child, stamp)) is None:
                    return None
                transform = link @ transform
            ancestor_from.append(transform)
        return np.linalg.inv(ancestor_from[1]) @ ancestor_from[0]

    def _ancestry(self, frame: str) -> list[str]:
        chain = [frame.lstrip("/")]
        while (parent := self._parents.get(chain[-1])) is not None and parent not in chain:
            chain.append(parent)
        return chain

    def _link(self, child: str, stamp: float) -> np.ndarray | None:
        if child in self._static:
            return self._static[child]
        stamps, transforms = self._timed[child]
        after = bisect.bisect_left(stamps, stamp - _SAME_TIME)
        if after < len(stamps) and stamps[after] <= stamp + _SAME_TIME:
            return transforms[after]
        if after in (0, len(stamps)):
            return None
        if stamps[after] - stamps[after - 1] > _GAP:
            distance, angle = separation(transforms[after - 1], transforms[after])
            if distance > _GAP_MOTION[0] or angle > _GAP_MOTION[1]:
                return None
        share = (stamp - stamps[after - 1]) / (stamps[after] - stamps[after - 1])
        return interpolate(transforms[after - 1], transforms[after], share)
