"""The examples of the docs."""

import doctest

import pytest


@pytest.mark.parametrize("page", ["forests.md", "decisions.md"])
def test_the_examples_give_what_they_show(page, pytestconfig, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = pytestconfig.rootpath / "docs" / page
    failed, attempted = doctest.testfile(str(path), module_relative=False, encoding="utf-8")
    assert failed == 0 < attempted
