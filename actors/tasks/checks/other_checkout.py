"""Ways in which a check that runs in a worktree would test the user's own checkout in its place."""

import asyncio
import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from talkak.actors.common.checkouts import common_dir, linked_worktrees
from talkak.actors.common.git import git_fields
from talkak.actors.common.shell import TooComplex, parse
from talkak.actors.tasks.checks.process import FIRST_IMPORTS
from talkak.actors.tasks.wording import few_paths
from talkak.proto.errors import Refused

LINKED_LEVELS = 2  # searched below a link into the checkout; that reaches node_modules/@scope/package
_PYTHON_SITE = Path(__file__).with_name("python_site")


@dataclass(frozen=True)
class OtherCheckout:
    root: Path
    tested: Path

    @staticmethod
    def beside(tested: Path) -> "OtherCheckout | None":
        """The repo's main checkout. None unless `tested` is a linked worktree."""
        repo = common_dir(tested)
        return OtherCheckout(repo.parent, tested) if repo and repo.name == ".git" and repo.parent != tested else None

    def python_variables(self) -> dict[str, str]:
        """They switch on python_site/sitecustomize.py. An editable install may lead into any of the checkouts."""
        checkouts = "\n".join(map(os.path.realpath, [self.root, *linked_worktrees(self.root / ".git")]))
        return {FIRST_IMPORTS: str(_PYTHON_SITE), "TALKAK_TESTED": str(self.tested), "TALKAK_CHECKOUTS": checkouts}

    def refuse_going_there(self, command: str) -> None:
        expanded = re.sub(r"~(?=/)|\$HOME\b|\$\{HOME\}", lambda _: str(Path.home()), command)
        with contextlib.suppress(TooComplex):
            if any(step.cwd and self._holds(Path(step.cwd)) for step in parse(expanded, str(self.tested))):
                raise Refused(
                    f"The check goes into {self.root}, so it would test those files and not these. "
                    "Write it with relative paths."
                )

    async def refuse_links_there(self) -> None:
        """A link to what git ignores, such as installed packages, does no harm."""
        if not (links := await asyncio.to_thread(dict, self._links(self.tested))):
            return
        tracked = await git_fields(self.root, "ls-files", "-z", "--recurse-submodules")
        sources = [self.root / path for path in tracked if not Path(path).name.startswith(".git")]
        places = {*sources, *(folder for source in sources for folder in source.parents)}
        if named := [str(link.relative_to(self.tested)) for link, target in links.items() if target in places]:
            raise Refused(
                f"Through the link {few_paths(named)}, the check would test source files in {self.root}, and not "
                "these. Let the set-up command install packages, as with `npm ci`, or copy them, as with `cp -a`."
            )

    def _links(self, folder: Path, levels: float = float("inf")) -> Iterator[tuple[Path, Path]]:
        """Each link that leads into the checkout, with its target."""
        with contextlib.suppress(OSError):
            for entry in list(os.scandir(folder)) if levels else ():
                if entry.is_symlink() and self._holds(target := Path(os.path.realpath(entry))):
                    yield Path(entry), target
                    yield from self._links(Path(entry), min(levels - 1, LINKED_LEVELS))
                elif entry.is_dir(follow_symlinks=False) and entry.name != ".git":
                    yield from self._links(Path(entry), levels - 1)

    def _holds(self, path: Path) -> bool:
        return path.is_relative_to(self.root) and not path.is_relative_to(self.tested)
