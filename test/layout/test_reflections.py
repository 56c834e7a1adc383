"""A depth camera sees a mirror's room as another room behind the wall."""

import random
from dataclasses import replace

import numpy as np
import pytest
from support import BLUE, Stage
from walks import Walk

from refer_nodes.geometry.boxes import Box
from training.rendering.library import MeshLibrary
from training.rendering.raycast import RayCaster
from training.rooms.furnish import empty_room
from training.rooms.kinds import kinds
from training.rooms.room import Item

WALL = 2.5
FRIDGE = Box((0.5, 0.6, 0.8), (0.7, 0.7, 1.6))
HANGING, FULL_LENGTH = 0.6, 0.0  # heights of the opening's lower edge


class TwoRooms(Stage):
    """Through an opening in the wall at y = 2.5, another room of the same size is seen."""

    def __init__(self, sill, here, beyond):
        room = empty_room((6.0, 4 * WALL, 2.6), random.Random(0))
        room.items = [replace(item, box=item.box.moved(0, np.array([0, WALL, 0]))) for item in room.items]
        wall = next(item for item in room.items if item.kind.name == "wall")
        pieces = [(-1.7, 2.6, 0, 2.6), (2.1, 1.8, 0, 2.6), (0.4, 1.6, 2.1, 2.6), (0.4, 1.6, -0.1, sill)]
        for x, width, low, high in pieces:
            room.items.append(replace(wall, box=Box((x, WALL + 0.01, (low + high) / 2), (width, 0.02, high - low))))
        self._labels = {}
        for box in filter(None, (here, beyond)):
            self._labels[len(room.items)] = "refrigerator"
            room.items.append(Item(kinds()["dishwasher"], box, "", BLUE))
        self._caster = RayCaster(room, MeshLibrary(None), random.Random(0), np.ones(3))


def image_of(box):
    return replace(box, center=(box.center[0], 2 * WALL - box.center[1], box.center[2]))


def mapped_ys(stage, look_back):
    walk = Walk()
    walk.see(stage, (-0.3, 0.2, 0.8), y=1.1, heading=np.pi / 2, masks=True)
    walk.see(stage, (-1.0, -0.6), y=0.2, heading=1.1, masks=True)
    if look_back:
        walk.see(stage, (-0.8, 0.0, 1.4), y=2.3, heading=-np.pi / 2, masks=True)
        walk.see(stage, (-2.0, -1.6), y=0.6, heading=0.0, masks=True)
    scene = walk.pipeline.scene()
    return [item.box.center[1] for item in (*scene.things, *scene.doubtful)]


@pytest.mark.parametrize("sill", [HANGING, FULL_LENGTH])
def test_only_the_original_is_mapped(sill):
    assert mapped_ys(TwoRooms(sill, FRIDGE, image_of(FRIDGE)), True) == [pytest.approx(FRIDGE.center[1], abs=0.3)]


def test_a_reflection_of_what_is_behind_the_camera_is_not_mapped():
    far = FRIDGE.moved(0, np.array([0, -1.2, 0]))
    assert mapped_ys(TwoRooms(HANGING, far, image_of(far)), False) == []


def test_a_door_that_is_shut_later_hides_nothing():
    walk, beyond = Walk(), image_of(FRIDGE)
    for sill in (FULL_LENGTH, 2.1):
        things = walk.see(TwoRooms(sill, None, beyond), (-0.3, 0.2, 0.8), y=0.5, heading=np.pi / 2, masks=True)
        assert len(things) == 1


@pytest.mark.parametrize(("sill", "look_back"), [(FULL_LENGTH, False), (FULL_LENGTH, True), (HANGING, True)])
def test_what_is_seen_through_a_doorway_or_a_hatch_is_mapped(sill, look_back):
    beyond = image_of(FRIDGE)
    assert mapped_ys(TwoRooms(sill, None, beyond), look_back) == [pytest.approx(beyond.center[1], abs=0.4)]
