"""Why input that decodes well may still give no objects."""

from collections import Counter, deque

import numpy as np

from refer_nodes.frame import Frame, Scan

_RECENT = 30  # frames
_LEAST_MEASURED, _MOST_BEYOND_RANGE = 0.05, 0.6  # shares of a frame, and of its depths
_TOO_NEAR = 0.25  # metres
_DARK, _FEATURELESS = 25, 8  # grey levels: of the brightest parts; between those and the darkest
_UNITS = "If it is not so, the depth's unit is wrong: give depth_scale, the units in a metre."


def _fault_of(frame: Frame, max_range: float) -> str | None:
    depth = frame.depth[::8, ::8]
    measured = depth[depth > 0]
    if len(measured) <= _LEAST_MEASURED * depth.size:
        return "The depth images are nearly empty: the camera may be covered, or too near to measure."
    if (measured > max_range).mean() > _MOST_BEYOND_RANGE:
        return f"Most of what the camera sees lies beyond max_range, {max_range:g} m, and is not mapped. {_UNITS}"
    if np.median(measured) < _TOO_NEAR:
        return f"Most of what the camera sees lies within {_TOO_NEAR} m, too near to map. {_UNITS}"
    darkest, brightest = np.quantile(frame.color[::8, ::8], [0.02, 0.98])
    if frame.has_color and (brightest < _DARK or brightest - darkest < _FEATURELESS):
        return (
            f"The colour images are {'too dark' if brightest < _DARK else 'blank'}: check the light and the exposure."
        )
    return None


class Faults:
    def __init__(self, max_range: float) -> None:
        self._max_range = max_range
        self._recent: deque[str | None] = deque(maxlen=_RECENT)
        self._if_empty: str | None = None

    def observe(self, seen: Frame | Scan) -> None:
        if isinstance(seen, Scan):
            size = " × ".join(f"{side:.1f}" for side in np.subtract(*seen.cloud.bounds[::-1]))
            self._if_empty = (
                f"nothing was recognised in a cloud of {len(seen.cloud)} points, {size} m in size."
                " If that is not the room's size, give depth_scale. A cloud must show the floor, with a point every"
                f" few centimetres{'' if seen.cloud.colors is not None else ', and shows less without colour'}."
            )
        else:
            self._recent.append(_fault_of(seen, self._max_range))
            self._if_empty = (
                "nothing that the camera saw was recognised. If furniture was in view, check that the depth is"
                " aligned to the colour, its unit (depth_scale), and the camera's calibration and pose."
            )

    def problem(self, empty: bool) -> str | None:
        """What is wrong with most of the latest frames, or else the likely cause of an `empty` map."""
        for fault, count in Counter(filter(None, self._recent)).most_common(1):
            if empty or 2 * count > len(self._recent):
                return "The map is empty. " * empty + fault
        return f"The map is empty: {self._if_empty}" if empty and self._if_empty else None
