"""Sending the robot to what was found."""

from dataclasses import replace
from functools import partial

from geometry_msgs.msg import PoseStamped
from sensor_msgs.msg import PointCloud2

from refer_nodes.errors import InputError
from refer_nodes.geometry.storeys import floor_at
from refer_nodes.mapping.goal import approach_pose
from refer_nodes.ros import conversions
from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.scene import Pose2D, Scene, SceneObject

# Our mapper's `cloud` lacks sparse points, which may be a chair's legs. Another's may be all that there is.
_CLOUDS = ("surfaces", "cloud")


class GoalOutput:
    def __init__(self, node: ReferNode, topic: str, clearance: float) -> None:
        self._node, self._clearance = node, clearance
        # Not latched: a navigator that starts later must not act on an old request.
        self._publisher = node.create_publisher(PoseStamped, topic, 1)
        self._clouds = dict.fromkeys(_CLOUDS, PointCloud2())
        for name in _CLOUDS:
            node.create_subscription(PointCloud2, name, partial(self._keep, name), latched())

    def _keep(self, name: str, cloud: PointCloud2) -> None:
        self._clouds[name] = cloud

    def send(self, target: SceneObject, scene: Scene) -> Pose2D:
        clouds = (one for one in self._clouds.values() if one.width and one.header.frame_id == scene.frame_id)
        scene = replace(scene, cloud=next(map(conversions.cloud_from, clouds), None))
        stand = approach_pose(scene, target.box, self._clearance)
        if stand is None:
            raise InputError(f"no free floor has been seen near the {target.label}")
        pose = conversions.pose((stand.x, stand.y, floor_at(scene, target.box.center[2])), stand.yaw)
        self._publisher.publish(PoseStamped(header=self._node.header(scene.frame_id), pose=pose))
        return stand
