from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import STAGED, Stage, lounge
from walks import Walk

from refer_nodes.dialogue.goals import Goals
from refer_nodes.geometry.storeys import Storeys
from refer_nodes.geometry.transforms import rigid
from refer_nodes.mapping.structure import Structure
from refer_nodes.perception.planes import storeys_of_cloud
from refer_nodes.scene import Scene


def raised(height):
    return lambda frame: replace(frame, map_from_camera=rigid((0, 0, height), (0, 0, 0, 1)) @ frame.map_from_camera)


@pytest.mark.parametrize("heights", [(0, 3.2), (0, -2.8), (0, 6.4, 3.2)])
def test_each_storey_has_its_objects_floor_and_walls(heights):
    walk, stage = Walk(), Stage()
    for height in heights:
        walk.see(stage, (-0.7, 0.0, 0.8), change=raised(height))
    scene = walk.pipeline.scene()
    storeys = Storeys.of(scene.objects)
    assert storeys.floors == pytest.approx(sorted(heights), abs=0.05)
    for number, floor in enumerate(storeys.floors):
        own = {item.label: item for item in scene.things if storeys.number(item.box.center[2]) == number}
        assert sorted(own) == sorted(STAGED)
        assert own["table"].box.bottom == pytest.approx(floor, abs=0.05)
        stand = Goals(replace(scene, robot=None)).to(own["table"])
        assert not own["table"].box.contains(np.array([stand.x, stand.y, floor + 0.3]), 0.25)
    assert max(item.box.size[2] for item in scene.objects if item.label == "wall") < 2.7
    resumed = Walk(scene).see(stage, [0.3], change=raised(heights[-1]))
    assert [item.id for item in resumed] == [item.id for item in scene.things]


@given(st.floats(2.4, 5), st.floats(-20, 20), st.integers(0, 99))
def test_tables_and_stairs_are_no_storeys(rise, ground, seed):
    levels = [*[0.0] * 30, *[0.75] * 40, *np.arange(0.17, min(rise, 1.9), 0.17), *[rise] * 20, *[rise + 0.9] * 8]
    structure, rng = Structure(), np.random.default_rng(seed)
    for level in rng.permutation(levels):
        structure.add(ground + level + rng.normal(0, 0.01), [])
    assert structure.storeys.floors == pytest.approx((ground, ground + rise), abs=0.04)


def test_a_camera_under_a_high_ceiling_stays_on_its_storey():
    structure = Structure()
    structure.add(0.0, [], camera=3.5)
    assert structure.floor_below(3.5) == 0


def boxes_surfaces(scene, ceiling):
    rng, parts = np.random.default_rng(0), []
    for box in (item.box for item in scene.objects):
        for axis in range(3):
            points = rng.uniform(-0.5, 0.5, (round(800 * box.volume / box.size[axis]), 3))
            points[:, axis] = 0.5
            parts.append(box.to_map(points * box.size))
    walls = rng.uniform((-3, 2.5, 0), (3, 2.5, 2.6), (30_000, 3))
    return np.vstack([*parts, walls, *[rng.uniform((-3, -2.5, 2.6), (3, 2.5, 2.6), (24_000, 3))] * ceiling])


@pytest.mark.parametrize("ceiling", [False, True])
@pytest.mark.parametrize("heights", [(0,), (0, 2.9), (0, 3.5, 7)])
def test_a_scans_ceilings_are_no_storeys(ceiling, heights):
    points = boxes_surfaces(lounge(), ceiling)
    stacked = np.vstack([points + np.array([0, 0, height]) for height in heights])
    assert storeys_of_cloud(np.random.default_rng(0).permutation(stacked)).floors == pytest.approx(heights, abs=0.05)


def test_an_upper_floor_is_a_floor_to_the_grounder(refer):
    upstairs = [replace(item, box=item.box.moved(0, np.array([0, 0, 3.2]))) for item in lounge().objects]
    scene = Scene((replace(lounge().objects[0], id="ground floor"), *upstairs))
    assert refer.ground(scene, "the cup on the floor").best.id == "cup on floor"
