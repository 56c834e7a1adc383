"""Pretrained models, by their Hugging Face name or from a folder."""

from pathlib import Path
from typing import Any

from refer_nodes.errors import InputError

_FILES = ["*.json", "*.txt", "model*.safetensors"]  # never pickles, which can run code


def cached_folder(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    cached = [try_to_load_from_cache(name, file) for file in ("config.json", "model.safetensors")]
    return Path(str(cached[0])).parent if all(isinstance(path, str) for path in cached) else None


def model_folder(name: str) -> Path:
    """A cached copy is used without asking the hub, so that a robot starts with no network."""
    from huggingface_hub import snapshot_download

    if (folder := Path(name).expanduser()).is_dir():
        return folder
    try:
        return cached_folder(name) or Path(snapshot_download(name, allow_patterns=_FILES))
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise InputError(f"model {name!r} is no folder, and cannot be fetched from Hugging Face: {reason}") from error


def pretrained(loader: str, name: str) -> Any:
    """A frozen model. `loader` names its class in `transformers`, which is slow to import."""
    import transformers

    # Loading reports and bars would drown a node's log.
    transformers.utils.logging.set_verbosity_error()
    transformers.utils.logging.disable_progress_bar()
    try:
        model = getattr(transformers, loader).from_pretrained(model_folder(name), use_safetensors=True)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load {name} from safetensors: {str(error).splitlines()[0]}") from error
    return model.requires_grad_(False).eval()
