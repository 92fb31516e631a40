"""A set-up such as `pip install -e .` points the user's own Python at a folder that is deleted after the check."""

import contextlib
import os
import re
from pathlib import Path

from talkak.actors.tasks.wording import few_paths
from talkak.proto.errors import Refused

# Below a folder of programs. The second is for pyenv, and the third for asdf and mise.
_PACKAGE_FOLDERS = ("../lib", "../versions/*/lib", "../installs/python/*/lib")
_POINTERS = ("*.pth", "*.egg-link", "__editable__*.py", "_editable_*.py", "*.dist-info/direct_url.json")


def repair_and_refuse(setup: str, search_path: str, copy: Path, checkout: Path) -> None:
    """Point each environment that leads to `copy` at `checkout`, and raise if there was one."""
    named = re.findall(r"~?/\S*/bin(?=/)", re.sub(r"\$[{(]?HOME[})]?", "~", setup))
    programs = {Path(os.path.expanduser(top)) for top in (*search_path.split(":"), *named, "~/.local/bin")}  # noqa: PTH111
    packages = {
        found.resolve()
        for top in programs
        for lib in _PACKAGE_FOLDERS
        for found in top.glob(f"{lib}/python3*/*-packages")
    }
    repaired = set()
    for folder in (folder for folder in packages if not folder.is_relative_to(copy)):
        for file in (file for pattern in _POINTERS for file in folder.glob(pattern)):
            with contextlib.suppress(OSError):
                if bytes(copy) in (text := file.read_bytes()):
                    repaired.add(str(folder))
                    file.write_bytes(text.replace(bytes(copy), bytes(checkout)))
    if repaired:
        raise Refused(
            f"The set-up command installed the merge's temporary folder into your own {few_paths(repaired)}. Talkak "
            f"has pointed that at {checkout}. Give each worktree an environment of its own, as with "
            "`python3 -m venv .venv && .venv/bin/pip install -e .`, and use that in the check."
        )
