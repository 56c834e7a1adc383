"""Telling a camera's topics from all the others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile, zip_longest

from refer_nodes.errors import InputError

IMAGE, COMPRESSED_IMAGE = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_INFO, POINT_CLOUD = "sensor_msgs/msg/CameraInfo", "sensor_msgs/msg/PointCloud2"
_NOT_COLOR = ("infra", "/ir/", "confidence", "disparity", "label", "mask", "gray", "fisheye")
_TRANSPORTS = ("/compressed", "/compressedDepth")


@dataclass(frozen=True)
class CameraTopics:
    """An empty name is to be found."""

    color_topic: str = ""
    depth_topic: str = ""
    camera_info_topic: str = ""
    points_topic: str = ""

    @property
    def rectified(self) -> bool:
        return "rect" in self.color_topic.removesuffix("/compressed").rsplit("/", 1)[-1] or "/rect/" in self.color_topic

    @property
    def depth_info_topic(self) -> str:
        return _info_beside(self.depth_topic)


def named_topics(ask: Callable[[str, str], str], namespace: str) -> CameraTopics:
    """`ask` gives a setting's value from its name and description. A relative topic is under `namespace`."""

    def resolved(name: str) -> str:
        topics = ask(name, f"The {name.replace('_', ' ')}, or one for each camera between commas; empty to find it")
        return ",".join(
            topic if topic[0] == "/" else f"{namespace}/{topic}" for topic in topics.replace(",", " ").split()
        )

    return CameraTopics(*map(resolved, vars(CameraTopics())))


def _base(topic: str) -> str:
    return topic.rsplit("/", 1)[0] if topic.endswith(_TRANSPORTS) else topic


def _info_beside(topic: str) -> str:
    return _base(topic).rsplit("/", 1)[0] + "/camera_info"


def _is_depth(topic: str) -> bool:
    """By the last two parts: a camera may itself be called `depth_camera`."""
    parts = _base(topic).lower().split("/")[-2:]
    if "depth" in parts[-1] or parts[0] == "stereo":
        return True
    return "depth" in parts[0] and parts[0] not in ("depth_camera", "depth_cam")


class SeveralChoices(InputError):
    def __init__(self, role: str, choices: list[str]) -> None:
        super().__init__(f"name the {role}: it could be {' or '.join(choices)}")
        self.role, self.choices = role, choices


def _one(role: str, choices: list[str], preferred: tuple[str, ...] = ()) -> str:
    for word in preferred:
        choices = [topic for topic in choices if word in topic.lower()] or choices
    if len(choices) > 1:
        raise SeveralChoices(role, choices)
    return choices[0] if choices else ""


def find_topics(available: Mapping[str, str], named: CameraTopics) -> CameraTopics:
    """Completes `named` from the available topics and their types: colour, depth and camera info, or else a cloud."""
    for topic in vars(named).values():
        if topic and topic not in available:
            related = sorted(name for name, kind in available.items() if kind.startswith("sensor_msgs"))
            raise InputError(f"there is no topic {topic}; the sensor topics are: {', '.join(related) or 'none'}")
    if named.points_topic:
        return CameraTopics(points_topic=named.points_topic)

    def of_type(*kinds: str) -> list[str]:
        # Our own outputs may be on the graph or in the bag, and image_transport offers each image several times.
        topics = sorted(topic for topic, kind in available.items() if kind in kinds and "/refer/" not in topic)
        return [topic for topic in topics if _base(topic) == topic or _base(topic) not in available]

    images = of_type(IMAGE, COMPRESSED_IMAGE)
    colors = [
        topic
        for topic in images
        if not _is_depth(topic) and not topic.endswith("Depth") and not any(word in topic for word in _NOT_COLOR)
    ]
    depths = [topic for topic in images if _is_depth(topic)]
    if (named.color_topic or colors) and (named.depth_topic or depths):
        color = named.color_topic or _one("color_topic", colors, ("rgb", "color", "rect"))
        depth = named.depth_topic or _one(
            "depth_topic", _nearest(color, depths, parts_spared=2), ("aligned", "registered", "compresseddepth")
        )
        infos = of_type(CAMERA_INFO)
        beside = [_info_beside(color)] if _info_beside(color) in infos else _nearest(color, infos)
        info = named.camera_info_topic or _one("camera_info_topic", beside)
        if not info:
            raise InputError(f"there is no camera info for {color}")
        return replace(named, color_topic=color, depth_topic=depth, camera_info_topic=info)
    if cloud := _one("points_topic", of_type(POINT_CLOUD), ("color", "registered")):
        return CameraTopics(points_topic=cloud)
    raise InputError(
        f"no colour and depth images, and no point cloud, among the topics: {', '.join(sorted(available)) or 'none'}"
    )


def find_cameras(available: Mapping[str, str], named: CameraTopics) -> list[CameraTopics]:
    """Each name in `named` may be a list, between commas, with one topic for each camera."""
    lists = [topics.split(",") for topics in vars(named).values()]
    count = max(map(len, lists))
    if any(topics != [""] and len(topics) != count for topics in lists):
        raise InputError(f"with {count} cameras, each list of topics must name {count}, or be empty")
    return [find_topics(available, CameraTopics(*each)) for each in zip_longest(*lists, fillvalue="")]


def every_camera(available: Mapping[str, str], named: CameraTopics | None = None) -> list[CameraTopics]:
    """One for each choice that `find_topics` would leave to the user."""
    named = named or CameraTopics()
    try:
        return [find_topics(available, named)]
    except SeveralChoices as several:
        each = (replace(named, **{several.role: choice}) for choice in several.choices)
        return [camera for settled in each for camera in every_camera(available, settled)]


def _nearest(topic: str, choices: list[str], parts_spared: int = 0) -> list[str]:
    """The choices that share the longest namespace with `topic`, not counting its last parts."""
    parts = _base(topic).split("/")
    namespace = parts[: len(parts) - parts_spared]
    shared = {choice: len(list(takewhile(bool, map(str.__eq__, namespace, choice.split("/"))))) for choice in choices}
    return [choice for choice in choices if shared[choice] == max(shared.values())]
