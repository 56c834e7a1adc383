"""Goals from what the mapper and the navigator have seen, and sending the robot to one."""

from dataclasses import replace
from functools import partial

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import PointCloud2

from refer_nodes.dialogue.goals import Goals
from refer_nodes.dialogue.occupancy import Occupancy
from refer_nodes.errors import InputError
from refer_nodes.ros import conversions
from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.ros.names import robot_topic
from refer_nodes.scene import Scene

# Our mapper's `cloud` lacks sparse points, which may be a chair's legs. Another's may be all that there is.
_CLOUDS = ("surfaces", "cloud")
_GRIDS = ("global_costmap/costmap", "map")


def grid_topics(named: str, robot: str) -> tuple[str, ...]:
    """For the parameter `occupancy_topic`; the preferred one first."""
    return tuple(robot_topic(name, robot) for name in {"": _GRIDS, "none": ()}.get(named, (named,)))


def _occupancy_from(message: OccupancyGrid, topic: str) -> Occupancy:
    info, values = message.info, np.asarray(message.data, np.int8)
    if len(values) != info.width * info.height:
        raise InputError(f"it has {len(values)} values for {info.width} × {info.height} cells")
    # The message does not say what its values mean, but Nav2 gives every costmap's topic this name.
    is_costmap = topic.endswith("costmap")
    return Occupancy(
        values.reshape(info.height, info.width), info.resolution, conversions.planar_pose(info.origin), is_costmap
    )


def _is_same(one: Occupancy, other: Occupancy) -> bool:
    return (one.resolution, one.origin) == (other.resolution, other.origin) and np.array_equal(one.values, other.values)


class GoalOutput:
    def __init__(self, node: ReferNode, topic: str, clearance: float, grids: tuple[str, ...]) -> None:
        """`grids` are what `grid_topics` gives."""
        self._node, self._clearance = node, clearance
        # Not latched: a navigator that starts later must not act on an old request.
        self._publisher = node.create_publisher(PoseStamped, topic, 1)
        self._clouds = dict.fromkeys(_CLOUDS, PointCloud2())
        self._grids: dict[str, tuple[str, Occupancy] | None] = dict.fromkeys(grids)  # each with its frame
        self._kept: tuple[tuple[object, ...], Goals] | None = None  # with what it was made from
        for name in _CLOUDS:
            node.create_subscription(PointCloud2, name, partial(self._keep_cloud, name), latched())
        for name in grids:
            node.create_subscription(OccupancyGrid, name, partial(self._keep_grid, name), latched())

    def _keep_cloud(self, name: str, cloud: PointCloud2) -> None:
        self._clouds[name] = cloud

    def _keep_grid(self, name: str, message: OccupancyGrid) -> None:
        with self._node.dropping_bad(f"a grid on {name}"):
            frame_id, old = message.header.frame_id, self._grids[name]
            # SLAM publishes an empty grid before its first scan.
            new = _occupancy_from(message, name) if message.data or message.info.width else None
            # Nav2 repeats its costmap every second, changed or not.
            if not (old and new and old[0] == frame_id and _is_same(old[1], new)):
                self._grids[name] = (frame_id, new) if new else None

    def goals(self, scene: Scene) -> Goals:
        """The same object until the scene, the cloud or the grid changes. Those in other frames are ignored."""
        cloud = next(
            (one for one in self._clouds.values() if one.width and one.header.frame_id == scene.frame_id), None
        )
        grid = next((one[1] for one in self._grids.values() if one and one[0] == scene.frame_id), None)
        sources, kept = (scene, cloud, grid), self._kept
        if not kept or any(new is not old for new, old in zip(sources, kept[0], strict=True)):
            seen = replace(scene, cloud=conversions.cloud_from(cloud)) if cloud else scene
            kept = self._kept = sources, Goals(seen, self._clearance, grid)
        return kept[1]

    def publish(self, goal: PoseStamped) -> None:
        self._publisher.publish(goal)
