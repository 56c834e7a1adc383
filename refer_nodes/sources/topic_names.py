"""What a topic's name says: which camera it comes from, and which of that camera's streams it is."""

import re

LOOSEST = 2
_TRANSPORT = re.compile(r"/(compressed|compresseddepth|zstd)$", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_COLOR = {"color", "colour", "rgb", "bgr"}
_OTHER_STREAMS = {
    "infra", "infrared", "ir", "confidence", "disparity", "label", "labels", "mask", "segmentation", "semantic", "gray",
    "grey", "fisheye", "thermal",
}  # fmt: skip
_ALIGNED = {"aligned", "registered", "to"}
# These tell a camera's streams apart. Any other word tells cameras apart.
_STREAM_WORDS = _COLOR | _ALIGNED | {
    "depth", "depthimage", "stereo", "image", "raw", "rect", "rectified", "preview", "video", "info", "points",
    "point", "cloud", "pointcloud",
}  # fmt: skip
_ARM = {"gripper", "wrist", "hand"}


def base_of(topic: str) -> str:
    """Without image_transport's ending."""
    return _TRANSPORT.sub("", topic)


def info_beside(topic: str) -> str:
    if base_of(topic) != topic and base_of(topic).endswith("/depth"):  # as in `depth/compressedDepth`, with no `image`
        return base_of(topic) + "/camera_info"
    return base_of(topic).rsplit("/", 1)[0] + "/camera_info"


def is_rectified(topic: str) -> bool:
    return any("rect" in word for part in TopicName(topic).parts[-2:] for word in part if word in _STREAM_WORDS)


class TopicName:
    def __init__(self, topic: str) -> None:
        self._topic = topic
        name = base_of(topic).replace("camera_info", "info").strip("/")
        self.parts = [tuple(word.lower() for word in _WORD.findall(part)) for part in name.split("/")]
        self._words = {word for part in self.parts for word in part}
        self.aligned, self.on_arm = bool(self._words & _ALIGNED), bool(self._words & _ARM)

    @property
    def stream(self) -> str:
        """ "color", "depth" or "other", by the last part of the name that tells."""
        last_two = {word for part in self.parts[-2:] for word in part}
        if last_two & _OTHER_STREAMS or ("rect" in last_two and self._words & {"gray", "grey"}):
            return "other"
        if ("stereo",) in self.parts and not self._words & {"left", "right", "depth"}:
            # OAK's stereo image is depth; ZED's is its two pictures side by side. A robot's `stereo` may hold others.
            if self._words & _COLOR:
                return "other"
            if self.parts[-2:-1] == [("stereo",)]:
                return "depth"
        for place, part in enumerate(reversed(self.parts)):
            told = [word for word in part if word in _COLOR or word in ("depth", "depthimage")]
            if told and not (place and {"camera", "cam"} & set(part)):  # a namespace may be called `depth_camera`
                if told[0] not in _COLOR:
                    return "depth"
                if "to" in part:  # colour drawn into the depth camera, with a hole wherever that has one
                    return "other"
                break
        return "other" if self._topic.lower().endswith("/compresseddepth") else "color"

    @property
    def camera(self) -> tuple[str, ...]:
        return tuple(word for part in self.parts for word in part if word not in _STREAM_WORDS)

    def same_camera(self, other: "TopicName", looseness: int) -> bool:
        """At 1, "camera" may be left out, as on Spot. At 2, one name may also add a lens or a stream of its own."""
        if not looseness:
            return self.camera == other.camera
        shorter, longer = sorted((self, other), key=lambda name: len(name._plain))
        if looseness == 1:
            return shorter._plain == longer._plain
        added = longer._plain[len(shorter._plain) :]
        return longer._plain[: len(shorter._plain)] == shorter._plain and set(added) <= {"left", *longer.parts[-1]}

    @property
    def _plain(self) -> tuple[str, ...]:
        return tuple(word for word in self.camera if word != "camera")
