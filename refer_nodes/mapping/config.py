"""The numbers of mapping and layout that are set, and not fitted. Lengths are in metres, and times in seconds."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class MapConfig:
    # Poses
    pose_noise: tuple[float, float] = (0.04, math.radians(0.5))  # of a localiser, on each axis
    registration_reach: float = 0.15  # surfaces farther apart than this are two
    registration_keyframes: int = 200  # the latest, that a frame is laid on

    # Evidence
    object_voxel: float = 0.03
    surface_voxel: float = 0.05
    memory: float = 12.0  # views; a track's past weighs no more than this, so that the map can follow a change
    voxel_memory: float = 20.0  # likewise
    given_views: float = 5.0  # that an object from a list or an old map counts for
    touch: float = 0.07  # within which two views' points are the same surface
    leak_slack: float = 0.15  # of the size of the part that views agree on; what lies farther out has leaked in
    box_trim: float = 0.01  # the share of points left outside each face of a box
    least_exposure: float = 0.01  # a surface seen in the dark is an obstacle still, but its colour is unknown

    # Association
    sample: int = 64  # points by which an object is compared
    reach: tuple[float, float, float] = (0.15, 0.15, 0.3)  # a stem or legs may be unseen between two parts of a thing
    box_margin: float = 0.05
    piece_of_edited: float = 0.6  # the share of its points that must lie on the edited object

    # Views that speak against a track
    seen_through: float = 0.4  # the share of its voxels
    most_vacancies: float = 3.0  # views in a row that see through it, after which it is forgotten
    in_view: tuple[float, float] = (0.35, 0.6)  # shares of its voxels, between which a miss comes to count in full
    detectable_cells: tuple[int, int] = (60, 240)  # likewise
    least_hit_share: float = 0.08  # of the views that could have shown it; with fewer it is forgotten

    # Layout
    shown_at: float = 0.5  # belief
    faint_label: float = 0.02  # share of the votes


MAP = MapConfig()
