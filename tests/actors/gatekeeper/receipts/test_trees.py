import asyncio
import subprocess

import pytest

from talkak.actors.gatekeeper.receipts.trees import top_of, touched, within
from tests.support.waiting import eventually


def shell(folder, line):
    subprocess.run(line, shell=True, cwd=folder, check=True, env={"PATH": "/usr/bin:/bin", "HOME": str(folder)})


def changed_by(tree, line):
    """Stamps come from the file system's own clock, which is coarser than the process's."""

    def stamp():
        (tree.parent / "clock").touch()
        return (tree.parent / "clock").stat().st_ctime

    before = stamp()
    since = eventually(lambda: (now := stamp()) > before and now)
    shell(tree, line)
    return sorted(within(str(tree), path) for path in asyncio.run(touched(str(tree), since)))


@pytest.fixture
def tree(tmp_path):
    folder = tmp_path.resolve() / "my 트리"
    folder.mkdir()
    shell(folder, "mkdir src data; touch src/a.py src/b.py 'src/결제 1.py' data/rates.csv; echo gen/ > .gitignore")
    return folder


def test_in_a_repo_tracked_files_and_new_code_count(tree):
    shell(tree, "git init -q && git add .")
    line = "echo 1 > 'src/결제 1.py'; rm -r data; touch new.py report.xml; mkdir gen; touch gen/made.py"
    assert changed_by(tree, line) == ["data/rates.csv", "new.py", "src/결제 1.py"]
    assert top_of(str(tree / "src")) == top_of(str(tree / "src"), [str(tree / "src"), str(tree)]) == str(tree)
    assert top_of(str(tree / "src"), [str(tree / "src")]) == str(tree / "src")


def test_looking_runs_no_program_of_the_repo(tree):
    shell(tree, "git init -q && git add . && echo '* filter=x' > .git/info/attributes")
    shell(tree, "git config filter.x.clean 'touch ../ran' && git config core.fsmonitor 'touch ../ran'")
    assert changed_by(tree, "touch src/a.py") == ["src/a.py"]
    assert not (tree.parent / "ran").exists()


def test_without_git_code_counts(tree):
    assert changed_by(tree, "echo 1 > src/a.py; mkdir node_modules; touch node_modules/x.js out.log") == ["src/a.py"]
    assert top_of(str(tree / "src"), [str(tree)]) == str(tree)


def test_a_neighbour_and_a_worktree_inside_are_other_trees():
    assert [within("/a", path) for path in ("/a/b.py", "/ab/c.py", "/a/.claude/worktrees/x/b.py")] == [
        "b.py",
        None,
        None,
    ]
