import pytest
from hypothesis import given
from hypothesis import strategies as st

from refer_nodes.errors import InputError
from refer_nodes.nn.text import Glove
from refer_nodes.nn.weights import SHIPPED, load_weights
from refer_nodes.words import label_words, split_words


def test_shipped_weights_fit_the_budget_and_have_cards():
    files = list(SHIPPED.glob("*.safetensors"))
    assert sum(file.stat().st_size for file in files) < 30e6
    assert {file.with_suffix(".md").is_file() for file in files} == {True}


def test_weights_of_another_model_are_refused():
    with pytest.raises(InputError, match="holds no grounder"):
        load_weights(SHIPPED / "captioner.safetensors", "grounder")


@given(st.text(max_size=40))
def test_any_label_has_words(label):
    assert all(label_words(label))
    assert not any(word.isspace() or not word for word in split_words(label))


@pytest.mark.parametrize("label", ["CoffeeTable", "coffee_table", "Coffee table 2", " COFFEE-TABLE "])
def test_label_spellings(label):
    assert label_words(label) == ["coffee", "table"]


def test_glove(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_bytes("\ufeffchair 1 2\r\n. . . 3 6\r\n\r\n".encode())
    assert Glove(path, 2)(["chair", "unknown"]).tolist() == [[1, 2], [2, 4]]
    path.write_text("chair 1\n")
    with pytest.raises(InputError, match="line 1 has 1 values, not 2"):
        Glove(path, 2)
