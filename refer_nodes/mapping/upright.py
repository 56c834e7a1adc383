"""Scenes for input whose own z is not up. Boxes stand upright, so they need a frame in which it is."""

from dataclasses import replace

import numpy as np

from refer_nodes.geometry.boxes import vector3
from refer_nodes.geometry.cloud import Cloud, compact
from refer_nodes.geometry.gravity import UP, direction_name, turn_onto
from refer_nodes.geometry.transforms import apply
from refer_nodes.scene import Anchor, Scene


def empty_scene(frame_id: str, up: np.ndarray) -> Scene:
    """In `frame_id`, or else in a frame with the same origin that is turned to have z up."""
    if np.array_equal(up, UP):
        return Scene(frame_id=frame_id)
    return Scene(frame_id=f"{frame_id}_upright", anchor=Anchor(frame_id, turn_onto(up).T))


def up_of(scene: Scene) -> np.ndarray:
    """In the input's own frame."""
    return scene.anchor.pose[:3, 2] if scene.anchor else UP


def upright_note(scene: Scene) -> str | None:
    if scene.anchor is None:
        return None
    x, y, z = map(direction_name, scene.anchor.pose[:3, :3].T)
    return (
        f"In {scene.anchor.frame_id!r}, up is {z} and not z. Boxes are given in the frame {scene.frame_id!r}, which has"
        f" the same origin, with its x, y and z along {x}, {y} and {z}."
    )


def moved_cloud(cloud: Cloud, transform: np.ndarray) -> Cloud:
    return replace(cloud, points=compact(apply(transform, cloud.points)))


def tilted(scene: Scene, transform: np.ndarray) -> Scene:
    """The scene moved by a turn so slight that its boxes may stay upright."""
    objects = tuple(
        replace(
            item,
            box=replace(item.box, center=vector3(apply(transform, np.array(item.box.center)))),
            cloud=item.cloud and moved_cloud(item.cloud, transform),
        )
        for item in scene.objects
    )
    return replace(scene, objects=objects, cloud=scene.cloud and moved_cloud(scene.cloud, transform))
