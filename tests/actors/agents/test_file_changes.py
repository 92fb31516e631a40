"""What the inbox shows of a change to a file is what the change does."""

import json
import os
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkak.actors.agents import file_changes
from talkak.actors.agents.manifest import vendor
from talkak.ui.desktop.kit.syntax import parse_diff

LARGE = "".join(f"line {number} of the old text\n" for number in range(12_000))


def requested(agent, payload, tool_folder):
    return vendor(agent).requests.ask_of(vendor(agent).hooks.decode("PermissionRequest", payload), tool_folder)


def shown(folder, tool, agent="claude", **arguments):
    return requested(agent, {"cwd": str(folder), "tool_name": tool, "tool_input": arguments}, str(folder))


def patch(folder, text):
    return shown(folder, "apply_patch", "codex", command=f"*** Begin Patch\n{text}\n*** End Patch")


def drawn(ask, kind):
    return [line.text for line in parse_diff(ask.detail) if line.kind == kind]


def test_a_write_over_a_large_file_shows_all_that_is_lost(tmp_path):
    (tmp_path / "big").write_text(LARGE)
    ask = shown(tmp_path, "Write", file_path="big", content="x\n")
    assert (ask.summary, drawn(ask, "removed"), drawn(ask, "added")) == ("Overwrite big", LARGE.splitlines(), ["x"])


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: path.write_bytes(b"\x89PNG\0"), "5 bytes, binary"),
        (lambda path: path.write_text(LARGE * 8), f"{len(LARGE) * 8:,} bytes"),
        (lambda path: path.touch() or os.truncate(path, 2**30), "too large"),
        (lambda path: path.symlink_to(path), "unreadable"),
        (os.mkfifo, "not a regular file"),
    ],
)
def test_a_file_that_cannot_be_shown_does_not_look_new(tmp_path, make, words):
    make(tmp_path / "f")
    for ask in (shown(tmp_path, "Write", file_path="f", content="x"), patch(tmp_path, "*** Add File: f\n+x")):
        assert ask.summary == "Overwrite f"
        assert words in ask.detail and "is lost" in ask.detail


def test_a_link_names_the_file_that_is_really_written(tmp_path):
    (project := tmp_path / "project").mkdir()
    (tmp_path / "real").write_text("old\n")
    for name, goal in (("file", "real"), ("folder", "."), ("dangling", "new")):
        (project / name).symlink_to(tmp_path / goal)
    for name, goal in (("file", "real"), ("folder/real", "real"), ("dangling", "new")):
        assert f"symbolic link to {tmp_path / goal}." in shown(project, "Write", file_path=name, content="x").detail
    assert "link" not in shown(project / "folder", "Write", file_path="real", content="x").detail
    assert drawn(patch(project, "*** Delete File: file"), "removed") == []


def test_an_edit_shows_each_place_that_it_changes(tmp_path):
    (tmp_path / "big").write_text(LARGE)
    ask = shown(tmp_path, "Edit", file_path="big", old_string="000 of", new_string="k of", replace_all=True)
    assert drawn(ask, "added") == [f"line {number}k of the old text" for number in range(1, 12)]
    (tmp_path / "dos").write_bytes(b"a\r\nb\r\nc\r\n")
    assert drawn(shown(tmp_path, "Edit", file_path="dos", old_string="a\nb", new_string="a\nB"), "added") == ["B\r"]
    assert drawn(shown(tmp_path, "Edit", file_path="dos", old_string="b", new_string=""), "added") == []
    assert "every" in shown(tmp_path, "Edit", file_path="dos", old_string="z", new_string="y", replace_all=True).detail


def test_a_notebook_edit_shows_the_cell_that_it_takes_away(tmp_path):
    cells = [{"id": "one", "source": ["a = 1\n", "b = 2"]}, {"source": "c = 3"}]
    (tmp_path / "n.ipynb").write_text(json.dumps({"cells": cells}))

    def changed(**arguments):
        ask = shown(tmp_path, "NotebookEdit", notebook_path="n.ipynb", new_source="a = 1", **arguments)
        return drawn(ask, "removed"), drawn(ask, "added")

    assert changed(cell_id="one") == (["b = 2"], [])
    assert changed(cell_id="cell-1", edit_mode="delete") == (["c = 3"], [])
    assert changed(cell_id="one", edit_mode="insert", cell_type="code") == ([], ["a = 1"])


def test_a_patch_shows_what_it_deletes_and_what_a_move_replaces(tmp_path):
    for name in "abc":
        (tmp_path / name).write_text(f"-- {name}\n")
    ask = patch(tmp_path, " *** Delete File: a\n*** Update File: b\n*** Move to: c\n--- b\n+++ new")
    assert ask.summary == "Delete a, Move b → c"
    assert (drawn(ask, "removed"), drawn(ask, "added")) == (["-- a", "-- c", "-- b"], ["++ new"])


TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "\n", "c", "\r", "\f", "\u2028", "-- d\n"]), max_size=30).map("".join)


@given(TEXTS, TEXTS, st.sampled_from([0, 10**6]))
def test_git_turns_the_old_text_into_the_new_with_the_diff(tmp_path_factory, before, after, limit):
    file = tmp_path_factory.mktemp("diff") / "f"
    file.write_bytes(before.encode())
    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(file_changes, "MAX_COMPARED_PAIRS", limit)
        diff = file_changes.unified_diff("f", before, after)
    if diff:
        text, env = "\n".join([*diff, ""]).encode(), {"PATH": os.defpath}
        subprocess.run(["git", "apply", "-p0"], input=text, cwd=file.parent, env=env, check=True, capture_output=True)
    assert file.read_bytes() == after.encode()


def test_a_patch_in_an_unknown_folder_claims_nothing_of_the_disk(tmp_path):
    patch = {"command": "*** Begin Patch\n*** Add File: k\n+new\n*** End Patch"}
    ask = requested("codex", {"tool_name": "apply_patch", "tool_input": patch, "cwd": str(tmp_path)}, None)
    assert "did not tell which folder" in ask.detail and "Creates" not in ask.detail
