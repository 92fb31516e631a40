"""Ways in which a check that runs in a worktree would test the user's own checkout in its place."""

import contextlib
import re
from pathlib import Path

from talkak.actors.common.checkouts import common_dir
from talkak.actors.common.shell import TooComplex, parse
from talkak.proto.errors import Refused

_PYTHON_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
# Below a folder of programs. The second is for pyenv, and the third for asdf and mise.
_PACKAGE_FOLDERS = ("../lib", "../versions/*/lib", "../installs/python/*/lib")


def main_checkout(folder: Path) -> Path | None:
    """None unless `folder` is a linked worktree."""
    repo = common_dir(folder)
    return repo.parent if repo and repo.name == ".git" and repo.parent != folder else None


def refuse_going_there(command: str, folder: Path, checkout: Path) -> None:
    with contextlib.suppress(TooComplex):
        for step in parse(re.sub(r"~(?=/)|\$HOME\b|\$\{HOME\}", lambda _: str(Path.home()), command), str(folder)):
            if step.cwd and Path(step.cwd).is_relative_to(checkout) and not Path(step.cwd).is_relative_to(folder):
                raise Refused(
                    f"The check goes into {checkout}, so it would test those files and not these. "
                    "Write it with relative paths."
                )


def is_python_project(folder: Path) -> bool:
    return any(any(folder.glob(f"{depth}{name}")) for depth in ("", "*/", "*/*/") for name in _PYTHON_PROJECT_FILES)


def python_path(command: str, search_path: str, folder: Path, checkout: Path) -> list[str]:
    """After `pip install -e`, Python imports from `checkout` wherever it runs. Returns the same places in `folder`."""
    named = [Path(word).expanduser() for word in re.findall(r"~?/\S*/bin(?=/)", command.replace("$HOME", "~"))]
    programs = {*map(Path, search_path.split(":")), *named, Path.home() / ".local/bin"}
    packages = [
        found for top in programs for lib in _PACKAGE_FOLDERS for found in top.glob(f"{lib}/python3*/*-packages")
    ]
    places: list[Path] = []
    for installed in packages:
        for file in installed.glob("*.pth"):
            places += map(Path, file.read_text(errors="replace").splitlines())
        for file in installed.glob("__editable__*_finder.py"):  # it maps each package's name to its folder
            mapping = "".join(re.findall(r"(?m)^MAPPING\b.*", file.read_text(errors="replace")))
            places += [Path(package).parent for package in re.findall(r"'(/[^']+)'", mapping)]
    inside = [folder / place.relative_to(checkout) for place in places if place.is_relative_to(checkout)]
    return [str(place) for place in dict.fromkeys(inside) if place.is_dir()]
