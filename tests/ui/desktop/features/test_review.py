from pathlib import Path

import pytest

from talkak.proto.errors import Refused
from talkak.proto.messages.checkpoints import CheckpointTake
from talkak.proto.messages.tasks import ReviewGet, ReviewRevert, TaskNew
from talkak.ui.desktop.features.review.rows import FileRows
from talkak.ui.desktop.features.review.scope_bar import SINCE_LAST_LOOK
from tests.support.window import open_window

ACTORS = (
    "pty_bridge",
    "claude_wrapper",
    "tasks",
    "checkpoints",
    "hook_tailer",
    "gatekeeper",
    "transcript_scanner",
    "graph_writer",
)
LINES = ["def total():", '    """Adds.', *(f"    note {n}" for n in range(60)), '    """', "    return 1"]


@pytest.fixture
def task(talkak):
    project = talkak.project(git=True)
    root = Path(project.folders[0])
    for name in ("cart.py", "gone.txt", "moved [1].txt"):
        (root / name).write_text("\n".join(LINES if name == "cart.py" else [name] * 9) + "\n")
    talkak.git(root, "add", ".")
    talkak.git(root, "commit", "-m", "Cart")
    pane = talkak.call(TaskNew(project=project.id, name=project.name, command=["cat"]))
    Path(pane.cwd, "cart.py").write_text("\n".join([*LINES[:-1], "    return 2"]) + "\n")
    Path(pane.cwd, "new.txt").write_text("fresh\n")
    return pane


def review(window):
    window.until(lambda: window.api.model.tasks)
    window.press("Mod+L")
    window.wait_for_text("return 2")
    page = window.api.navigator.pages.views["review"]
    assert window.window.focusWidget() is page.diff and page.diff.current.line.kind == "removed"
    return page


def test_a_hunk_that_starts_inside_a_docstring_is_coloured_from_the_whole_file(talkak, task):
    with open_window(talkak) as window:
        diff = review(window).diff

        def tones(number, text):
            colours = diff.painter.colours.get((diff.files[0], False))
            return {part.strip(): tone for part, tone in colours.runs(number, text)} if colours else {}

        window.until(lambda: tones(64, "    return 2").get("return") == "special")
        assert tones(62, "    note 59") == {"note 59": "success"}


def test_context_opens_on_demand_and_a_viewed_file_stays_folded_until_it_changes(talkak, task):
    with open_window(talkak) as window:
        page = review(window)
        assert "note 57" not in page.diff.text()
        window.press("Home", "Down", "Return", "B")
        assert "note 38\n" in page.diff.text() and "note 37" not in page.diff.text()
        assert "    return 1     return 2" in page.diff.text()
        window.press("V")
        assert page.diff.text() == "cart.py\nnew.txt\nfresh"
    with open_window(talkak) as window:
        window.until(lambda: window.api.model.tasks)
        window.press("Mod+L")
        window.wait_for_text("cart.py\nnew.txt\nfresh")
        Path(task.cwd, "cart.py").write_text("return 3\n")
        window.click("Refresh")
        window.wait_for_text("return 3")


def test_only_what_changed_since_the_last_look_can_be_shown(talkak, task):
    talkak.call(CheckpointTake(folder=task.cwd))
    with open_window(talkak) as window:
        page = review(window)
        window.press("Escape")
        Path(task.cwd, "later.txt").write_text("afterwards\n")
        window.press("Mod+L")
        page.scope.chooser.choose(SINCE_LAST_LOOK)
        window.until(lambda: page.diff.text() == "later.txt\nafterwards")


def test_why_and_revert_act_on_the_line_and_the_file_at_the_cursor(talkak, task):
    with open_window(talkak) as window:
        page = review(window)
        window.press("Up", "W")
        window.wait_for_text("Cart", window.api.navigator.panels)
        window.press("Escape", "U", "Return")
        window.until(lambda: page.diff.text() == "new.txt\nfresh")
    [kept] = talkak.home.trash.glob(f"*-{task.worktree}-*/cart.py")
    assert kept.read_text().endswith("return 2\n")


def test_revert_takes_back_each_kind_of_change_and_refuses_what_was_not_seen(talkak, task):
    Path(task.cwd, "gone.txt").unlink()
    talkak.git(task.cwd, "mv", "moved [1].txt", "there.txt")
    seen = {file.path: file for file in talkak.call(ReviewGet(pane=task.worktree)).files}
    assert [file.status for file in seen.values()] == ["modified", "deleted", "added", "renamed"]
    Path(task.cwd, "new.txt").write_text("edited\n")
    with pytest.raises(Refused, match="changed since you looked"):
        talkak.call(ReviewRevert(pane=task.worktree, path="new.txt", digest=seen["new.txt"].digest))
    assert "not among the changed files" in talkak.fails("revert", task.worktree, "../cart.py")
    for path in seen:
        talkak.run("revert", task.worktree, path)
    assert talkak.json("review", task.worktree)["files"] == []
    assert "there.txt" not in talkak.git(task.cwd, "ls-files")
    assert sorted(file.name for file in talkak.home.trash.glob(f"*-{task.worktree}-*/*")) == [
        "cart.py",
        "new.txt",
        "there.txt",
    ]


@pytest.mark.parametrize("kept", [slice(1, None), slice(0, -1), slice(None, None, 9), slice(20, 40)])
def test_with_every_gap_opened_the_rows_are_both_versions_with_their_numbers(talkak, task, kept):
    new = [*LINES[kept][:5], "inserted", *LINES[kept][5:]]
    Path(task.cwd, "cart.py").write_text("\n".join(new) + "\n")
    file = FileRows(talkak.call(ReviewGet(pane=task.worktree, whole=True)).files[0])
    while gaps := [row.hidden for row in file.rows({}, side_by_side=False) if row.kind == "gap"]:
        file.open_gap(gaps[0])
    lines = [row.line for row in file.rows({}, side_by_side=False) if row.kind == "line"]
    assert [(line.old, line.text) for line in lines if line.old] == list(enumerate(LINES, 1))
    assert [(line.new, line.text) for line in lines if line.new] == list(enumerate(new, 1))


def test_nothing_unseen_is_accepted_and_a_comment_follows_its_line(talkak, task):
    talkak.call(
        TaskNew(project=task.project, name=f"{task.worktree}-next", command=["sh", "-c", "echo other > x; cat"])
    )
    with open_window(talkak) as window:
        page, cart = review(window), Path(task.cwd, "cart.py")
        window.press("Down", "Return")
        window.type("Why two?\r")
        cart.write_text("# one\n# two\n" + cart.read_text())
        window.click("Refresh")
        window.wait_for_text("Changed while you were reading: cart.py.")
        assert [comment.line for comment in page.diff.drafts.values()] == [66]
        window.press("Mod+Q")
        window.wait_for_text("You have 1 comment that no agent has been sent.")
        window.press("Escape")

        page.diff.drafts.clear()
        window.click("Refresh")
        window.click("Accept")
        window.wait_for_text("Accept again when you have looked.")
        talkak.run("task", "list")
        window.until(lambda: window.api.indicators.counts["board"] == 2)
        window.click("Accept")
        window.wait_for_text("x\nother")
        page.verdicts.arming.start(60_000)
        page.verdicts.refresh()
        window.press("A")
        window.until(lambda: window.api.indicators.counts["board"] == 1)
        assert window.api.navigator.pages.current == "review"


def test_a_review_says_what_its_lines_do_not_show(talkak, task):
    Path(task.cwd, "gone.txt").chmod(0o755)
    Path(task.cwd, "link").symlink_to("cart.py")
    Path(task.cwd, "moved [1].txt").write_bytes(b"moved [1].txt\r\n" * 9)
    assert [note for file in talkak.json("review", task.worktree)["files"] for note in file["notes"]] == [
        "It was a plain file, and is now executable.",
        "It is a symbolic link to the path that is shown.",
        "Its changed lines now end in CRLF.",
    ]
