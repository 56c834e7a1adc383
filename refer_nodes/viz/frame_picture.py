"""A camera frame with its objects and captions."""

from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw

from refer_nodes.frame import Keyframe
from refer_nodes.scene import ObjectId, Scene
from refer_nodes.viz.labels import Labeller
from refer_nodes.viz.style import FOUND, label_color

_LEAST_WIDTH = 800  # smaller frames are enlarged, to keep the text legible


def draw_frame(
    keyframe: Keyframe, scene: Scene, captions: Mapping[ObjectId, str], found: ObjectId | None = None
) -> np.ndarray:
    """(H, W, 3) RGB. An object with no caption shows its label."""
    image = Image.fromarray(keyframe.frame.color)
    scale = max(1.0, _LEAST_WIDTH / image.width)
    image = image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.BILINEAR)
    shown = [
        (item, np.array(keyframe.regions[item.id]) * scale) for item in scene.things if item.id in keyframe.regions
    ]
    shown.sort(key=lambda pair: (pair[0].id != found, -np.prod(pair[1][2:] - pair[1][:2])))
    draw, labeller = ImageDraw.Draw(image), Labeller(image, image.width // 56)
    for item, box in shown:
        draw.rectangle(
            box.tolist(), outline=FOUND if item.id == found else label_color(item), width=5 if item.id == found else 2
        )
    for item, (left, top, right, _) in shown:
        labeller.add(
            captions.get(item.id, item.label),
            ((left + right) / 2, top),
            FOUND if item.id == found else label_color(item),
        )
    return np.asarray(image)
