from dataclasses import replace

import numpy as np
import pytest
from support import Stage

from refer_nodes.errors import InputError
from refer_nodes.frame import Frame, Scan
from refer_nodes.geometry.cloud import Cloud
from refer_nodes.geometry.transforms import apply, looking, rigid
from refer_nodes.sources.clouds import frame_or_scan


@pytest.fixture(scope="module")
def frame():
    return Stage().view()[0]


def points_of(frame):
    return (frame.camera.rays() * frame.depth[..., None])[frame.depth > 0]


@pytest.mark.parametrize("sensor_from_camera", [np.eye(4), looking((0, 0, 0), 0, 0)], ids=["optical", "body"])
@pytest.mark.parametrize("colored", [True, False])
def test_an_unorganised_view_becomes_a_frame(frame, sensor_from_camera, colored):
    cloud = Cloud(apply(sensor_from_camera, points_of(frame)), frame.color[frame.depth > 0] if colored else None)
    pose = frame.map_from_camera @ np.linalg.inv(sensor_from_camera)
    seen = frame_or_scan(cloud[np.random.default_rng(0).permutation(len(cloud))], 1, pose, in_map_frame=False)
    assert (type(seen), seen.has_color) == (Frame, colored)
    np.testing.assert_allclose(seen.map_from_camera, frame.map_from_camera, atol=1e-9)
    np.testing.assert_allclose(points_of(seen).mean(axis=0), points_of(frame).mean(axis=0), atol=0.03)


def test_what_surrounds_the_sensor_is_a_scan_in_the_map_frame(frame):
    room = Cloud(apply(frame.map_from_camera, points_of(frame)))
    seen = frame_or_scan(room, 1, rigid((5, 0, 0), (0, 0, 0, 1)), in_map_frame=False)
    assert (type(seen), seen.whole) == (Scan, False)
    np.testing.assert_allclose(seen.cloud.points, room.points + np.array([5, 0, 0]))
    assert frame_or_scan(room, 1, np.eye(4), in_map_frame=True).whole


@pytest.mark.parametrize(("scale", "cause"), [(1000.0, "Is it in metres"), (np.nan, "0 valid points")])
def test_hopeless_clouds_are_refused(frame, scale, cause):
    with pytest.raises(InputError, match=cause):
        frame_or_scan(Cloud(points_of(frame) * scale), 1, None, in_map_frame=False)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_a_camera_on_its_side_is_set_upright(frame, quarters):
    rolled = frame
    for _ in range(quarters):
        old = rolled.camera
        rolled = replace(
            rolled,
            color=np.rot90(rolled.color, -1),
            depth=np.rot90(rolled.depth, -1),
            camera=replace(old, width=old.height, height=old.width, cx=old.height - 1 - old.cy, cy=old.cx),
            map_from_camera=rolled.map_from_camera @ rigid((0, 0, 0), (0, 0, -1, 1)),
        )
    np.testing.assert_allclose(
        apply(rolled.map_from_camera, points_of(rolled)).mean(axis=0),
        apply(frame.map_from_camera, points_of(frame)).mean(axis=0),
    )
    upright = rolled.upright()
    assert upright.camera == frame.camera
    np.testing.assert_array_equal(upright.color, frame.color)
    np.testing.assert_allclose(upright.map_from_camera, frame.map_from_camera, atol=1e-9)
