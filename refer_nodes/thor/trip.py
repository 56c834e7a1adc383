"""Going to a goal, a position at a time."""

import math
from collections import deque

import numpy as np

from refer_nodes.scene import Pose2D
from refer_nodes.thor.conventions import teleport
from refer_nodes.thor.routes import Routes
from refer_nodes.thor.simulator import Refused, Simulator

_NEAR_ENOUGH = 1.0  # metres from a goal
_MOST_REFUSALS = 30


class Trip:
    """Unity may refuse a position that it calls reachable. The way is then planned again without it."""

    def __init__(self, simulator: Simulator, goal: Pose2D) -> None:
        self._simulator, self._goal, self._positions = simulator, goal, simulator.reachable
        self._refusals = 0
        self._plan()

    def _plan(self) -> None:
        self._way = deque(Routes(self._positions, self._simulator.event.robot).to(self._goal))

    def step(self) -> str | None:
        """At the end, "arrived", or "failed: " and why."""
        there = self._way.popleft()
        try:
            self._simulator.act([teleport(there, self._simulator.event.metadata)])
        except Refused as refusal:
            self._refusals += 1
            self._positions = self._positions[np.any(self._positions != (there.x, there.y), axis=1)]
            if self._refusals == _MOST_REFUSALS or not len(self._positions):
                return f"failed: {refusal}"
            self._plan()
        if self._way:
            return None
        miss = math.dist((there.x, there.y), (self._goal.x, self._goal.y))
        return "arrived" if miss < _NEAR_ENOUGH else f"failed: stopped {miss:.1f} m from the goal"
