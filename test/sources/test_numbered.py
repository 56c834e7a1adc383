import json

import cv2
import numpy as np
import pytest
from support import Stage

from refer_nodes.errors import InputError
from refer_nodes.inputs import InputOptions, open_input

# Colour, depth and pose files, and depth units in a metre.
LAYOUTS = {
    "ScanNet": ("color/{}.jpg", "depth/{}.png", "pose/{}.txt", 1000),
    "ScanNet's SensReader": ("frame-{:06}.color.ppm", "frame-{:06}.depth.pgm", "frame-{:06}.pose.txt", 2000),
    "Replica": ("results/frame{:06}.jpg", "results/depth{:06}.png", None, 6553.5),
    "3DMatch": ("seq-01/frame-{:06}.color.png", "seq-01/frame-{:06}.depth.png", "seq-01/frame-{:06}.pose.txt", 1000),
    "capitals": ("RGB/{}.JPG", "Depth/{}.PNG", "Poses/{}.TXT", 1000),
}


@pytest.fixture(scope="module")
def frames():
    stage = Stage()
    return [stage.view(step / 10)[0] for step in range(12)]


def write(folder, layout, frames):
    *patterns, units = LAYOUTS[layout]
    for number, frame in enumerate(frames):
        contents = frame.color[..., ::-1], (frame.depth * units).round().astype(np.uint16), frame.map_from_camera
        for pattern, content, save in zip(patterns, contents, (cv2.imwrite, cv2.imwrite, np.savetxt), strict=True):
            if pattern:
                (path := folder / pattern.format(number)).parent.mkdir(parents=True, exist_ok=True)
                save(path, content)
    camera, matrix = frames[0].camera, np.eye(4)
    matrix[:3, :3] = camera.matrix
    if layout == "ScanNet":
        (folder / "intrinsic").mkdir()
        for name in ("color", "depth"):
            np.savetxt(folder / f"intrinsic/intrinsic_{name}.txt", matrix)
    elif layout == "ScanNet's SensReader":
        lines = [f"m_calibration{name}Intrinsic = {' '.join(map(str, matrix.ravel()))}" for name in ("Color", "Depth")]
        (folder / "_info.txt").write_text("\n".join(["m_sensorName = StructureSensor", "m_depthShift = 2000", *lines]))
    elif layout == "Replica":
        np.savetxt(folder / "traj.txt", [frame.map_from_camera.ravel() for frame in frames])
        (folder.parent / "cam_params.json").write_text(json.dumps({"camera": vars(camera) | {"scale": units}}))
    else:
        np.savetxt(folder / ("Intrinsics.txt" if layout == "capitals" else "camera-intrinsics.txt"), camera.matrix)
    return folder


@pytest.mark.parametrize("layout", LAYOUTS)
def test_data_sets_layouts(tmp_path, frames, layout, caplog):
    read = [capture.decode() for capture in open_input(write(tmp_path / "room", layout, frames), InputOptions())]
    for got, frame in zip(read, frames, strict=True):
        np.testing.assert_allclose(got.depth, frame.depth, atol=1e-3)
        np.testing.assert_allclose(got.map_from_camera, frame.map_from_camera, atol=1e-9)
        assert np.abs(got.color.astype(int) - frame.color).mean() < 4
        assert got.camera == frame.camera
    assert (np.diff([frame.stamp for frame in read]) > 0).all()
    assert not caplog.messages


def test_lost_poses_and_files_cost_their_frames(tmp_path, frames, caplog):
    folder = write(tmp_path / "room", "ScanNet", frames)
    for number in (3, 10):
        np.savetxt(folder / f"pose/{number}.txt", np.full((4, 4), -np.inf))  # as ScanNet marks lost tracking
    (folder / "depth/5.png").unlink()
    assert len(list(open_input(folder, InputOptions()))) == 9
    assert [text.split(":")[0] for text in caplog.messages] == ["Skipped 2 frames", "Skipped 1 frame"]


def test_a_missing_calibration_is_named(tmp_path, frames):
    (write(tmp_path / "room", "3DMatch", frames[:2]) / "camera-intrinsics.txt").unlink()
    with pytest.raises(InputError, match=r"no intrinsics\.txt"):
        open_input(tmp_path / "room", InputOptions())


@pytest.mark.parametrize("name", ["{number}", "1305031102.{number}00000"])
def test_a_list_of_poses_goes_with_the_frames_in_their_order(tmp_path, frames, name):
    for stream, images in (("rgb", [one.color for one in frames]), ("depth", [one.depth * 1000 for one in frames])):
        (tmp_path / stream).mkdir()
        for number, image in enumerate(images[:4], 1):
            kind = np.uint16 if stream == "depth" else np.uint8
            cv2.imwrite(tmp_path / stream / f"{name.format(number=number)}.png", image.astype(kind))
    np.savetxt(tmp_path / "poses.txt", np.vstack([frame.map_from_camera for frame in frames[:4]]))
    np.savetxt(tmp_path / "intrinsics_color.txt", frames[0].camera.matrix)
    read = [capture.map_from_sensor for capture in open_input(tmp_path, InputOptions())]
    np.testing.assert_allclose(read, [frame.map_from_camera for frame in frames[:4]], atol=1e-9)
