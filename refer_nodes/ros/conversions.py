"""The core's types as our messages, and back.

Every number is cast: rclpy silently corrupts ints and NumPy scalars in float fields.
"""

import array
import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion, Transform, TransformStamped, Vector3
from pydantic import ValidationError
from rclpy.time import Time
from sensor_msgs.msg import CompressedImage, Image, PointCloud2, PointField
from std_msgs.msg import ColorRGBA, Header

from refer_nodes import msg
from refer_nodes.errors import InputError
from refer_nodes.frame import Box2D, Frame, Keyframe
from refer_nodes.geometry.boxes import Box
from refer_nodes.geometry.camera import Camera
from refer_nodes.geometry.cloud import Cloud, compact
from refer_nodes.geometry.storeys import floor_at
from refer_nodes.geometry.transforms import quaternion_of
from refer_nodes.grounding.answer import Answer
from refer_nodes.scene import ObjectId, Pose2D, Scene, SceneObject, Support
from refer_nodes.sources.assembly import seconds
from refer_nodes.sources.decoding import Decoder
from refer_nodes.sources.object_list import ListedObject, check_ids, first_problem

_DECODER = Decoder()
_LONGEST_EMBEDDING = 1e30  # within 32 bits


def _bytes(values: np.ndarray) -> "array.array[int]":
    """rclpy takes this whole; any other sequence it checks byte by byte."""
    return array.array("B", values.tobytes())


def stamp_message(stamp: float) -> Any:
    return Time(nanoseconds=round(min(max(stamp, 0), 2**31 - 1) * 1e9)).to_msg()


def point(position: Iterable[float]) -> Point:
    x, y, z = map(float, position)
    return Point(x=x, y=y, z=z)


def pose(position: Iterable[float], yaw: float) -> Pose:
    return Pose(position=point(position), orientation=Quaternion(z=math.sin(yaw / 2), w=math.cos(yaw / 2)))


def _yaw(turn: Quaternion) -> float:
    return math.atan2(2 * (turn.w * turn.z + turn.x * turn.y), turn.w**2 + turn.x**2 - turn.y**2 - turn.z**2)


def planar_pose(message: Pose) -> Pose2D:
    return Pose2D(message.position.x, message.position.y, _yaw(message.orientation))


def rgba(color: Iterable[float], alpha: float = 1.0) -> ColorRGBA:
    red, green, blue = (float(channel) / 255 for channel in color)
    return ColorRGBA(r=red, g=green, b=blue, a=alpha)


def object_id(text: str) -> ObjectId:
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 19 and str(int(text)) == text else text


def cloud_message(cloud: Cloud, header: Header) -> PointCloud2:
    """In 64 bits if it lies too far out for 32."""
    points = compact(cloud.points)
    size = points.itemsize
    rows = np.zeros((len(cloud), 4), f"<f{size}")
    rows[:, :3] = points
    rows.view(np.uint8)[:, 3 * size : 3 * size + 3] = cloud.colors_or_gray[:, ::-1]
    coordinate = PointField.FLOAT32 if size == 4 else PointField.FLOAT64
    kinds = {"x": coordinate, "y": coordinate, "z": coordinate, "rgb": PointField.FLOAT32}
    fields = [
        PointField(name=name, offset=size * place, datatype=kind, count=1)
        for place, (name, kind) in enumerate(kinds.items())
    ]
    return PointCloud2(
        header=header,
        height=1,
        width=len(rows),
        fields=fields,
        point_step=4 * size,
        row_step=rows.nbytes,
        data=_bytes(rows),
        is_dense=True,
    )


def cloud_from(message: PointCloud2) -> Cloud | None:
    if not message.width * message.height:
        return None
    cloud = _DECODER.cloud(message)
    return cloud[np.isfinite(cloud.points).all(axis=1)]


def image_message(image: np.ndarray, header: Header) -> Image:
    """Of RGB, of depth in metres, or of 16-bit labels."""
    (height, width), encoding = (
        image.shape[:2],
        {"uint8": "rgb8", "float32": "32FC1", "uint16": "16UC1"}[image.dtype.name],
    )
    return Image(header=header, height=height, width=width, encoding=encoding, step=image[0].nbytes, data=_bytes(image))


def transform_message(header: Header, child: str, parent_from_child: np.ndarray) -> TransformStamped:
    shift = dict(zip("xyz", parent_from_child[:3, 3].tolist(), strict=True))
    turn = dict(zip("xyzw", quaternion_of(parent_from_child).tolist(), strict=True))
    transform = Transform(translation=Vector3(**shift), rotation=Quaternion(**turn))
    return TransformStamped(header=header, child_frame_id=child, transform=transform)


def _box_message(box: Box) -> msg.Box3D:
    x, y, z = map(float, box.size)
    return msg.Box3D(center=pose(box.center, box.yaw), size=Vector3(x=x, y=y, z=z))


def _box_fields(box: msg.Box3D) -> dict[str, Any]:
    at, size = box.center.position, box.size
    return {"center": (at.x, at.y, at.z), "size": (size.x, size.y, size.z), "yaw": _yaw(box.center.orientation)}


def object_message(item: SceneObject, cloud_header: Header | None = None) -> msg.Object:
    """With its points, its embedding and its thumbnail, if `cloud_header` is given."""
    # The message cannot say that an embedding is blurred, and a grounder would trust it as a camera's.
    embedding = () if item.embedding is None or item.is_blurred or cloud_header is None else item.embedding
    return msg.Object(
        id=str(item.id),
        label=item.label,
        score=float(item.score),
        belief=float(item.belief or 0.0),
        box=_box_message(item.box),
        color=ColorRGBA() if item.color is None else rgba(item.color),
        labels=list(item.label_evidence),
        label_shares=[float(share) for share in item.label_evidence.values()],
        place=item.place,
        support_relation=item.support.relation if item.support else "",
        support_id=str(item.support.id) if item.support else "",
        arms=list(map(_box_message, item.arms)),
        last_seen=stamp_message(item.last_seen or 0.0),
        embedding=array.array("f", np.asarray(embedding, np.float32).tobytes()),
        thumbnail=array.array("B", b"" if cloud_header is None else item.thumbnail),
        cloud=PointCloud2() if item.cloud is None or cloud_header is None else cloud_message(item.cloud, cloud_header),
    )


def object_from(message: msg.Object) -> SceneObject:
    color, relation = message.color, message.support_relation
    try:
        listed = ListedObject(
            id=object_id(message.id),
            label=message.label,
            **_box_fields(message.box),
            color=(255 * color.r, 255 * color.g, 255 * color.b) if color.a > 0 else None,
            score=message.score or None,  # another detector may leave it unset
        )
        arms = [ListedObject(id=listed.id, label=listed.label, **_box_fields(arm)) for arm in message.arms]
    except ValidationError as error:
        raise InputError(f"object {message.id!r}: {first_problem(error)}") from error
    evidence = {
        label: share for label, share in zip(message.labels, message.label_shares, strict=False) if 0 < share <= 1
    }
    embedding = np.array(message.embedding, np.float32)
    length = float(np.linalg.norm(embedding.astype(float)))
    return replace(
        listed.to_object(),
        cloud=cloud_from(message.cloud),
        thumbnail=bytes(message.thumbnail),
        belief=message.belief if 0 < message.belief <= 1 else None,
        label_evidence=evidence,
        place=message.place,
        support=Support(relation, object_id(message.support_id)) if relation in ("on", "in") else None,
        arms=tuple(arm.to_object().box for arm in arms),
        last_seen=seconds(message.last_seen) or None,
        embedding=embedding / length if 0 < length < _LONGEST_EMBEDDING else None,
    )


def scene_message(scene: Scene, header: Header) -> msg.ObjectArray:
    robot = scene.robot
    viewpoint = pose((robot.x, robot.y, 0.0), robot.yaw) if robot else Pose()
    objects = [object_message(item, header) for item in scene.objects]
    doubtful = [object_message(replace(item, cloud=None, thumbnail=b""), header) for item in scene.doubtful]
    return msg.ObjectArray(
        header=header, objects=objects, doubtful=doubtful, has_viewpoint=robot is not None, viewpoint=viewpoint
    )


def scene_from(message: msg.ObjectArray) -> Scene:
    if not message.objects and not message.header.frame_id:  # a reset's has a frame
        raise InputError("it has no objects and no frame")
    check_ids(one.id for one in (*message.objects, *message.doubtful))
    robot = planar_pose(message.viewpoint)
    placed = message.has_viewpoint and math.isfinite(robot.x + robot.y + robot.yaw)
    objects, doubtful = (tuple(map(object_from, one)) for one in (message.objects, message.doubtful))
    return Scene(objects, frame_id=message.header.frame_id, robot=robot if placed else None, doubtful=doubtful)


def region_message(identity: ObjectId, box: Box2D) -> msg.Region:
    left, top, right, bottom = map(float, box)
    return msg.Region(id=str(identity), left=left, top=top, right=right, bottom=bottom)


def keyframe_message(keyframe: Keyframe, header: Header) -> msg.Keyframe:
    frame, camera = keyframe.frame, keyframe.frame.camera
    color = cv2.imencode(".jpg", cv2.cvtColor(frame.color, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 92])[1]
    depth = cv2.imencode(".png", (frame.depth * 1000).round().clip(0, 65535).astype(np.uint16))[1]
    return msg.Keyframe(
        header=header,
        color=CompressedImage(header=header, format="jpeg", data=_bytes(color)),
        depth=CompressedImage(header=header, format="png", data=_bytes(depth)),
        intrinsics=[float(value) for value in (camera.fx, camera.fy, camera.cx, camera.cy)],
        regions=[region_message(identity, box) for identity, box in keyframe.regions.items()],
    )


def keyframe_from(message: msg.Keyframe) -> Keyframe:
    color = _DECODER.color(message.color)
    frame = Frame(
        color, _DECODER.depth(message.depth), Camera(color.shape[1], color.shape[0], *map(float, message.intrinsics))
    )
    boxes = {object_id(region.id): (region.left, region.top, region.right, region.bottom) for region in message.regions}
    return Keyframe(frame, {identity: box for identity, box in boxes.items() if box[0] < box[2] and box[1] < box[3]})


def _outcome_fields(answer: Answer) -> dict[str, Any]:
    matches = [object_message(match) for match in answer.matches]
    return {"status": answer.status, "reason": answer.reason, "unchecked": list(answer.unchecked), "matches": matches}


def _outcome_from(message: msg.Grounding | msg.Destination) -> Answer:
    matches = tuple(map(object_from, message.matches))
    return Answer("", message.status, matches, unchecked=tuple(message.unchecked), reason=message.reason)


def answer_message(answer: Answer, scene: Scene, header: Header) -> msg.Grounding:
    """The goal is on the floor of its object's storey."""
    goal = PoseStamped()
    if answer.goal and answer.best:
        stand = answer.goal.x, answer.goal.y, floor_at(scene, answer.best.box.center[2])
        goal = PoseStamped(header=header, pose=pose(stand, answer.goal.yaw))
    return msg.Grounding(
        header=header,
        text=answer.text,
        question=answer.question,
        plural=answer.plural,
        destination=msg.Destination(**_outcome_fields(answer.destination) if answer.destination else {}),
        goal=goal,
        no_goal=answer.no_goal,
        **_outcome_fields(answer),
    )


def answer_from(message: msg.Grounding) -> Answer:
    if message.status == msg.Grounding.INVALID:
        raise InputError(message.error)
    return replace(
        _outcome_from(message),
        text=message.text,
        question=message.question,
        plural=message.plural,
        destination=_outcome_from(message.destination) if message.destination.status else None,
        goal=planar_pose(message.goal.pose) if message.goal.header.frame_id else None,
        no_goal=message.no_goal,
    )
