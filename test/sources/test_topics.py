import pytest

from refer_nodes.errors import InputError
from refer_nodes.sources.topics import (
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    IMAGE,
    POINT_CLOUD,
    CameraTopics,
    every_camera,
    find_topics,
)


def graph(prefix, names):
    def kind(name):
        return (
            CAMERA_INFO
            if name.endswith("info")
            else POINT_CLOUD
            if "point" in name
            else COMPRESSED_IMAGE
            if "compressed" in name or "zstd" in name
            else IMAGE
        )

    return {f"{prefix}/{name}": kind(name) for name in names.split()}


REALSENSE = """color/image_raw color/image_raw/compressed color/image_raw/compressedDepth color/camera_info
    infra1/image_rect_raw depth/image_rect_raw depth/camera_info aligned_depth_to_color/image_raw
    aligned_depth_to_color/camera_info depth/color/points"""
ZED = """rgb/image_rect_color rgb/camera_info rgb_raw/image_raw_color rgb_raw/camera_info left/image_rect_color
    right/image_rect_color rgb/image_rect_gray depth/depth_registered depth/camera_info confidence/confidence_map
    stereo/image_rect_color"""
ZED_5 = """rgb/color/rect/image rgb/color/rect/camera_info rgb/color/rect/image/camera_info rgb/color/raw/image
    rgb/color/raw/camera_info rgb/gray/rect/image left/color/rect/image right/color/rect/image stereo/color/rect/image
    depth/depth_registered depth/camera_info confidence/confidence_map point_cloud/cloud_registered"""
AZURE = " ".join(
    f"{name}/{kind}"
    for name in ("rgb", "depth", "depth_to_rgb", "rgb_to_depth", "ir")
    for kind in ("image_raw", "camera_info")
)
D405 = REALSENSE.replace("color/image_raw", "color/image_rect_raw", 3)


def spot(*cameras):
    streams = ("camera", "depth", "depth_registered")
    return " ".join(f"{one}/{name}/{kind}" for one in streams for name in cameras for kind in ("image", "camera_info"))


@pytest.mark.parametrize(
    ("prefix", "names", "expected"),
    [
        ("/camera/camera", REALSENSE, ("color/image_raw", "aligned_depth_to_color/image_raw", "color/camera_info")),
        (
            "/oak",
            "rgb/image_raw rgb/image_rect rgb/camera_info stereo/image_raw stereo/camera_info",
            ("rgb/image_rect", "stereo/image_raw", "rgb/camera_info"),
        ),
        ("/zed/zed_node", ZED, ("rgb/image_rect_color", "depth/depth_registered", "rgb/camera_info")),
        (
            "/camera",
            "color/image_raw color/camera_info depth/image_raw depth/camera_info ir/image_raw",
            ("color/image_raw", "depth/image_raw", "color/camera_info"),
        ),
        ("/zed/zed_node", ZED_5, ("rgb/color/rect/image", "depth/depth_registered", "rgb/color/rect/camera_info")),
        ("", AZURE, ("rgb/image_raw", "depth_to_rgb/image_raw", "rgb/camera_info")),
        ("/spot", spot("left"), ("camera/left/image", "depth_registered/left/image", "camera/left/camera_info")),
        (
            "/oakd",
            "rgb/preview/image_raw rgb/preview/camera_info stereo/image_raw stereo/camera_info",
            ("rgb/preview/image_raw", "stereo/image_raw", "rgb/preview/camera_info"),
        ),
        (
            "/oakd/rgb/preview",
            "image_raw depth depth/points camera_info",
            ("image_raw", "depth", "camera_info"),
        ),
        (
            "/Camera",
            "Color/Image Color/Image/zstd Color/camera_info Depth/Image Depth/Image/zstd",
            ("Color/Image", "Depth/Image", "Color/camera_info"),
        ),
        (
            "/camera",
            "rgb/image/zstd rgb/image/compressed rgb/camera_info depth/image/zstd depth/image/compressed",
            ("rgb/image/compressed", "depth/image/zstd", "rgb/camera_info"),
        ),
        (
            "/zed",
            "left/image_rect_color right/image_rect_color left/camera_info depth/depth_registered",
            ("left/image_rect_color", "depth/depth_registered", "left/camera_info"),
        ),
        ("", "camera depth_camera camera_info depth_camera/points", ("camera", "depth_camera", "camera_info")),
        (
            "/stereo",
            "left/image_rect_color left/camera_info depth",
            ("left/image_rect_color", "depth", "left/camera_info"),
        ),
        (
            "/camera_0",
            "color/image color/compressed color/camera_info depth/image depth/compressedDepth",
            ("color/image", "depth/image", "color/camera_info"),
        ),
        ("/depth_camera", "image depth_image camera_info", ("image", "depth_image", "camera_info")),
    ],
)
def test_driver_layouts_are_found(prefix, names, expected):
    assert find_topics(graph(prefix, names) | {"/refer/image": IMAGE}, CameraTopics()) == CameraTopics(
        *(f"{prefix}/{name}" for name in expected)
    )


def test_two_cameras_are_listed_and_one_name_settles_it():
    both = graph("/front", REALSENSE) | graph("/rear", REALSENSE)
    with pytest.raises(InputError, match="/front/color/image_raw or /rear/color/image_raw"):
        find_topics(both, CameraTopics())
    assert (
        find_topics(both, CameraTopics("/rear/color/image_raw")).depth_topic == "/rear/aligned_depth_to_color/image_raw"
    )


def test_a_cloud_alone_is_used():
    assert find_topics({"/points": POINT_CLOUD, "/refer/cloud": POINT_CLOUD}, CameraTopics()).points_topic == "/points"


def test_each_of_spots_cameras_has_its_own_depth():
    names = ("frontleft", "frontright", "left", "right", "back", "hand")
    found = {(one.color_topic, one.depth_topic) for one in every_camera(graph("", spot(*names)))}
    assert found == {(f"/camera/{name}/image", f"/depth_registered/{name}/image") for name in names}


def test_stretchs_head_is_taken_and_its_gripper_named(caplog):
    stretch = graph("/camera", REALSENSE) | graph("/gripper_camera", D405) | graph("/navigation_camera", "image_raw")
    found = find_topics(stretch, CameraTopics())
    assert {topic.split("/")[1] for topic in vars(found).values() if topic} == {"camera"}
    assert "/gripper_camera/color/image_rect_raw" in caplog.text
    named = find_topics(stretch, CameraTopics(depth_topic="/gripper_camera/depth/image_rect_raw"))
    assert named.color_topic == "/gripper_camera/color/image_rect_raw"


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        ("webcam/image_raw webcam/camera_info tof/depth/image_raw", "different cameras"),
        ("webcam/image_raw webcam/camera_info camera/depth/image_raw", "different cameras"),
        ("cam1/color/image cam1/color/camera_info cam2/depth/image", "different cameras"),
        ("front_rgb rear_depth camera_info", "different cameras"),
        ("front/color/image front/depth/image rear/color/camera_info", "no camera info"),
        ("a/rgb/image_rect a/depth/image b/image b/depth_image", "/a/rgb/image_rect or /b/image"),
        ("camera/depth/color/points lidar/points", "name the points_topic"),
        ("oakd/rgb/preview/image_raw oakd/rgb/preview/camera_info", "no depth image"),
    ],
)
def test_cameras_are_never_mixed_or_picked_silently(names, cause):
    with pytest.raises(InputError, match=cause):
        find_topics(graph("", names), CameraTopics())


def test_topics_that_the_user_names_are_paired_whatever_they_are_called():
    available, named = (
        graph("", "webcam/image webcam/camera_info tof/range"),
        CameraTopics("/webcam/image", "/tof/range"),
    )
    assert find_topics(available, named) == CameraTopics("/webcam/image", "/tof/range", "/webcam/camera_info")


def test_no_cloud_takes_the_place_of_a_named_image():
    with pytest.raises(InputError, match="no depth image"):
        find_topics(graph("", "camera/image camera/camera_info lidar/points"), CameraTopics("/camera/image"))


@pytest.mark.parametrize("depth", ["image", "image/compressedDepth", "compressedDepth"])
def test_the_depth_cameras_own_info_is_found(depth):
    assert CameraTopics(depth_topic=f"/camera/depth/{depth}").depth_info_topic == "/camera/depth/camera_info"
