"""The running nodes' map, as a client sees it."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from sensor_msgs.msg import PointCloud2

from refer_nodes import msg, srv
from refer_nodes.errors import InputError
from refer_nodes.grounding.answer import Answer
from refer_nodes.ros.base import latched
from refer_nodes.ros.conversions import cloud_from, object_id, scene_from
from refer_nodes.scene import ObjectId, Scene

if TYPE_CHECKING:
    from refer_nodes.ros.client import Client

_TOPICS = {"objects": msg.ObjectArray, "surfaces": PointCloud2, "captions": msg.CaptionArray}
_TIMEOUT = 15.0  # seconds
_POLL = 0.02


class LiveMap:
    def __init__(self, client: "Client") -> None:
        self._client, self._latest = client, dict[str, Any]()
        self._scene, self._is_stale = Scene(), False
        self.name = f"the nodes in {client.node.get_namespace()}"
        for topic, kind in _TOPICS.items():
            client.node.create_subscription(kind, topic, partial(self._receive, topic), latched())

    def _receive(self, topic: str, message: Any) -> None:
        self._latest[topic] = message
        self._is_stale |= topic != "captions"

    @property
    def is_complete(self) -> bool:
        return len(self._latest) == len(_TOPICS)

    def scene(self) -> Scene:
        """The same object, until the map changes."""
        self._client.spin(_POLL)
        if self._is_stale and (objects := self._latest.get("objects")):
            self._is_stale, surfaces = False, self._latest.get("surfaces")
            fits = surfaces and surfaces.header.frame_id == objects.header.frame_id
            self._scene = replace(scene_from(objects), cloud=cloud_from(surfaces) if fits else None)
        return self._scene

    def captions(self) -> dict[ObjectId, str]:
        message = self._latest.get("captions") or msg.CaptionArray()
        return {object_id(caption.object.id): caption.text for caption in message.captions}

    def caption(self, identity: ObjectId) -> str:
        return self.captions().get(identity, "")

    def conversation(self) -> Callable[[str], Answer]:
        return partial(self._client.ask, timeout=_TIMEOUT, conversation=f"view-{uuid.uuid4()}")

    def edit(self, action: str, ids: Sequence[str], name: str) -> str:
        response = self._client.call(srv.EditMap, "edit_map", _TIMEOUT, action=action, ids=list(ids), name=name)
        if not response.success:
            raise InputError(response.message)
        return response.message
