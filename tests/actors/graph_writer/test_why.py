import time
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from talkak.actors.graph_writer.why.blame import line_before
from talkak.proto.messages.commits import Why
from talkak.proto.messages.workspace import ProjectAdd
from tests.support.graph import Work, commit, settle


def why(talkak, path, line):
    found = talkak.call(Why(path=str(path), line=line))
    return found.commit, found.session, found.prompt


def test_a_line_leads_to_the_prompt_that_wrote_it_and_to_no_other(talkak):
    repo = Path(talkak.project(git=True).folders[0])
    file = repo / "src/app 1.js"
    old = commit(talkak, repo, "By hand", {"src/app 1.js": "function a() {\n  one();\n}\n"})
    writer, committer = Work(talkak, repo), Work(talkak, repo)
    writer.prompt("Add b").write(file, file.read_text() + "function b() {\n  two();\n}\n")
    writer.prompt("Add c").write(file, file.read_text() + "function c() {\n  three();\n}\n")
    writer.prompt("Note it").shell("echo '// noted' >> 'src/app 1.js'")
    file.write_text(file.read_text() + "// typed by the user\n")
    committer.prompt("Commit").shell("git commit -qam 'Add b and c'")
    head = talkak.git(repo, "rev-parse", "HEAD")
    settle(talkak)
    assert [why(talkak, file, line) for line in (2, 3, 5, 6, 8, 9, 11)] == [
        *[(old, None, None)] * 2,
        *[(head, writer.session, "Add b")] * 2,
        *[(head, writer.session, "Add c")] * 2,
        (head, committer.session, None),
    ]
    assert why(talkak, file, 10) == (head, writer.session, "Note it")

    writer.prompt("A header").write(file, "// header\n" + file.read_text())
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    settle(talkak)
    assert why(talkak, file, 1) == (None, writer.session, "A header")
    told = talkak.json("why", "app 1.js:6:3", cwd=file.parent)
    assert (told["commit"], told["session"], told["prompt"]) == (head, writer.session, "Add b")
    assert talkak.run("why", f"{file}:3").stdout.count("unknown") == 2


def test_a_line_is_followed_through_a_worktree_a_rebase_and_a_rename(talkak, tmp_path):
    repo, tree = Path(talkak.project(git=True).folders[0]), tmp_path / "tree"
    talkak.git(repo, "worktree", "add", "-b", "task", tree)
    work = Work(talkak, tree).prompt("Make it").write('옛 "old".py', "first = 1\nsecond = 2\n")
    work.shell("git add -A && git commit -m Made")
    commit(talkak, repo, "Meanwhile", {"other": "1\n"})
    settle(talkak)
    talkak.git(tree, "rebase", "main")
    talkak.git(repo, "merge", "task")
    rebased = talkak.git(repo, "rev-parse", "HEAD")
    talkak.git(repo, "worktree", "remove", tree)
    talkak.git(repo, "mv", '옛 "old".py', "new.py")
    commit(talkak, repo, "Rename")
    settle(talkak)
    assert why(talkak, repo / "new.py", 2) == (rebased, work.session, "Make it")


def test_a_line_that_an_agent_wrote_long_ago_and_the_user_retyped_is_not_the_agents(talkak):
    repo = Path(talkak.project(git=True).folders[0])
    Work(talkak, repo, time.time() - 86400).prompt("Long ago").write("a.py", "retries = 3\n")
    commit(talkak, repo, "Without it", {"a.py": "other = 1\n"})
    retyped = commit(talkak, repo, "Retyped", {"a.py": "other = 1\nretries = 3\n"})
    settle(talkak)
    assert why(talkak, repo / "a.py", 2) == (retyped, None, None)


def test_what_cannot_be_known_or_asked_is_said_plainly(talkak):
    origin, clone, plain = talkak.folder(git=True), talkak.folder(), Path(talkak.project().folders[0])
    commit(talkak, origin, "Second")
    talkak.git(clone, "clone", "--depth=1", origin.as_uri(), ".")
    talkak.call(ProjectAdd(folder=str(clone)))
    found = talkak.call(Why(path=str(clone / "README.md"), line=1))
    assert found.commit is None and "shallow" in found.note
    (plain / "a.txt").write_text("one\n")
    assert why(talkak, plain / "a.txt", 1) == (None, None, None)
    assert "no line 2" in talkak.fails("why", "a.txt:2", cwd=plain)
    assert "is not FILE:LINE" in talkak.fails("why", "a.txt", cwd=plain)
    assert "There is no file" in talkak.fails("why", "b.txt:1", cwd=plain)
    assert "in no project" in talkak.fails("why", "README.md:1", cwd=origin)


@given(*[st.lists(st.sampled_from("abc"), max_size=12)] * 2)
def test_lines_map_back_to_equal_lines_in_order(old, new):
    pairs = [(was, now) for now in range(len(new)) if (was := line_before(old, new, now)) is not None]
    assert all(old[was] == new[now] for was, now in pairs)
    assert [was for was, _ in pairs] == sorted({was for was, _ in pairs})
    assert [line_before(new, new, n) for n in range(len(new))] == list(range(len(new)))
