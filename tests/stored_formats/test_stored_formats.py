import json

import pytest

from tests.stored_formats.make import FOLDER, answers

NAMES = ["format-1", "format-2", "format-3", "format-4"]


@pytest.mark.parametrize("name", NAMES)
def test_what_a_release_stored_opens_whole(instance, name):
    instance.run("restore", FOLDER / f"{name}.tar.gz")
    instance.up().run("sync")
    assert answers(instance) == json.loads((FOLDER / f"{name}.json").read_text())
    assert not list(instance.home.data.rglob("*.damaged-*"))
