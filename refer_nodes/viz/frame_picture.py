"""A camera frame with its objects and captions."""

from collections.abc import Mapping

import numpy as np
from PIL import Image, ImageDraw

from refer_nodes.frame import Keyframe
from refer_nodes.scene import ObjectId, Scene
from refer_nodes.viz.labels import Label, draw_labels
from refer_nodes.viz.style import Rgb, label_color, tag

_LEAST_WIDTH = 800  # smaller frames are enlarged, to keep the text legible
_SMALL = 0.08  # of the width; a label would hide all of a smaller object


def draw_frame(
    keyframe: Keyframe, scene: Scene, captions: Mapping[ObjectId, str], marked: Mapping[ObjectId, Rgb] | None = None
) -> np.ndarray:
    """(H, W, 3) RGB. An object with no caption, or with no room for it, shows its label and its id."""
    image, marked = Image.fromarray(keyframe.frame.color), marked or {}
    scale = max(1.0, _LEAST_WIDTH / image.width)
    image = image.resize((round(image.width * scale), round(image.height * scale)), Image.Resampling.BILINEAR)
    shown = [
        (item, np.array(keyframe.regions[item.id]) * scale) for item in scene.things if item.id in keyframe.regions
    ]
    shown.sort(key=lambda pair: (pair[0].id not in marked, -np.prod(pair[1][2:] - pair[1][:2])))
    draw, labels = ImageDraw.Draw(image), list[Label]()
    for item, box in reversed(shown):
        color = marked.get(item.id, label_color(item))
        draw.rectangle(box.tolist(), outline=color, width=5 if item.id in marked else 2)
        texts = [f"{item.id}: {captions[item.id]}"] if item.id in captions else []
        labels.insert(0, Label([*texts, tag(item)], ((box[0] + box[2]) / 2, box[1]), color))
    clear = [tuple(box) for item, box in shown if item.id in marked or max(box[2:] - box[:2]) < _SMALL * image.width]
    draw_labels(image, labels, image.width // 56, clear)
    return np.asarray(image)
