"""Untidy recordings and scans from end to end, judged by the data's own script."""

import runpy

import pytest

pytestmark = pytest.mark.slow


def test_untidy_inputs_give_the_clean_inputs_answers(real_data, tmp_path):
    assert runpy.run_path(str(real_data.parent / "cases.py"))["main"](tmp_path) == 0
