import pytest

from talkak.actors.gatekeeper.receipts.files.relevant_files import matters
from talkak.actors.gatekeeper.receipts.files.trees import top_of, within
from talkak.actors.gatekeeper.receipts.runs.line_steps import folder_of, parse_line

MATTER = """src/a.py tests/data/expected.txt expected.txt templates/mail.md app/templates/logo.svg requirements.txt
src/prompt.md tests/fixtures/run.log ui/__snapshots__/a.png config.json Makefile notes.py src/license.py todo/app.py"""
DO_NOT = """README.md tests/README.md docs/guide.html shot.png NOTES.txt plan.md pr_body.txt test.log LICENSE .gitignore
pkg/__pycache__/a.cpython-311.pyc .coverage .a.py.swp a.py~ tmp/try.py debug_cart.py .github/workflows/ci.yml"""


def test_what_a_check_can_read_matters():
    assert [path for path in MATTER.split() if not matters(path)] == []
    assert [path for path in DO_NOT.split() if matters(path)] == []


@pytest.mark.parametrize(
    ("line", "folder"),
    [
        ("pytest", "/repo"),
        ("cd ../other && pytest", "/other"),
        ("(cd a && make); pytest", "/repo"),
        ("git -C ../other commit -C HEAD", "/other"),
        ("make -C web test", "/repo/web"),
        ("npm --prefix=/other test", "/other"),
        ("cargo test --manifest-path /other/Cargo.toml", "/other"),
        ('cd "$(git rev-parse --show-toplevel)" && pytest', "/repo"),
        ("pytest -q ../other/tests", "/other/tests"),
        ("/other/.venv/bin/python -m pytest /repo/tests --junitxml /tmp/r.xml", "/repo"),
        ("pytest .worktrees/x", "/repo/.worktrees/x"),
        ("cd $WHERE && pytest", ""),
    ],
)
def test_a_run_has_the_folder_that_it_ran_in(line, folder):
    assert folder_of(parse_line(line, "/repo")[-1]) == folder


def test_a_tree_is_the_checkout_unless_the_grant_is_inside_it(tmp_path):
    repo, source = tmp_path.resolve(), tmp_path.resolve() / "src"
    source.mkdir()
    assert top_of(str(source), [str(repo)]) == str(repo)
    (repo / ".git").mkdir()
    assert top_of(str(source)) == top_of(str(source), [str(source), str(repo)]) == str(repo)
    assert top_of(str(source), [str(source)]) == str(source)


def test_a_neighbour_and_a_worktree_inside_are_other_trees():
    paths = ("/a/b.py", "/ab/c.py", "/a/.claude/worktrees/x/b.py")
    assert [within("/a", path) for path in paths] == ["b.py", None, None]
