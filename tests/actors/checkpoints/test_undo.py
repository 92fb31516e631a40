import pytest

from talkak.proto.messages.checkpoints import TurnRedo, TurnUndo
from talkak.proto.messages.workspace import ProjectAdd
from tests.support.hooked_pane import HookedPane, contents

UNTIDY = r"""
mkdir -p src/deep '결제 *'; echo a > src/deep/a.py; echo b > '결제 */b[1].py'; printf 'x\r\ny\r\n' > crlf.txt
printf '\0\1\2' > blob.bin; echo '#!/bin/sh' > run.sh; chmod +x run.sh; ln -s long.txt link; echo k > key; chmod 600 key
echo n > $'new\nline'; echo l > $'latin\xe9'; echo f > becomes_folder; echo kept > forced.log; seq 30 > long.txt
chmod 700 src; chmod 444 src/deep/a.py
git init -q nested; echo inner > nested/inner.py; git init -q empty
"""
CHANGES = r"""
rm -r src key link; mv '결제 *' moved; echo z >> crlf.txt; printf '\3' >> blob.bin; chmod -x run.sh; ln -s moved src
echo m >> $'new\nline'; rm $'latin\xe9' becomes_folder; mkdir -p becomes_folder/x; echo g > becomes_folder/x/g
echo more >> forced.log; echo changed > nested/inner.py; echo first > empty/first.py; echo 1 > -dash
"""


@pytest.mark.parametrize("in_git", [True, False])
def test_undo_and_redo_are_exact_however_the_files_were_changed(talkak, in_git):
    agent = HookedPane(talkak, talkak.project(git=in_git))
    agent.shell(UNTIDY)
    if in_git:
        agent.shell(
            "echo '*.log' > .gitignore; echo '* text eol=lf filter=x' > .gitattributes; git add -f forced.log;"
            "for key in filter.x.clean filter.x.smudge core.fsmonitor; do git config $key 'touch ../ran; cat'; done"
        )
    before, repo = contents(agent.folder), contents(agent.folder / ".git", skip=())
    agent.turn(CHANGES)
    after = contents(agent.folder)

    undone = talkak.json("undo", agent.pane)
    assert contents(agent.folder) == before
    assert {"path": "key", "status": "added", "undone": False} in undone["files"]
    assert not (agent.folder / "moved").exists()
    assert (agent.folder / "src").stat().st_mode & 0o777 == 0o700
    assert all(file.undone for file in agent.turns()[0].files)
    talkak.run("redo", agent.pane)
    assert contents(agent.folder) == after
    assert "no undo to take back" in talkak.fails("redo", agent.pane)
    assert contents(agent.folder / ".git", skip=()) == repo
    assert not (agent.folder.parent / "ran").exists()


def test_undo_walks_back_turn_by_turn_and_survives_the_users_gc(talkak, agent):
    agent.shell("echo unsaved > draft.txt; git add draft.txt")
    agent.turn("echo 1 > a.txt; git rm -qf draft.txt")
    agent.turn("echo 2 >> a.txt; echo 2 > b.txt; git add .; git commit -m Two")
    agent.turn("ls")
    agent.shell("git reflog expire --expire=now --all; git gc -q --prune=now")
    head = talkak.git(agent.folder, "rev-parse", "HEAD")
    listed = talkak.json("turns", agent.pane)
    assert [(turn["turn"], [file["path"] for file in turn["files"]]) for turn in listed] == [
        (1, ["a.txt", "draft.txt"]),
        (2, ["a.txt", "b.txt"]),
        (3, []),
    ]
    assert talkak.json("review", agent.pane, "--turn", 2)["files"][0]["diff"] == "@@ -1 +1,2 @@\n 1\n+2\n"
    assert "no turn 7" in talkak.fails("review", agent.pane, "--turn", 7)
    assert "no turn 7" in talkak.fails("undo", agent.pane, "--to", 7)

    assert "turn 2 in 1 file" in talkak.run("undo", agent.pane, "--file", "b.txt").stdout
    assert ((agent.folder / "b.txt").exists(), (agent.folder / "a.txt").read_text()) == (False, "1\n2\n")
    assert talkak.json("undo", agent.pane, "--to", 0)["turns"] == [1, 2]
    assert sorted(contents(agent.folder)) == [".gitignore", "README.md", "draft.txt", "long.txt"]
    assert "no change left to undo" in talkak.fails("undo", agent.pane)
    assert talkak.git(agent.folder, "rev-parse", "HEAD") == head

    talkak.run("redo", agent.pane)
    talkak.run("redo", agent.pane)
    assert talkak.git(agent.folder, "status", "--porcelain") == ""
    note = agent.prompt()
    assert 'undid changes that you had made, in "b.txt"' in note
    assert "put back" in note.splitlines()[-1]
    assert "at work" in talkak.fails("undo", agent.pane)
    assert agent.prompt() == ""


def test_others_edits_stay_and_an_overlap_changes_nothing(talkak, agent):
    agent.turn("sed -i 's/^3$/three/' long.txt; echo new > new.txt")
    agent.shell("sed -i 's/^3$/x/; s/^three$/THREE/; s/^20$/twenty/' long.txt")
    before = contents(agent.folder)
    assert "later edits overlap in long.txt" in talkak.fails("undo", agent.pane)
    assert contents(agent.folder) == before

    agent.shell("sed -i s/THREE/three/ long.txt; echo mine > mine.txt")
    talkak.call(TurnUndo(pane=agent.pane))
    lines = (agent.folder / "long.txt").read_text().split()
    assert (lines[2], lines[19], (agent.folder / "mine.txt").exists()) == ("3", "twenty", True)
    agent.shell("sed -i s/^10$/ten/ long.txt")
    talkak.call(TurnRedo(pane=agent.pane))
    assert {"three", "ten", "twenty"} < set((agent.folder / "long.txt").read_text().split())


def test_what_others_change_during_the_turn_is_not_the_panes(talkak, agent):
    other = HookedPane(talkak, agent.project)
    agent.prompt()
    other.prompt()
    agent.run("sed -i s/^3$/three/ long.txt")
    agent.turns()
    agent.shell("sed -i s/^20$/twenty/ long.txt; rm README.md")
    agent.turns()
    with agent.tool("Bash", command="pytest"):
        agent.shell("mkdir __pycache__; echo c > __pycache__/a.pyc; echo mine > while_testing.py")
    with agent.tool("Bash", command="python generate.py"):
        other.write("written.py", "theirs")
        other.run("echo theirs > echoed.py")
        agent.shell("echo ours > generated.py")
    agent.stop()
    other.stop()
    assert agent.changed() == [["__pycache__/a.pyc", "generated.py", "long.txt"]]
    assert other.changed() == [["echoed.py", "written.py"]]
    assert "twenty" not in talkak.run("review", agent.pane, "--turn", 1).stdout

    restored = talkak.call(TurnUndo(pane=agent.pane))
    assert [file.path for file in restored.left] == ["while_testing.py"]
    assert sorted(contents(agent.folder)) == [".gitignore", "echoed.py", "long.txt", "while_testing.py", "written.py"]
    assert [line for line in (agent.folder / "long.txt").read_text().split() if line.isalpha()] == ["twenty"]


def test_an_ignored_file_is_never_overwritten_or_deleted(talkak, agent):
    agent.shell("echo secret > .env; echo old > data.csv; echo old > notes.txt; echo log > run.log")
    agent.turn("printf 'data.csv\\nnotes.txt\\n' > .gitignore; git add -f run.log")
    agent.shell("echo newer > data.csv")
    assert agent.changed() == [[".gitignore"]]
    before = contents(agent.folder)
    talkak.call(TurnUndo(pane=agent.pane))
    assert contents(agent.folder) | {".gitignore": None} == before | {".gitignore": None}

    agent.turn("rm notes.txt")
    agent.shell("echo notes.txt >> .gitignore; echo precious > notes.txt")
    assert "overlap in notes.txt" in talkak.fails("undo", agent.pane)
    assert (agent.folder / "notes.txt").read_text() == "precious\n"


def test_a_file_that_was_moved_in_is_left_as_it_may_be_the_only_copy(talkak, agent):
    agent.shell("echo secret > .env")
    agent.turn("mv .env settings.cfg; mv long.txt short.txt; echo new > tmp.log; mv tmp.log new.txt")
    (left,) = talkak.call(TurnUndo(pane=agent.pane)).left
    assert (left.path, "only copy" in left.reason) == ("settings.cfg", True)
    assert sorted(contents(agent.folder)) == [".gitignore", "README.md", "long.txt", "settings.cfg"]


def test_programs_that_mostly_read_can_write_too(talkak, agent):
    before = contents(agent.folder)
    lines = ["sed -i.bak 1d long.txt", "cp -b long.txt README.md", "uniq long.txt u", "sed -n 'w w' long.txt"]
    agent.turn(*lines, "git diff --output=p.diff", "sort -o s long.txt")
    talkak.call(TurnUndo(pane=agent.pane))
    assert contents(agent.folder) == before


def test_a_file_that_came_and_went_in_the_undone_turns_stays_gone(talkak, agent):
    agent.turn("echo 1 > scratch.txt; echo 1 > kept.txt")
    agent.turn("rm scratch.txt")
    assert [file.path for file in talkak.call(TurnUndo(pane=agent.pane, to=0)).files] == ["kept.txt"]
    assert "no change left" in talkak.fails("undo", agent.pane)


def test_an_undo_that_found_nothing_to_do_does_not_use_up_its_turn(talkak, agent):
    agent.turn("echo first > first.txt")
    agent.turn("echo 31 >> long.txt")
    agent.shell("git stash -q")
    assert "already were" in talkak.run("undo", agent.pane).stdout
    agent.shell("git stash pop -q")
    assert [talkak.json("undo", agent.pane)["turns"] for _ in range(2)] == [[2], [1]]
    assert talkak.git(agent.folder, "status", "--porcelain") == ""


def test_nothing_is_written_through_a_link_or_over_a_folder(talkak, agent, tmp_path):
    agent.shell("mkdir src; echo a > src/a.py; echo b > b")
    agent.turn("rm -r src b")
    agent.shell(f"ln -s {tmp_path} src; mkdir b; echo log > b/run.log")
    assert "overlap in b, src/a.py" in talkak.fails("undo", agent.pane)
    assert list(tmp_path.iterdir()) == []


def test_a_large_file_is_known_by_its_hash_and_left(talkak, agent):
    talkak.home.config_file.write_text("[checkpoints]\nfile_mb = 0.001\n")
    agent.turn("echo first > first.txt")
    agent.shell("seq 1000 > large.bin")
    agent.turn("seq 1001 > large.bin; echo small > small.txt")
    assert [file["not_drawn"] for file in talkak.json("review", agent.pane, "--turn", 2)["files"]] == ["huge", None]
    assert "left large.bin: it is too large" in talkak.run("undo", agent.pane).stdout
    assert ((agent.folder / "small.txt").exists(), (agent.folder / "large.bin").read_text()[-5:]) == (False, "1001\n")
    assert [file.undone for file in agent.turns()[1].files] == [False, True]
    assert talkak.json("undo", agent.pane)["turns"] == [1]


def test_a_grant_inside_a_repo_keeps_to_itself_and_to_the_repos_rules(talkak):
    repo = talkak.folder(git=True)
    (repo / "app").mkdir()
    (repo / ".gitignore").write_text("/app/out/\n")
    agent = HookedPane(talkak, talkak.call(ProjectAdd(folder=str(repo / "app"))))
    agent.turn("mkdir out; echo 1 | tee out/a ../outside a.py")
    assert agent.changed() == [["a.py"]]
    talkak.call(TurnUndo(pane=agent.pane))
    assert sorted(contents(repo)) == [".gitignore", "README.md", "app/out/a", "outside"]
