"""What is known of common labels before any is seen. Other labels get no prior."""

from refer_nodes.geometry.boxes import Box

# Their legs are too thin or too hidden for a depth camera, yet they reach the floor.
FLOOR_STANDING = frozenset(
    {"chair", "couch", "sofa", "bed", "dining table", "table", "desk", "bench", "toilet", "refrigerator"}
)
_LONGEST_LEGS = 1.0
GLASS_FRONTED = frozenset({"tv", "monitor", "microwave", "oven", "laptop"})
TABLES = frozenset({"dining table", "table", "desk"})
# Never as flat as a wall or a table top, so those are never taken for them.
BULKY = (FLOOR_STANDING - {"refrigerator"}) | {
    "potted plant",
    "backpack",
    "suitcase",
    "handbag",
    "bottle",
    "cup",
    "vase",
}

# A part, and the whole that the detector reports beside it.
PARTS = frozenset({("vase", "potted plant"), ("bowl", "potted plant"), ("cup", "potted plant")})

_HANDHELD = (0.0, 0.5, 0.5)
# Generous bounds in metres: the least of its longest side, the most of its length, and the most of its height.
_SIZES = {
    "chair": (0.35, 1.3, 1.5), "couch": (0.6, 5.0, 1.5), "bed": (0.8, 3.2, 2.2), "dining table": (0.35, 8.0, 1.5),
    "bench": (0.4, 4.0, 1.4), "toilet": (0.35, 1.1, 1.3), "refrigerator": (0.45, 1.6, 2.4), "oven": (0.25, 1.4, 1.6),
    "microwave": (0.2, 1.0, 0.7), "sink": (0.22, 1.6, 1.1), "tv": (0.3, 2.4, 1.4), "laptop": (0.15, 0.7, 0.5),
    "keyboard": (0.1, 0.8, 0.3), "backpack": (0.15, 0.9, 0.9), "handbag": (0.1, 0.9, 0.9), "suitcase": (0.25, 1.1, 1.2),
    "book": (0.0, 1.0, 0.6), "clock": (0.0, 0.9, 0.9), "vase": (0.0, 0.8, 1.3), "bowl": (0.0, 0.7, 0.4),
    "toaster": (0.1, 0.7, 0.5), "bottle": (0.0, 0.45, 0.6), "tie": (0.0, 0.4, 0.9),
    **dict.fromkeys(
        ("cup", "wine glass", "mouse", "remote", "cell phone", "apple", "orange", "banana", "fork", "knife", "spoon",
         "scissors", "toothbrush", "donut", "sandwich", "hot dog", "carrot", "broccoli", "cake", "hair drier"),
        _HANDHELD,
    ),
}  # fmt: skip
_LEAST_HEIGHTS = {"chair": 0.5, "couch": 0.4, "toilet": 0.3, "refrigerator": 0.45, "tv": 0.15}
_LEAST_WIDTHS = {"chair": 0.42, "toilet": 0.35}


def completed(label: str, box: Box, floor: float | None) -> Box:
    """The box of the points seen, grown to what such an object must fill."""
    width, bottom = _LEAST_WIDTHS.get(label, 0.0), box.bottom
    if floor is not None and label in FLOOR_STANDING and 0 < bottom - floor < _LONGEST_LEGS:
        bottom = floor
    size = (max(box.size[0], width), max(box.size[1], width), box.top - bottom)
    return Box((*box.center[:2], (box.top + bottom) / 2), size, box.yaw)


def too_large(label: str, box: Box) -> bool:
    _, length, height = _SIZES.get(label, (0.0, float("inf"), float("inf")))
    return max(box.size[:2]) > length or box.size[2] > height


def too_small(label: str, box: Box) -> bool:
    return max(box.size) < _SIZES.get(label, (0.0,))[0] or box.size[2] < _LEAST_HEIGHTS.get(label, 0.0)
