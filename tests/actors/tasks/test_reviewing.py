import pytest

from talkak.actors.common.weakened_tests import with_warnings
from talkak.proto.messages.tasks import ChangedFile

ODD_NAME = 'a "b"\t한글 *.txt'


def test_a_review_has_every_kind_of_change_and_disturbs_nothing(talkak, repo):
    repo.commit(repo.root, {"test_a.py": "def test_one():\n    pass\n", "old.txt": "moved\n" * 20})
    pane, folder = repo.task("work")
    repo.commit(repo.root, {"on-main.txt": "not this pane's\n"})
    repo.commit(folder, {"committed.txt": "one\n"})
    (folder / "old.txt").rename(folder / "new.txt")
    (folder / "test_a.py").unlink()
    (folder / "README.md").write_text("\x1b[31mred\n")
    (folder / ODD_NAME).write_text("diff --git a/x b/x\n")
    (folder / "logo.png").write_bytes(b"\x89PNG\0\0")
    (folder / "long.txt").write_text("x\n" * 30_000)
    (folder / "wide.txt").write_text("x" * 3_000_000)
    (folder / ".env").write_text("ignored")
    repo.git("init", "empty-repo", at=folder)
    before = repo.state(folder)

    files = {file["path"]: file for file in talkak.json("review", pane)["files"]}
    assert {path: (file["status"], file["not_drawn"]) for path, file in files.items()} == {
        "committed.txt": ("added", None),
        "new.txt": ("renamed", None),
        "test_a.py": ("deleted", None),
        "README.md": ("modified", None),
        ODD_NAME: ("added", None),
        "logo.png": ("added", "binary"),
        "long.txt": ("added", "huge"),
        "wide.txt": ("added", "huge"),
    }
    assert files[ODD_NAME]["diff"] == "@@ -0,0 +1 @@\n+diff --git a/x b/x\n"
    assert files["test_a.py"]["warnings"] == ["Test file deleted", "Test deleted: test_one"]
    printed = talkak.run("review", pane).stdout
    assert "red" in printed and "\x1b" not in printed
    assert repo.state(folder) == before


def test_an_ordinary_pane_is_compared_with_where_it_began_and_no_repo_filter_runs(talkak, repo):
    pane = talkak.pane(repo.project, "cat")
    repo.commit(repo.root, {"later.txt": "x\n", ".gitattributes": "* filter=spy\n"})
    repo.git("config", "filter.spy.clean", f"touch {repo.root}/ran; cat")
    repo.git("config", "filter.spy.required", "true")
    (repo.root / "poem.txt").write_text("short\n")
    assert [f["path"] for f in talkak.json("review", pane)["files"]] == [".gitattributes", "later.txt", "poem.txt"]
    assert not (repo.root / "ran").exists()


def test_a_repo_with_no_commit_is_all_new_and_a_plain_folder_is_refused(talkak):
    project = talkak.project()
    pane = talkak.pane(project, "cat")
    assert "not in a git repo" in talkak.fails("review", pane)
    talkak.git(project.folders[0], "init")
    assert talkak.json("review", pane)["files"] == []
    (talkak.root / "work" / project.name / "a.txt").write_text("a\n")
    assert [file["path"] for file in talkak.json("review", pane)["files"]] == ["a.txt"]
    assert "No agent runs" in talkak.fails("comment", pane, "a.txt:1", "Why?")


@pytest.mark.parametrize(
    ("diff", "warnings"),
    [
        ("+@pytest.mark.skip(reason='x')\n def test_a():", ["Newly skipped: @pytest.mark.skip(reason='x')"]),
        ("-it('adds', () => {\n+it.skip('adds', () => {", ["Newly skipped: it.skip('adds', () => {"]),
        ('-test("adds", () => {})', ["Test deleted: adds"]),
        ("-func TestAdd(t *testing.T) {\n+\tt.Skip()", ["Test deleted: TestAdd", "Newly skipped: t.Skip()"]),
        (" #[test]\n+#[ignore]\n fn adds() {", ["Newly skipped: #[ignore]"]),
        ("-@Test\n-void adds() {\n-}", ["Test deleted: adds"]),
        ("-def test_a():\n+def test_a(tmp_path):", []),
        ("-@skip\n+    @skip\n+# pytest.skip() would be wrong\n+rows.skip(3)", []),
    ],
)
def test_weakened_tests_are_pointed_out(diff, warnings):
    assert with_warnings([ChangedFile(path="t", status="modified", diff=diff)])[0].warnings == warnings


def test_a_test_that_moved_is_not_reported():
    gone = ChangedFile(path="test_a.py", status="deleted", diff="-def test_a():")
    arrived = ChangedFile(path="test_b.py", status="modified", diff="+def test_a():")
    assert [file.warnings for file in with_warnings([gone, arrived])] == [[], []]
