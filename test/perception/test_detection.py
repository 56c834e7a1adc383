import pytest
from safetensors.torch import save_file

from refer_nodes.classes.priors import akin
from refer_nodes.errors import InputError
from refer_nodes.geometry.boxes import aligned_iou
from refer_nodes.nn.hub import model_folder
from refer_nodes.nn.pins import PINS, Pin
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.perception.cutting import distinct
from refer_nodes.perception.detector import Detector
from refer_nodes.perception.instances import Detection
from refer_nodes.perception.perceiver import Perceiver
from refer_nodes.sources.image_files import read_color
from training.demo_recording import demo_room


def test_the_demo_room_is_mapped_as_it_was_furnished(demo_scene):
    for item in demo_room().items:
        if item.kind.name in ("couch", "chair", "plant", "table"):
            best = max(demo_scene.things, key=lambda found, box=item.box: aligned_iou(found.box, box))
            assert akin(best.label, item.kind.name)
            assert aligned_iou(best.box, item.box) > 0.25
    assert len(demo_scene.things) <= 9


def test_second_reports_are_dropped():
    plant, pot, cup = (
        Detection("plant", 0.9, (0, 0, 100, 200)),
        Detection("vase", 0.95, (20, 120, 80, 200)),
        Detection("book", 0.7, (0, 0, 20, 20)),
    )
    assert distinct([cup, pot, Detection("plant", 0.7, (5, 5, 100, 190)), plant]) == [pot, plant, cup]


def test_a_folder_that_holds_no_detector_is_named(tmp_path):
    with pytest.raises(InputError, match=r"config\.json is missing, model\.safetensors is missing"):
        Detector(PerceptionConfig(detector=str(tmp_path)), [])
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    save_file({}, tmp_path / "model.safetensors")
    with pytest.raises(InputError, match="no object detector"):
        Detector(PerceptionConfig(detector=str(tmp_path)), [])


@pytest.mark.slow
def test_a_door_is_seen_in_one_real_frame_with_no_pose(refer, real_data):
    assert [item.label for item in refer.map(real_data / "frames" / "4").things] == ["door"]


def test_with_the_models_cached_the_hub_is_not_asked(refer, monkeypatch):
    refer.pipeline  # noqa: B018 (fills the cache)
    monkeypatch.setattr("huggingface_hub.snapshot_download", None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)
    assert (model_folder(PerceptionConfig.detector) / "model.safetensors").is_file()


def test_perception_does_not_go_on_without_its_namer(refer, monkeypatch):
    refer.pipeline  # noqa: B018 (fills the cache)
    monkeypatch.setitem(PINS, PerceptionConfig.namer, Pin("0" * 40, {"model.safetensors": "0"}))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=r'siglip.*cannot be fetched.*set namer to ""'):
        Perceiver(PerceptionConfig(), "cpu")


def test_a_damaged_example_is_named(tmp_path):
    (tmp_path / "mug.jpg").write_text("not a picture")
    with pytest.raises(InputError, match=r"mug\.jpg is damaged"):
        read_color(tmp_path / "mug.jpg")
