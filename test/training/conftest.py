import numpy as np
import pytest

from training.language.grammar import known_words


@pytest.fixture(scope="session")
def glove(tmp_path_factory):
    path, rng = tmp_path_factory.mktemp("glove") / "glove.txt", np.random.default_rng(0)
    path.write_text("".join(f"{word} {' '.join(map(str, rng.normal(size=24)))}\n" for word in sorted(known_words())))
    return path
