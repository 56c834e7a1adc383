"""Pretrained models, by their Hugging Face name or from a folder. What is missing or damaged is downloaded again."""

import json
import logging
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from huggingface_hub import constants

from refer_nodes.errors import InputError, first_line
from refer_nodes.nn.integrity import exclusively, fault_of
from refer_nodes.nn.pins import PINS

_SMALL_FILES, _WEIGHTS = ["*.json", "*.txt"], "model*.safetensors"  # never pickles, which can run code
_INDEX = "model.safetensors.index.json"
_log = logging.getLogger(__name__)
_Loaded = TypeVar("_Loaded")
Faults = Mapping[str, str]  # by file: "missing", "damaged" or "unreadable"


def _own_folder(name: str) -> Path | None:
    return folder if (folder := Path(name).expanduser()).is_dir() else None


def _snapshot(name: str) -> Path:
    """Where the hub's cache keeps the model, if it has it. A model with no pin stays at the commit first fetched."""
    store = Path(constants.HF_HUB_CACHE).expanduser() / f"models--{name.replace('/', '--')}"
    if name in PINS:
        return store / "snapshots" / PINS[name].commit
    main = store / "refs" / "main"
    return store / "snapshots" / (main.read_text(errors="replace").strip("\0 \n") if main.is_file() else "none")


def _digests(folder: Path, every: bool) -> dict[str, str | None]:
    """The files of a model that has no pin. The hub's cache names a large file's blob by its SHA-256."""
    weights = {path.name for path in folder.glob(_WEIGHTS)}
    if not fault_of(folder / _INDEX):
        weights |= set(json.loads((folder / _INDEX).read_bytes()).get("weight_map", {}).values())
    small = sorted(path.name for path in folder.glob("*.json")) if every else []
    files = ["config.json", *small, *sorted(weights or ["model.safetensors"])]
    blobs = {file: (folder / file).resolve().as_posix() for file in files}
    return {file: blob[-64:] if re.search("/blobs/[0-9a-f]{64}$", blob) else None for file, blob in blobs.items()}


def faults_of(name: str, afresh: bool = False) -> Faults:
    """Asks nothing of the hub. `afresh` reads every byte, even of files that were whole and seem unchanged."""
    own = _own_folder(name)
    folder = own or _snapshot(name)
    digests = PINS[name].files if name in PINS and not own else _digests(folder, afresh)
    return {file: fault for file, digest in digests.items() if (fault := fault_of(folder / file, digest, afresh))}


def was_fetched(name: str) -> bool:
    return any(_snapshot(name).glob("*"))


def listed(faults: Faults) -> str:
    return ", ".join(f"{file} is {fault}" for file, fault in faults.items())


def _fetch(name: str, faults: Faults) -> None:
    from huggingface_hub import hf_hub_download, snapshot_download

    folder, cache = _snapshot(name), constants.HF_HUB_CACHE
    commit = folder.name if name in PINS or was_fetched(name) else None
    for file in [file for file, fault in faults.items() if name in PINS or fault != "missing"]:
        if not (folder / file).is_symlink():
            (folder / file).unlink(missing_ok=True)  # older clients would mend the blob, and leave this copy
        hf_hub_download(name, file, revision=commit, cache_dir=cache, force_download=True)
    if name not in PINS:
        # The weights come last, so that a download which has them has everything.
        for patterns in (_SMALL_FILES, [_WEIGHTS]):
            snapshot_download(name, revision=commit, cache_dir=cache, allow_patterns=patterns)


def _mend(name: str, faults: Faults) -> None:
    if known := was_fetched(name):
        _log.warning("Downloading %s again: its %s.", name, listed(faults) or "files do not load")
    try:
        _fetch(name, faults)
    except Exception as error:  # of the disk, the hub's client and its HTTP library, which share no other base
        state = f"in {_snapshot(name)} is not whole ({listed(faults) or 'it does not load'})" if known else ""
        reason = first_line(error.__cause__ or error)
        raise InputError(
            f"model {name!r} {state or 'is no folder'}, and cannot be fetched from Hugging Face: {reason}"
        ) from error
    if faults := faults_of(name):
        raise InputError(f"model {name!r} came from Hugging Face, but its {listed(faults)}")


def model_folder(name: str) -> Path:
    """A whole cached copy is used without asking the hub, so that a robot starts with no network."""
    own, faults = _own_folder(name), faults_of(name)
    if own and faults:
        raise InputError(f"the model in {own} is not whole: its {listed(faults)}")
    if faults:
        with exclusively(str(_snapshot(name).parent)):
            if faults := faults_of(name):  # another node may have mended it meanwhile
                _mend(name, faults)
    return own or _snapshot(name)


def load_from(name: str, load: Callable[[Path], _Loaded]) -> _Loaded:
    """What `load` makes of the model's folder. A failure may show a fault that the quick check cannot."""
    folder = model_folder(name)
    try:
        return load(folder)
    except Exception as error:  # `tokenizers` raises nothing more particular
        with exclusively(str(folder.parent)):
            faults = faults_of(name, afresh=True)
            if _own_folder(name) or (name in PINS and not faults):
                raise InputError(f"cannot load {name}: {listed(faults) or first_line(error)}") from error
            _mend(name, faults)
    try:
        return load(folder)
    except Exception as error:
        raise InputError(f"cannot load {name}: {first_line(error)}") from error


def model_config(name: str) -> dict[str, Any]:
    return load_from(name, lambda folder: dict(json.loads((folder / "config.json").read_bytes())))


def tokenizer_of(name: str) -> Any:
    from tokenizers import Tokenizer

    return load_from(name, lambda folder: Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8")))


def pretrained(loader: str, name: str) -> Any:
    """A frozen model. `loader` names its class in `transformers`, which is slow to import."""
    import transformers

    # Loading reports and bars would drown a node's log.
    transformers.utils.logging.set_verbosity_error()
    transformers.utils.logging.disable_progress_bar()
    kind = getattr(transformers, loader)
    model = load_from(name, lambda folder: kind.from_pretrained(folder, use_safetensors=True))
    return model.requires_grad_(False).eval()
