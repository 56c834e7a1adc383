import pytest

from refer_nodes.errors import InputError
from refer_nodes.sources.topics import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, POINT_CLOUD, CameraTopics, find_topics


def graph(prefix, names):
    def kind(name):
        return (
            CAMERA_INFO
            if name.endswith("info")
            else POINT_CLOUD
            if "point" in name
            else COMPRESSED_IMAGE
            if "compressed" in name
            else IMAGE
        )

    return {f"{prefix}/{name}": kind(name) for name in names.split()}


REALSENSE = """color/image_raw color/image_raw/compressed color/image_raw/compressedDepth color/camera_info
    infra1/image_rect_raw depth/image_rect_raw depth/camera_info aligned_depth_to_color/image_raw
    aligned_depth_to_color/camera_info depth/color/points"""
ZED = """rgb/image_rect_color rgb/camera_info rgb_raw/image_raw_color rgb_raw/camera_info left/image_rect_color
    right/image_rect_color rgb/image_rect_gray depth/depth_registered depth/camera_info confidence/confidence_map
    stereo/image_rect_color"""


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
