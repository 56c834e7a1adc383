"""Stand-ins for what talks to the nodes: Nav2's lifecycle manager, and RViz."""

import contextlib
import time

from bond.msg import Status
from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState, GetState
from visualization_msgs.msg import Marker, MarkerArray

from refer_nodes.errors import InputError

_REACHED = {
    Transition.TRANSITION_CONFIGURE: State.PRIMARY_STATE_INACTIVE,
    Transition.TRANSITION_ACTIVATE: State.PRIMARY_STATE_ACTIVE,
    Transition.TRANSITION_DEACTIVATE: State.PRIMARY_STATE_INACTIVE,
    Transition.TRANSITION_CLEANUP: State.PRIMARY_STATE_UNCONFIGURED,
}


class Bond:
    """The manager's end. As in bondcpp, it has topics of its own, and any other instance with its id is its sister."""

    def __init__(self, client, topic, name):
        self.beats, self.sisters, self.broken, self._name = [], set(), False, name
        self._node, output = client.node, client.node.create_publisher(Status, topic, 5)
        self._subscription = client.node.create_subscription(Status, topic, self._hear, 100)
        output.publish(Status(id=name, instance_id="manager", active=True))

    def _hear(self, status):
        if status.id == self._name and status.instance_id != "manager":
            self.sisters.add(status.instance_id)
            self.broken |= not status.active
            self.beats.append(time.monotonic())

    def close(self):
        self._node.destroy_subscription(self._subscription)


class Manager:
    """In `namespace`, with `names` as its node_names, and the default bond_timeout of 4 s."""

    def __init__(self, client, namespace, names, patience=10):
        self._patience = patience
        self._client, self._namespace, self._names, self.bonds = client, namespace, names, {}

    def change(self, name, transition):
        node, call = name if name.startswith("/") else f"{self._namespace}/{name}", self._client.call
        if not call(ChangeState, f"{node}/change_state", self._patience, transition=Transition(id=transition)).success:
            return False
        assert call(GetState, f"{node}/get_state", 2).current_state.id == _REACHED[transition]
        if transition == Transition.TRANSITION_ACTIVATE:
            bond = self.bonds[name] = Bond(self._client, f"{self._namespace}/bond", name)
            assert self._client.wait(lambda: bond.beats, 2), f"{name} was not reached by bond"
        elif transition == Transition.TRANSITION_DEACTIVATE:
            bond = self.bonds.pop(name)
            assert self._client.wait(lambda: bond.broken, 2)
            assert len(bond.sisters) == 1
            bond.close()
        return True

    def wait_for(self, name):
        """After a crash. A call that reaches only the dead node is never answered."""
        for _ in range(self._patience):
            with contextlib.suppress(InputError):
                return self._client.call(GetState, f"{self._namespace}/{name}/get_state", 1).current_state.label
        return None

    def startup(self):
        transitions = (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE)
        return all(self.change(name, transition) for transition in transitions for name in self._names)

    def reset(self):
        transitions = (Transition.TRANSITION_DEACTIVATE, Transition.TRANSITION_CLEANUP)
        return all(self.change(name, transition) for transition in transitions for name in reversed(self._names))


class Screen:
    """The markers that an RViz would show by now."""

    def __init__(self, client, topic="markers"):
        self._arrays = client.collect(MarkerArray, topic)

    def shown(self, namespace):
        markers = {}
        for array in self._arrays:
            assert len({(one.ns, one.id) for one in array.markers}) == len(array.markers), "rviz2 calls that an error"
            for marker in array.markers:
                if marker.action == Marker.DELETEALL:  # as ROS 1's RViz takes it
                    markers.clear()
                markers[marker.ns, marker.id] = marker
        return [one for one in markers.values() if one.ns == namespace and one.action == Marker.ADD]

    def texts(self, namespace):
        return [" ".join(one.text.split()) for one in self.shown(namespace) if one.text]
