"""The rules against real repos. A set-up is run; the command under test is only judged."""

import os
import shutil
import subprocess

import pytest

from talkak.actors.gatekeeper.risk.lookup import LookNeeded
from talkak.actors.gatekeeper.risk.policy import Policy
from talkak.actors.gatekeeper.risk.rules import risks

START = """
    git init -q --bare -b main origin.git; git clone -q origin.git home/shop 2>/dev/null; cd home/shop
    git symbolic-ref HEAD refs/heads/main; git remote set-url origin ../../origin.git
    mkdir src; seq 30 > src/app.py; echo a > README.md
    printf '%s\\n' data/ .env '*.db' node_modules/ dist/ odd/ vendor/ logs/ > .gitignore
    git add .; git commit -qm Start; git push -qu origin main; git remote set-head origin main
"""
EDIT = "echo x >> src/app.py"
TOPIC = f"git checkout -qb topic; {EDIT}; git commit -qam One; echo y > new; git add new; git commit -qm Two"
LEFT = f"{TOPIC}; git checkout -q main"
MOVED_ON = "sed -i.old 1d src/app.py; rm src/*.old; git commit -qam Other"
SQUASHED = f"{LEFT}; {MOVED_ON}; git merge -q --squash topic; git commit -qm Squash; {EDIT}; git commit -qam Later"
DATA = "mkdir -p data/raw; echo 1 > data/raw/a.csv"
NESTED = "git clone -q ../../origin.git vendor/lib"
SUBMODULE = """git -c protocol.file.allow=always submodule -q add "$PWD/../../origin.git" sub
    git commit -qm Sub; echo x > sub/README.md"""
SCRATCH = "mkdir -p $TMPDIR/try; echo 1 > $TMPDIR/try/notes.txt"
CLONE = "git clone -q ../../origin.git $TMPDIR/try"
BUILT = "mkdir -p node_modules/x dist logs; touch node_modules/x/a.js dist/a.js logs/today"

# A set-up -> each command, with words of its reason, or None if it passes.
CASES = {
    "true": {
        "git reset --hard": None,
        "git fetch && git reset --hard origin/main && git clean -fdx": None,
        "git checkout -- . && git restore src": None,
        "git stash drop; git branch -D absent": None,
        "rm -rf src": None,
        "echo x > README.md && git checkout README.md": "README.md",
        "echo x > README.md && git checkout src/app.py": None,
        "npm run format; git checkout -- src": "earlier step",
        'cd "$OTHER" && git reset --hard': "known only when",
        "git push --force-with-lease": "branch main",
        "git checkout -b fix && git push --force-with-lease -u origin HEAD": None,
        "rm -rf ~/.cache/pip ~/other/node_modules": None,
        "git checkout README.md && git push --force-with-lease": "a branch or a file",
        "git -C ../other checkout fix && git push --force-with-lease": "known only when",
        "cp .env.sample .env": None,
        "rm -rf ~/notes": "outside the project",
        "rm -rf $TMPDIR/*": "all of",
        "rm -rf ../sh*": "root",
        "rsync -a --delete dist/ ~/site/": "outside the project",
        "rsync -a --delete src/ dist/": None,
    },
    EDIT: {
        "git reset --hard": "src/app.py",
        "rtk git checkout src/app.py": "src/app.py",
        "cd src && git restore '*.py'": "src/app.py",
        "git rm -f src/app.py": "src/app.py",
        "git checkout README.md; git clean -fd": None,
        "git stash && git reset --hard": None,
        "git commit -am Save && git reset --hard": None,
        "git commit -am Save; git reset --hard": "src/app.py",
        "git commit -m Save && git reset --hard": "src/app.py",
        "git show HEAD:src/app.py > src/app.py": "src/app.py",
        "git show HEAD:src/app.py > $TMPDIR/app.py": None,
        "git stash && git stash drop": "stash",
        "rm -rf src": None,
    },
    f"{EDIT}; git add .": {"git restore src": None, "git checkout HEAD -- src": "src/app.py"},
    "rm README.md": {"git checkout -- README.md": None},
    "echo x > notes.md": {"git clean -f": "notes.md", "git clean -fX": None, "git reset --hard": None},
    f"{EDIT}; git stash -q": {"git stash drop": "stash", "git stash apply && git stash drop": None},
    f"{EDIT}; git stash -q; git stash apply -q": {"git stash drop stash@{0}": None},
    TOPIC: {
        "git push --force-with-lease": None,
        "git push --force-with-lease origin topic:main": "branch main",
        "git checkout main && git push --force-with-lease": "branch main",
        "git checkout - && git push --force-with-lease": "known only when",
        "git push --force": "history on a remote",
        "git reset --hard HEAD~1": "commits",
        "git checkout -B topic": None,
        "git checkout main && git reset --hard origin/main": None,
        "git checkout main && git merge topic && git branch -D topic": None,
        "git checkout main; git merge topic; git branch -D topic": "topic",
    },
    f"{TOPIC}; git branch -qu origin/main; git config push.default upstream": {"git push --force-with-lease": "main"},
    f"{TOPIC}; git push -q origin topic; git remote set-head origin topic": {"git push --force-with-lease": "topic"},
    f"{LEFT}; echo mine > new": {"git branch -D topic": "topic", "git reset --hard topic": "new"},
    f"{LEFT}; git branch copy topic": {"git branch -D topic": None, "git branch -D topic copy": "topic"},
    f"{LEFT}; git push -q origin topic": {"git branch -D topic": None, "git push origin :topic": "remote"},
    f"{SQUASHED}; git push -q origin main topic": {"git push origin --delete topic": None},
    SQUASHED: {"git branch -D topic": None, "git checkout -B topic": None},
    LEFT: {
        "git checkout -B topic": "branch topic",
        "git switch -C topic origin/main": "branch topic",
        "git branch -f topic main": "branch topic",
        "git checkout -B topic topic": None,
        "git checkout -B fresh": None,
    },
    f"{LEFT}; {MOVED_ON}; git cherry-pick topic~ topic": {"git branch -D topic": None},
    f"{LEFT}; {MOVED_ON}; git cherry-pick topic~": {"git branch -D topic": "topic"},
    "git worktree add -q ../tree": {"git worktree remove --force ../tree": None},
    "git worktree add -q ../tree; echo x > ../tree/new": {"git worktree remove --force ../tree": "new"},
    f"{DATA}; echo K=1 > .env; echo 1 > app.db; echo 1 > test.db": {
        "rm -rf data": "data/raw/a.csv",
        "cd data && rm -r ./*": "data/raw/a.csv",
        "rm data/raw/*.csv": "data/raw/a.csv",
        "find . -name '*.csv' -delete": "data/raw/a.csv",
        "find . -name '*.bak' -delete": None,
        "mv data $TMPDIR/old && rm -rf $TMPDIR/old": "data/raw/a.csv",
        "rm .env": ".env",
        "cp .env.sample .env": "Overwrites .env",
        "test -f .env || cp .env.sample .env": None,
        "rm -f app.db*": "app.db",
        "rm -f test.db README.md": None,
        "git clean -fdx": "data/",
        "git clean -fd": None,
    },
    f"{BUILT}; mkdir odd; touch odd/CACHEDIR.TAG odd/x": {"rm -rf node_modules dist logs odd; git clean -fdX": None},
    "mkdir media; head -c 2000 /dev/zero > media/big; echo 1 > media/small": {"rm -r media": "media/big, which is too"},
    NESTED: {"rm -rf vendor": None, "rm -rf vendor/lib/.git": None},
    f"{NESTED}; echo x > vendor/lib/new.py": {"rm -rf vendor": "unsaved work in new.py"},
    f"{NESTED}; cd vendor/lib; {LEFT}": {"rm -rf vendor/lib": "never pushed", "rm -rf vendor/lib/.git": "never pushed"},
    "git init -q build/lib; echo x > build/lib/new.py": {"rm -rf build/lib": "new.py"},
    f"{SUBMODULE}; git config submodule.recurse true": {"git reset --hard": "submodules"},
    SUBMODULE: {
        "git reset --hard": None,
        "git rm -f sub": "README.md",
        "git submodule foreach --recursive git reset --hard": "May discard",
    },
    SCRATCH: {'rm -rf "$TMPDIR/try" $TMPDIR/tr* /tmp/absent-$$': None},
    CLONE: {"rm -rf $TMPDIR/try": None},
    f"{CLONE}; cd $TMPDIR/try; {EDIT}": {"rm -rf $TMPDIR/t*": "src/app.py", "rm -rf $TMPDIR/try/src": "src/app.py"},
    f"rm -rf .git; {DATA}": {"rm -rf data": "data/raw/a.csv", "rm -rf src": None},
}


class Machine:
    def __init__(self, root):
        self.root, self.shop = root, root / "home/shop"
        self.variables = {"HOME": str(root / "home"), "TMPDIR": str(root / "temp")}

    def sh(self, script, cwd=None):
        who = {f"GIT_{role}_{part}": "a" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", **who, **self.variables}
        subprocess.run(["sh", "-ec", script], cwd=cwd or self.shop, env=env, check=True, capture_output=True)

    def judge(self, line, at_once=False, **settings):
        policy = Policy(folders=[str(self.shop)], file_mb=0.001, **settings)
        return " ".join(risks(line, str(self.shop), self.variables, policy, at_once=at_once))


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    root = tmp_path_factory.mktemp("start")
    Machine(root).sh(f"mkdir temp; {START}", root)
    return root


@pytest.fixture
def machine(start, tmp_path, monkeypatch):
    made = Machine(shutil.copytree(start, tmp_path / "결제"))
    monkeypatch.setenv("HOME", made.variables["HOME"])
    return made


@pytest.mark.parametrize("setup", CASES, ids=range(len(CASES)))
def test_a_command_waits_only_if_something_would_be_lost(machine, setup):
    machine.sh(setup)
    said = {line: machine.judge(line) for line in CASES[setup]}
    wrong = {
        line: said[line] for line, words in CASES[setup].items() if (words not in said[line] if words else said[line])
    }
    assert wrong == {}


def test_with_no_checkpoints_only_git_keeps_anything(machine):
    assert not machine.judge("rm -rf src", checkpoints=False)
    machine.sh(f"{EDIT}; echo 1 > src/new.py")
    assert "src/app.py, src/new.py" in machine.judge("rm -rf src", checkpoints=False)
    assert not machine.judge("rm -rf src", checkpoints=False, off=["recursive_delete"])


def test_a_grant_in_the_temp_folder_is_no_scratch_folder(machine):
    machine.sh(SCRATCH)
    for line in ("rm -rf $TMPDIR/try", "rm -rf $TMPDIR/try/src", "rm -rf $TMPDIR/tr*"):
        assert "outside the project" in machine.judge(line, granted=[f"{machine.root}/temp/try"])


def test_an_added_folder_is_as_the_project(machine):
    machine.sh(f"git clone -q ../../origin.git ../lib; cd ../lib; {DATA}")
    added = [f"{machine.root}/home/lib"]
    assert not machine.judge("rm -rf ../lib/src", added=added)
    assert all(
        machine.judge(f"rm -rf {path}", added=added) for path in ("../lib", "../lib/data", "../lib/.git", "../x")
    )
    assert machine.judge("rm -rf ../lib/src", added=[machine.variables["HOME"]])


def test_looking_starts_no_program_of_the_repo_and_writes_nothing(machine):
    machine.sh(f"""{SQUASHED}; {EDIT}; git stash -q; git stash apply -q; touch README.md
        echo '* filter=x diff=x' > .git/info/attributes
        for key in filter.x.clean diff.x.textconv diff.external core.fsmonitor; do
            git config $key 'touch {machine.root}/ran; cat'
        done""")
    before = {path: path.stat().st_mtime_ns for path in machine.root.rglob("*")}
    assert not machine.judge("git branch -D topic; git stash drop; git restore README.md")
    assert {path: path.stat().st_mtime_ns for path in machine.root.rglob("*")} == before


def test_an_ordinary_command_needs_no_look(machine):
    machine.sh(BUILT)
    line = "rm -rf node_modules dist absent; rm README.md; find . -name '*.pyc' -delete; git checkout main; git push"
    assert not machine.judge(line, at_once=True)
    with pytest.raises(LookNeeded):
        machine.judge("git reset --hard", at_once=True)


def test_a_look_that_takes_too_long_is_a_reason_to_wait(machine, monkeypatch):
    monkeypatch.setattr("talkak.actors.gatekeeper.risk.disk.LOOK_SECONDS", 0)
    assert "too long" in machine.judge("git reset --hard")
    assert "too many files" in machine.judge("rm -rf src")
