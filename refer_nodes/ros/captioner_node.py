"""The `captioner` node: the map and its keyframes in; captions and a captioned image out."""

from collections import deque

import torch
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from refer_nodes import msg, srv
from refer_nodes.captioning.account import account_of_room
from refer_nodes.captioning.caption import Caption
from refer_nodes.captioning.captioner import Captioner
from refer_nodes.captioning.loading import load_captioner
from refer_nodes.captioning.steady import SteadyCaptions
from refer_nodes.frame import Keyframe
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.ros import conversions
from refer_nodes.ros.base import ReferNode, latched
from refer_nodes.ros.markers import MarkerPublisher, text_marker
from refer_nodes.ros.requests import serve
from refer_nodes.scene import Scene
from refer_nodes.viz.frame_picture import draw_frame
from refer_nodes.viz.style import WHITE

_PERIOD = 2.0  # seconds; a map and its keyframe arrive apart, and are captioned together


class CaptionerNode(ReferNode):
    def __init__(self) -> None:
        super().__init__("captioner")

    def load(self) -> None:
        torch.set_num_threads(1)  # the mapper needs the cores
        weights = self.parameter("weights", "", "RGBD2Cap weights; empty for the shipped ones")
        listener = self.parameter("grounder_weights", "", "The grounder's `weights`; launching passes them on")
        glove = self.parameter("grounder_glove", "", "The grounder's `glove`, likewise")
        self._captioner = load_captioner(lambda: Grounder(listener, self.device(), glove), weights, self.device())
        self._steady = SteadyCaptions(self._captioner.caption)
        if isinstance(self._captioner, Captioner):
            self._captioner.backbone  # noqa: B018 (loaded now, not at the first frame)
        self._scene, self._captions = Scene(), list[Caption]()
        self._maps: deque[msg.ObjectArray] = deque(maxlen=1)
        self._keyframes: deque[msg.Keyframe] = deque(maxlen=5)
        self._header = Header()
        self._keyframe: tuple[Keyframe, Header] | None = None
        self._stale = False

    def connect(self) -> None:
        self._publisher = self.create_publisher(msg.CaptionArray, "captions", latched())
        self._image = self.create_publisher(Image, "image", latched())
        # Apart from `markers`: a room's captions all at once cover each other.
        self._markers = MarkerPublisher(self, "caption_markers", ("captions",), inherited=300)
        self.create_subscription(msg.ObjectArray, "objects", lambda message: self._maps.append(message), latched())
        self.create_subscription(msg.Keyframe, "keyframe", self._queue, latched(5))
        self.create_timer(_PERIOD, lambda: self.worker.soon(self._update), clock=self.steady_clock)
        serve(self, srv.Describe, "describe", self._describe, lambda _, reason: srv.Describe.Response(text=reason))

    def _queue(self, message: msg.Keyframe) -> None:
        self._keyframes.append(message)
        self.worker.soon(self._observe)

    def _observe(self) -> None:
        for _ in range(len(self._keyframes)):
            message = self._keyframes.popleft()
            with self.dropping_bad("a keyframe"):
                keyframe = conversions.keyframe_from(message)
                self._captioner.observe(keyframe)
                self._keyframe, self._stale = (keyframe, message.header), True

    def _update(self) -> None:
        if self._maps:
            objects = self._maps.pop()
            with self.dropping_bad("a map"):
                self._scene, self._header, self._stale = conversions.scene_from(objects), objects.header, True
                self._captioner.retain(self._scene)
        if not self._stale or not self._header.frame_id:
            return
        self._stale = False
        with self.dropping_bad("a map"):
            self._captions = self._steady(self._scene)
            self._publish()

    def _publish(self) -> None:
        self._publisher.publish(
            msg.CaptionArray(header=self._header, captions=[self._message(caption) for caption in self._captions])
        )
        markers = [
            text_marker(
                (*one.object.box.center[:2], one.object.box.top + 0.1), f"{one.object.id}: {one.text}", WHITE, 0.05
            )
            for one in self._captions
        ]
        self._markers.show({"captions": markers}, self._scene.frame_id)
        if self._keyframe:
            picture = draw_frame(
                self._keyframe[0], self._scene, {caption.object.id: caption.text for caption in self._captions}
            )
            self._image.publish(conversions.image_message(picture, self._keyframe[1]))

    def _message(self, caption: Caption) -> msg.Caption:
        message = msg.Caption(
            text=caption.text,
            phrase=caption.phrase,
            confidence=float(caption.confidence),
            unique=bool(caption.unique),
            object=conversions.object_message(caption.object),
        )
        if self._keyframe and (box := self._keyframe[0].regions.get(caption.object.id)):
            message.in_view, message.region = True, conversions.region_message(caption.object.id, box)
        return message

    def _describe(self, request: srv.Describe.Request) -> srv.Describe.Response:
        self._update()
        captions = [caption for caption in self._captions if request.id in ("", str(caption.object.id))]
        response = srv.Describe.Response(captions=[self._message(caption) for caption in captions])
        response.success = bool(captions) or not request.id
        if not request.id:
            response.text = account_of_room(self._scene)
        else:
            response.text = captions[0].text if captions else f"there is no object {request.id[:100]!r}"
        return response
