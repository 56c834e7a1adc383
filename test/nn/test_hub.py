"""The hub's real client, against a small hub on this machine and a cache of the test's own."""

import hashlib
import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import torch
from huggingface_hub import constants, snapshot_download
from safetensors.torch import save

from refer_nodes.captioning.config import CaptionerConfig
from refer_nodes.cli import doctor
from refer_nodes.errors import InputError
from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.nn.hub import load_from, model_folder
from refer_nodes.nn.patches import ENCODER
from refer_nodes.nn.pins import PINS, Pin
from refer_nodes.perception.config import PerceptionConfig

NAME, COMMIT, WEIGHTS = "maker/model", "c" * 40, "model.safetensors"
FILES = {"config.json": b'{"size": 1}', "tokenizer.json": b'{"a": 0}', WEIGHTS: save({"w": torch.ones(99)})}
DIGESTS = {file: hashlib.sha256(content).hexdigest() for file, content in FILES.items()}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        file = self.path.rpartition("/")[2]
        listing = [{"type": "file", "path": name, "size": len(FILES[name]), "oid": "0" * 40} for name in FILES]
        about = {"id": NAME, "sha": COMMIT, "siblings": [{"rfilename": name} for name in FILES]}
        body = FILES.get(file) or json.dumps(listing if "/tree/" in self.path else about).encode()
        self.server.asked.append((self.command, self.path))
        self.send_response(200)
        for header in {"Content-Length": len(body), "ETag": DIGESTS.get(file), "X-Repo-Commit": COMMIT}.items():
            self.send_header(*header)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """The requests that the hub gets."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, address = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        yield server.asked
        server.shutdown()


@pytest.fixture
def pinned(monkeypatch):
    monkeypatch.setitem(PINS, NAME, Pin(COMMIT, {file: digest[:16] for file, digest in DIGESTS.items()}))


def contents(folder):
    return {file: (folder / file).read_bytes() for file in FILES}


def altered(path):
    """Of the same size, and it still parses."""
    path.write_bytes(FILES[path.name][:-2] + b"7" + FILES[path.name][-1:])
    os.utime(path, (1, 1))


def replaced(path):
    path.unlink()
    path.write_bytes(b"<html>")


DAMAGE = {
    "cut short": lambda path: path.write_bytes(FILES[path.name][:-3]),
    "deleted": lambda path: path.unlink(),
    "blob deleted": lambda path: path.resolve().unlink(),
    "replaced": replaced,
    "altered": altered,
}


def test_every_default_model_has_a_pin():
    defaults = PerceptionConfig.detector, PerceptionConfig.namer, ENCODER, GrounderConfig.text_encoder
    assert PINS.keys() == {*defaults, CaptionerConfig.backbone, CaptionerConfig.text_encoder}


def test_three_nodes_download_the_pinned_commit_once(asked, pinned):
    with ThreadPoolExecutor(3) as nodes:
        assert list(nodes.map(lambda _: contents(model_folder(NAME)), range(3))) == [FILES] * 3
    fetched = [path for method, path in asked if method == "GET" and "/resolve/" in path]
    assert fetched == [f"/{NAME}/resolve/{COMMIT}/{file}" for file in FILES]


def test_a_cache_that_was_filled_from_main_is_used_with_no_network(asked, pinned):
    folder = snapshot_download(NAME)
    asked.clear()
    assert (str(model_folder(NAME)), asked) == (folder, [])


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_named_offline_and_mended_online(asked, pinned, monkeypatch, damage, file):
    DAMAGE[damage](model_folder(NAME) / file)
    assert [text for well, text in doctor._cached() if not well and f"{NAME}: its {file} is" in text]
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=rf"^model '{NAME}' in .* \({file} is (missing|damaged)\), and cannot .*\Z"):
        model_folder(NAME)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    assert contents(model_folder(NAME)) == FILES
    assert all(well for well, _ in doctor._cached())


def test_damage_that_leaves_no_trace_is_mended_once_the_doctor_has_found_it(asked, pinned):
    before = (path := model_folder(NAME) / WEIGHTS).stat()
    altered(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert contents(model_folder(NAME)) != FILES  # a start does not read the weights through
    assert not all(well for well, _ in doctor._cached())
    assert contents(model_folder(NAME)) == FILES


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("damage", ["cut short", "deleted", "blob deleted", "replaced"])
def test_a_model_with_no_pin_is_mended_too(asked, damage, file):
    DAMAGE[damage](model_folder(NAME) / file)
    assert load_from(NAME, lambda folder: json.loads((folder / "tokenizer.json").read_text())) == {"a": 0}
    assert contents(model_folder(NAME)) == FILES


def test_a_hub_that_sends_other_bytes_is_named(asked, monkeypatch):
    monkeypatch.setitem(PINS, NAME, Pin(COMMIT, {WEIGHTS: "0123"}))
    with pytest.raises(InputError, match=f"came from Hugging Face, but its {WEIGHTS} is damaged"):
        model_folder(NAME)


@pytest.mark.parametrize("file", FILES)
def test_a_users_damaged_folder_is_named_and_left_alone(asked, tmp_path, file):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content[:-3] if name == file else content)
    with pytest.raises(InputError, match=f"{file} is damaged"):
        load_from(str(tmp_path), lambda folder: json.loads((folder / "tokenizer.json").read_text()))
    assert ((tmp_path / file).read_bytes(), asked) == (FILES[file][:-3], [])
