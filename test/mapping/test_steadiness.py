"""A later start, or a localiser's noise, hardly changes the map."""

from dataclasses import replace

import numpy as np
import pytest
from support import Stage

from refer_nodes.frame import Capture
from refer_nodes.geometry.transforms import looking, separation
from refer_nodes.inputs import InputOptions, open_input
from refer_nodes.mapping.keyframes import KeyframeGate
from refer_nodes.mapping.novelty import Novelty
from refer_nodes.mapping.registration import Registration
from training.mapping.steadiness import shifted, variants


def keyframes(frames):
    gate, novelty = KeyframeGate(), Novelty()
    return {frame.stamp for frame in frames if gate.admits(Capture.of(frame)) and novelty.admits(frame, "camera")}


@pytest.mark.slow
def test_the_office_has_the_same_keyframes(real_data):
    frames = [capture.decode() for capture in open_input(real_data / "office", InputOptions())]
    chosen = keyframes(frames)
    assert 55 < len(chosen) < 75
    for name, changed in variants(frames):
        if len(changed) > 0.95 * len(frames):
            assert len(chosen & keyframes(changed)) >= 0.95 * len(chosen), name


def test_a_camera_that_only_trembles_is_left_to_idle():
    frame, rng = Stage().view()[0], np.random.default_rng(0)
    assert len(keyframes(shifted(frame, rng.normal(0, 0.03, 3), 1 + step / 30) for step in range(900))) <= 13


@pytest.fixture(scope="module")
def corner():
    stage = Stage()
    return [stage.seen_from(looking((x, -1.5, 1.4), 0.9 + 0.1 * x, 0.25)) for x in np.linspace(-1, 0.5, 8)]


def test_noisy_poses_are_laid_on_the_first(corner):
    register, rng = Registration(), np.random.default_rng(0)
    noisy = [corner[0], *(shifted(frame, rng.normal(0, 0.03, 3)) for frame in corner[1:])]
    errors = [
        [separation(frame.map_from_camera, true.map_from_camera)[0] for frame in (given, register(given, 6.0))]
        for given, true in zip(noisy, corner, strict=True)
    ]
    before, after = np.mean(errors, axis=0)
    assert after < 0.4 * before


def test_true_poses_stay_as_they_are(corner):
    register = Registration()
    for frame in corner:
        np.testing.assert_array_equal(register(frame, 6.0).map_from_camera, frame.map_from_camera)


def test_the_far_side_of_a_wall_does_not_draw_its_near_side(corner):
    register, flat = Registration(), replace(corner[0], depth=np.full_like(corner[0].depth, 1.5))
    register(replace(flat, map_from_camera=looking((0, -1.5, 1.4), np.pi / 2, 0)), 6.0)
    behind = replace(flat, map_from_camera=looking((0, 1.6, 1.4), -np.pi / 2, 0))
    np.testing.assert_allclose(register(behind, 6.0).map_from_camera, behind.map_from_camera, atol=0.002)
