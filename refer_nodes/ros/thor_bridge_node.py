"""The `thor_bridge` node: AI2-THOR's agent as a robot."""

import math
import time
from typing import Any

from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from rclpy.time import Time
from std_msgs.msg import String

from refer_nodes import srv
from refer_nodes.geometry.boxes import yaw_rotation
from refer_nodes.ros import conversions
from refer_nodes.ros.base import ReferNode
from refer_nodes.ros.thor_output import ThorOutput
from refer_nodes.scene import Pose2D
from refer_nodes.thor.config import ThorConfig
from refer_nodes.thor.conventions import look, steps, teleport
from refer_nodes.thor.simulator import Refused, Simulator
from refer_nodes.thor.trip import Trip

_ACTION_TIME = 0.5  # simulated seconds
_COMMAND_LIFE = 0.5  # seconds after the last velocity, at which the agent stops
_FARTHEST = 1e4


class ThorBridgeNode(ReferNode):
    """Simulated time goes on by one period with each frame, however long the frame took."""

    def __init__(self) -> None:
        super().__init__("thor_bridge")

    def load(self) -> None:
        self._config = self.parameters_for(ThorConfig)
        self._period = 1 / self.parameter("rate", 5.0, "Frames in a second", (0.1, 100.0))
        self._follows = self.parameter("follow_answers", True, "Drive to each object that the grounder finds")
        self._stamped = self.parameter("stamped_cmd_vel", False, "cmd_vel is a TwistStamped, not a Twist")
        self._time = 1.0  # a stamp of zero means "latest" to TF

    def connect(self) -> None:
        self.get_logger().info(f"Starting AI2-THOR in {self._config.scene}. Its first start downloads the Unity build.")
        self._sim = Simulator(self._config)
        self.endings.callback(self._sim.close)
        self._output, robot = ThorOutput(self), self.robot
        self._command: tuple[float, Twist] = -math.inf, Twist()
        self._trip: Trip | None = None
        self._shown = self._sim.event.robot
        self._navigation = self.create_publisher(String, "thor/navigation", 10)
        self._reset = self.create_client(srv.Reset, "reset")
        self.create_subscription(TwistStamped if self._stamped else Twist, f"{robot}/cmd_vel", self._steer, 1)
        for topic in [f"{robot}/goal_pose", *["goal"] * self._follows]:
            self.create_subscription(PoseStamped, topic, self._set_goal, 1)
        self.create_service(srv.ThorAction, "thor/action", self._act)
        self.create_timer(self._period, self._tick, clock=self.steady_clock)
        self._output.scene(self._sim.event, self._sim.reachable, self._show(0.0))

    def _show(self, elapsed: float) -> Any:
        self._time += elapsed
        before, now = self._shown, self._sim.event.robot
        ahead, left, _ = (now.x - before.x, now.y - before.y, 0) @ yaw_rotation(before.yaw)
        moved = ahead, left, math.remainder(now.yaw - before.yaw, math.tau)
        stamp, self._shown = Time(nanoseconds=round(self._time * 1e9)).to_msg(), now
        self._output.frame(self._sim.event, stamp, tuple(part / (elapsed or math.inf) for part in moved))
        self.diagnostics.counts["frames"] += 1
        return stamp

    def _stop(self, outcome: str) -> None:
        self._trip = None
        self._navigation.publish(String(data=outcome))

    def _steer(self, message: Any) -> None:
        twist = message.twist if self._stamped else message
        if not all(abs(part) < _FARTHEST for part in (twist.linear.x, twist.linear.y, twist.angular.z)):
            self.diagnostics.dropped("a velocity", "it is not a number, or far too large")
            return
        self._command = time.monotonic(), twist
        if self._trip and (twist.linear.x or twist.linear.y or twist.angular.z):
            self._stop("failed: cmd_vel took over")

    def _set_goal(self, message: PoseStamped) -> None:
        goal = conversions.planar_pose(message.pose)
        if message.header.frame_id not in ("map", "odom", "") or not math.isfinite(goal.x + goal.y + goal.yaw):
            self._stop("failed: a goal must be a pose in the map frame")
        elif not len(self._sim.reachable):
            self._stop("failed: the simulator knows no reachable positions")
        else:
            self._trip = Trip(self._sim, goal)
            self._navigation.publish(String(data="moving"))

    def _tick(self) -> None:
        self._sim.check()
        if self._trip:
            outcome = self._trip.step()
            self._show(self._period)
            if outcome:
                self._stop(outcome)
            return
        commanded, twist = self._command
        try:
            if time.monotonic() - commanded < max(_COMMAND_LIFE, 1.5 * self._period):
                self._sim.act(
                    steps(*(self._period * part for part in (twist.linear.x, twist.linear.y, twist.angular.z)))
                )
        except Refused as refusal:
            self._stop(f"failed: {refusal}")
        self._show(self._period)

    def _act(self, request: srv.ThorAction.Request, response: srv.ThorAction.Response) -> srv.ThorAction.Response:
        try:
            self._carry_out(request)
            response.success = True
        except Refused as refusal:
            response.message = str(refusal)
        response.stamp = self._show(_ACTION_TIME)
        return response

    def _carry_out(self, request: srv.ThorAction.Request) -> None:
        x, y, angle = request.x, request.y, request.angle
        if not all(abs(part) < _FARTHEST for part in (x, y, angle)):
            raise Refused("x, y or angle is not a number, or far too large")
        actions = {
            request.MOVE: steps(x, y),
            request.ROTATE: steps(turn=angle),
            request.LOOK: [look(angle, self._sim.event.metadata)],
            request.TELEPORT: [teleport(Pose2D(x, y, angle), self._sim.event.metadata)],
            request.SCENE: [],
        }
        if request.action not in actions:
            raise Refused(f"the action is one of {', '.join(actions)}, not {request.action[:50]!r}")
        if self._trip:
            self._stop("failed: an action took over")
        self._sim.act(actions[request.action])
        if request.action == request.SCENE:
            self._change_scene(request.scene)

    def _change_scene(self, name: str) -> None:
        before = self._sim.event
        try:
            self._sim.load(name)
        finally:
            if self._sim.event is not before:  # even if the agent could not be placed, the old room is gone
                self._shown = self._sim.event.robot
                if self._reset.service_is_ready():
                    self._reset.call_async(srv.Reset.Request())
                self._output.scene(self._sim.event, self._sim.reachable, self._show(self._period))
