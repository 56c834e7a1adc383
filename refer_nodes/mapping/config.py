"""The numbers of mapping and layout that are set, and not fitted. Lengths are in metres, and times in seconds."""

from dataclasses import dataclass
from math import radians


@dataclass(frozen=True)
class MapConfig:
    # Keyframes. A motion is a distance and an angle.
    decoding_slot: float = 0.25  # of the clock; only the first frame in each is considered
    keyframe_slot: float = 1.0
    unposed_interval: float = 0.9
    idle_interval: float = 3.0  # a still camera keeps looking, to notice changes
    new_pose: tuple[float, float] = (0.15, radians(3))  # the motion after which a frame is decoded
    new_shares: tuple[float, float] = (0.2, 0.75)  # of its surfaces, for a slot's first frame and for a later one
    novelty_keyframes: int = 300  # the latest, that a frame is compared with
    novelty_depth: float = 0.5  # so far behind what a keyframe measured, a surface was hidden from it
    novelty_turn: float = radians(40)  # seen from so far round, it is new again
    novelty_decay: float = 0.5  # with each keyframe that shows it

    # Poses
    pose_noise: tuple[float, float] = (0.04, radians(0.5))  # a localiser's, on each axis
    good_pose: float = 0.03  # while no recent pose is farther off than this, poses are left as they are
    registration_reach: float = 0.15  # surfaces farther apart than this are two
    registration_keyframes: int = 200  # the latest, that a frame is laid on
    jump: tuple[float, float] = (0.15, 0.07)  # a smaller correction is the localiser's noise
    relocalisation: tuple[float, float] = (0.8, 0.3)  # a larger one is no drift
    still_depth: float = 0.02  # with no pose, the camera is still while most depths change by less than this share

    # Evidence
    object_voxel: float = 0.03
    surface_voxel: float = 0.05
    memory: float = 12.0  # views; a track's past weighs no more than this, so that the map can follow a change
    voxel_memory: float = 20.0  # likewise
    voxel_misses: float = 4.0  # more than its hits, at which an object's voxel is dropped
    given_views: float = 5.0  # that an object from a list or an old map counts for
    touch: float = 0.07  # within which two views' points are the same surface
    core: tuple[float, float] = (0.6, 0.2)  # views agree on a voxel above this quantile of support, or share of views
    leak_slack: float = 0.15  # of the size of the part that views agree on; what lies farther out has leaked in
    sure_voxel: float = 0.7  # summed scores; with more, and joined to the rest, it is no leak
    box_trim: float = 0.01  # the share of points left outside each face of a box
    lit_enough: float = 0.15  # an instance's mean exposure, for it to count
    least_exposure: float = 0.01  # a surface seen in the dark is an obstacle still, but its colour is unknown

    # Association
    same_at: float = 0.5  # the probability of being one object, at which two are joined
    sample: int = 96  # points by which an object is compared
    reach: tuple[float, float, float] = (0.15, 0.15, 0.3)  # a stem or legs may be unseen between two parts of a thing
    box_margin: float = 0.05
    least_part: float = 0.2  # the score of each of two parts, for a stem to join them
    least_shelf: float = 0.01  # square metres of level surface under a thing, for it to stand on
    piece_of_edited: float = 0.6  # the share of its points that must lie on the edited object

    # Views that speak against a track
    depth_tolerance: tuple[float, float] = (0.05, 0.02)  # and more for each metre of depth
    underexposed: tuple[int, int] = (25, 60)  # grey levels of the brightest thing about: it shows nothing, and all
    overexposed: tuple[int, int] = (250, 235)  # and of the darkest
    seen_through: float = 0.4  # the share of its voxels
    most_vacancies: float = 3.0  # views in a row that see through it, after which it is forgotten
    most_misses: float = 8.0  # likewise
    in_view: tuple[float, float] = (0.35, 0.6)  # shares of its voxels, between which a miss comes to count in full
    detectable_cells: tuple[int, int] = (60, 240)  # likewise
    scan_column: tuple[float, float] = (0.25, 2.5)  # width and height of the space that a scanned floor vouches for

    # Floors and walls
    same_floor: float = 0.15
    same_wall: tuple[float, float, float] = (0.5, 0.2, 0.3)  # apart along it and across it, and the sine between them
    wall_reaches: float = 1.3  # above the floor; counters and the sides of furniture end below it
    highest_top: float = 1.3  # of a level surface that a view may take for the floor
    highest_camera: float = 2.3  # above its floor, unless it is usually higher,
    camera_rise: float = 0.6  # and then this far above the usual

    # Layout
    shown_at: float = 0.7  # belief
    scan_growth: float = 0.03  # of a scanned box, as its points are the middles of voxels
    scanned_shown_at: float = 0.5  # of what only scans have shown, whose beliefs are fitted on real rooms
    faint_label: float = 0.02  # share of the votes
    flat_thickness: float = 0.06
    off_wall: float = 0.25  # within which a thing hangs on a wall or is set into it, with depth noise across a room
    mirror_slack: float = 0.1  # between an object's mirror image and its original
    mirrored_share: float = 0.5  # of its points
    listed_slack: float = 0.1  # by which a listed box may be off


MAP = MapConfig()
