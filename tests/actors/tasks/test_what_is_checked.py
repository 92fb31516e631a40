"""A pass is of the very files that are merged."""

import subprocess
import sys

import pytest

# As setuptools writes one for an editable install of a flat layout.
FINDER = """
import sys
from importlib.machinery import PathFinder

class Finder:
    def find_spec(name, path=None, target=None):
        places = {{"shop": "{folder}", "shop.tax": "{folder}/shop"}}
        return PathFinder.find_spec(name, [places[name]]) if name in places else None

sys.meta_path.append(Finder)
"""


def environment(venv):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    return next(venv.glob("lib/*/site-packages"))


def test_a_check_that_repairs_a_tracked_file_gives_no_pass(repo):
    repo.settings(checks={"command": "perl -pi -e s/untidy/tidy/ poem.txt"})
    _, folder = repo.task("work")
    (folder / "poem.txt").write_text("untidy\n")
    assert "not with it. The check changed the tracked poem.txt" in repo.refusal(folder)
    (folder / "poem.txt").write_text("tidy\n")
    assert repo.merge().check == "passed"


def test_a_set_up_that_rewrites_a_file_of_the_base_too_is_named_as_the_cause(repo):
    _, folder = repo.task("work")
    (folder / "a.txt").write_text("a\n")
    repo.settings(checks={"command": "git checkout poem.txt"}, tasks={"setup": "echo locked >> poem.txt"})
    said = repo.refusal(folder)
    assert "The set-up command changed the tracked poem.txt" in said and "Fix main" not in said


@pytest.mark.parametrize("install", ["path", "finder"])
def test_python_imports_the_merged_files_and_only_build_products_of_the_users_checkout(talkak, repo, install):
    packages = environment(repo.root / "build/venv")
    (packages / "shop_finder.py").write_text(FINDER.format(folder=repo.root / "src"))
    (packages / "shop.pth").write_text(f"{repo.root}/src\n" if install == "path" else "import shop_finder\n")
    script = "import shop.tax, shop._version; assert shop.works"
    makefile = f"all:\n\t{repo.root}/build/venv/bin/python -B -c '{script}'\n"
    files = {"src/shop/__init__.py": "works = True\n", "src/shop/tax.py": "", "src/.gitignore": "_version.py\n"}
    repo.commit(repo.root, {"Makefile": makefile, **files})
    (repo.root / "src/shop/_version.py").touch()
    repo.settings(checks={"command": "make"})
    pane, folder = repo.task("work")
    for fault in ("echo works = False > src/shop/__init__.py", "git mv src/shop/tax.py src/shop/vat.py", "rm -r src"):
        repo.sh(fault, folder)
        assert "and not with it" in repo.refusal(folder), fault
        assert "The check failed" in talkak.fails("check", pane), fault
        repo.git("reset", "--hard", at=folder)
    repo.sh("mkdir src/shop/tax; git mv src/shop/tax.py src/shop/tax/__init__.py", folder)
    assert repo.merge().check == "passed"


def test_the_users_own_sitecustomize_still_runs(repo):
    _, folder = repo.task("work")
    repo.commit(folder, {"own/sitecustomize.py": "ran = True\n"})
    script = "import sitecustomize; assert sitecustomize.ran"
    repo.settings(checks={"command": f"PYTHONPATH=$PYTHONPATH:own {sys.executable} -B -c '{script}'"})
    assert repo.merge().check == "passed"


def test_a_check_that_leads_into_the_users_checkout_is_refused(repo):
    repo.commit(repo.root, {"packages/lib/index.js": "", ".gitignore": "node_modules\n"})
    repo.sh("mkdir -p node_modules/@x node_modules/left-pad; ln -s ../../packages/lib node_modules/@x/lib")
    _, folder = repo.task("work")
    (folder / "a.txt").write_text("a\n")
    repo.settings(checks={"command": f"cd {repo.root} && ./gauntlet"})
    assert "would test those files" in repo.refusal(folder)
    repo.settings(checks={"command": "test -d node_modules"}, tasks={"setup": f"ln -s {repo.root}/node_modules ."})
    assert "Through the link node_modules/@x/lib," in repo.refusal(folder)
    (repo.root / "node_modules/@x/lib").unlink()
    assert repo.merge().check == "passed"


def test_a_set_up_does_not_leave_the_users_python_pointing_at_a_deleted_folder(repo):
    venv = repo.talkak.folder() / "venv"
    pointer = environment(venv) / "shop.pth"
    _, folder = repo.task("work")
    (folder / "a.txt").write_text("a\n")
    repo.settings(checks={"command": "true"}, tasks={"setup": f". {venv}/bin/activate; echo $PWD/src > {pointer}"})
    assert "an environment of its own" in repo.refusal(folder)
    assert pointer.read_text() == f"{repo.root}/src\n"


def test_a_command_that_drops_a_failure_is_refused_before_it_runs(talkak, repo):
    pane, folder = repo.task("work")
    (folder / "a.txt").write_text("a\n")
    repo.settings(checks={"command": f"touch {repo.root}/ran\nfalse && true\ntrue"})
    said = repo.refusal(folder)
    assert "Join all of its steps with `&&`" in said and "main" not in said
    assert not (repo.root / "ran").exists()
    assert "false && true ⏎ true`. The check would go on" in talkak.fails("check", pane)
