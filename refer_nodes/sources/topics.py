"""Telling a camera's topics from all the others."""

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest

from refer_nodes.errors import InputError
from refer_nodes.sources.topic_names import LOOSEST, TopicName, base_of, info_beside

IMAGE, COMPRESSED_IMAGE = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_INFO, POINT_CLOUD = "sensor_msgs/msg/CameraInfo", "sensor_msgs/msg/PointCloud2"
# Among one camera's streams, most telling first.
_BEST_COLOR = ("rgb", "colo", "rect")
_BEST_DEPTH = ("aligned", "registered", "_to_", "rect")
_BEST_TRANSPORT = ("compresseddepth", "/zstd")  # plain `compressed` is JPEG, which spoils depth
_BEST_CLOUD = ("colo", "registered")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CameraTopics:
    """An empty name is to be found."""

    color_topic: str = ""
    depth_topic: str = ""
    camera_info_topic: str = ""
    points_topic: str = ""

    @property
    def leading_topic(self) -> str:
        """It has one message for each frame."""
        return self.points_topic or self.color_topic

    @property
    def depth_info_topic(self) -> str:
        return info_beside(self.depth_topic)


def named_topics(ask: Callable[[str, str], str], namespace: str) -> CameraTopics:
    """`ask` gives a setting's value from its name and description. A relative topic is under `namespace`."""

    def resolved(name: str) -> str:
        topics = ask(name, f"The {name.replace('_', ' ')}, or one for each camera between commas; empty to find it")
        return ",".join(
            topic if topic[0] == "/" else f"{namespace}/{topic}" for topic in topics.replace(",", " ").split()
        )

    return CameraTopics(*map(resolved, vars(CameraTopics())))


class SeveralChoices(InputError):
    def __init__(self, role: str, choices: list[str]) -> None:
        super().__init__(f"name the {role}: it could be {' or '.join(choices)}")
        self.role, self.choices = role, choices


def _best(choices: list[str], preferred: tuple[str, ...]) -> list[str]:
    for word in preferred:
        choices = [topic for topic in choices if word in topic.lower()] or choices
    raw = [topic for topic in choices if base_of(topic) == topic]
    packed = [topic for word in _BEST_TRANSPORT for topic in choices if topic.lower().endswith(word)]
    is_depth = TopicName(choices[0]).stream == "depth"
    return raw or (packed[:1] if is_depth else [topic for topic in choices if topic not in packed]) or choices


def _only(role: str, choices: list[str]) -> str:
    if len(choices) > 1:
        raise SeveralChoices(role, choices)
    return choices[0]


@lru_cache(maxsize=16)  # the search is repeated until frames flow
def _say_once(text: str) -> None:
    _log.warning("%s", text)


def _one_sensor(role: str, choices: list[str], preferred: tuple[str, ...]) -> str:
    """The best stream of the only sensor. One on an arm sees little of the room, and gives way to the others."""
    sensors = defaultdict(list)
    for topic in choices:
        sensors[TopicName(topic).camera].append(topic)
    best = [topic for streams in sensors.values() for topic in _best(streams, preferred)]
    of_room = [topic for topic in best if not TopicName(topic).on_arm]
    if len(of_room) == 1 < len(best):
        others = " or ".join(topic for topic in best if topic not in of_room)
        _say_once(f"Using {of_room[0]}, and not the arm's camera {others}. Name the {role} to choose another.")
        return of_room[0]
    return _only(role, best)


def _partners(colors: list[str], depths: list[str]) -> dict[str, list[str]]:
    """Each colour topic's depth topics. Names that match loosely count only where neither has a closer match."""
    partners: dict[str, list[str]] = {}
    for looseness in range(LOOSEST + 1):
        free = [depth for depth in depths if not any(depth in taken for taken in partners.values())]
        for color in (color for color in colors if color not in partners):
            if found := [depth for depth in free if TopicName(color).same_camera(TopicName(depth), looseness)]:
                partners[color] = found
    return partners


def _info_for(color: str, depth: str, infos: list[str]) -> str:
    name = TopicName(color)
    own = [info for info in infos if name.same_camera(TopicName(info), LOOSEST)]
    choices = (
        [info for info in (info_beside(color), f"{base_of(color)}/camera_info") if info in infos][:1]
        or [info for info in own if TopicName(info).stream == "color"]
        # Aligned depth has the colour camera's calibration.
        or [info for info in own if info == info_beside(depth) and TopicName(depth).aligned]
    )
    if not choices:
        raise InputError(f"there is no camera info for {color}: name the camera_info_topic")
    return _only("camera_info_topic", choices)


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
        return [topic for topic in topics if base_of(topic) == topic or base_of(topic) not in available]

    images = of_type(IMAGE, COMPRESSED_IMAGE)
    colors, depths = ([one for one in images if TopicName(one).stream == stream] for stream in ("color", "depth"))
    colors = [named.color_topic] if named.color_topic else colors
    depths = [named.depth_topic] if named.depth_topic else depths
    partners = {colors[0]: depths} if named.color_topic and named.depth_topic else _partners(colors, depths)
    if partners:
        color = _one_sensor("color_topic", list(partners), _BEST_COLOR)
        depth = _only("depth_topic", _best(partners[color], _BEST_DEPTH))
        info = named.camera_info_topic or _info_for(color, depth, of_type(CAMERA_INFO))
        return replace(named, color_topic=color, depth_topic=depth, camera_info_topic=info)
    if (clouds := of_type(POINT_CLOUD)) and not named.color_topic and not named.depth_topic:
        cloud = _one_sensor("points_topic", clouds, _BEST_CLOUD)
        if colors and depths:
            _say_once(f"Using {cloud}, as no colour and depth images are named as one camera's. To use two, name both.")
        return CameraTopics(points_topic=cloud)
    if colors and depths:
        raise InputError(
            f"by their names, {' and '.join(colors)} and the depth {' and '.join(depths)} are of different cameras:"
            " if two belong together, name both the color_topic and the depth_topic"
        )
    if colors:
        raise InputError(f"there is no depth image beside {' or '.join(colors)}: turn it on in the camera's driver")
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
