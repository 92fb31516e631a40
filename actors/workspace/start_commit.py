"""The commit that a pane's checkout is at as the pane opens. A review compares with it."""

import contextlib
import re
from pathlib import Path

from talkak.actors.common.checkouts import checkout_of, common_dir, own_dir
from talkak.actors.common.grants import GrantedFolders

_COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class NeedsGit(Exception):
    """The repo keeps its refs in a form that only git reads, such as reftable."""


def read_start_commit(granted: GrantedFolders, folder: str) -> str | None:
    """From the repo's files, as a git that hangs must not keep a pane from opening. None if there is no commit."""
    checkout = checkout_of(Path(folder))
    if checkout and granted.readable_parts(str(checkout), folder) and (common := common_dir(checkout)):
        with contextlib.suppress(OSError, ValueError):  # a pane needs no sound repo
            head = (own_dir(checkout) / "HEAD").read_text().strip()
            target = _target_of(common, head.removeprefix("ref: ")) if head.startswith("ref: refs/") else head
            if (common / "reftable").exists() or target.startswith("ref: "):
                raise NeedsGit
            return target if _COMMIT_ID.fullmatch(target) else None
    return None


def _target_of(common: Path, ref: str) -> str:
    """Empty if the ref does not exist."""
    with contextlib.suppress(OSError):
        return (common / ref).read_text().strip()
    with contextlib.suppress(OSError), (common / "packed-refs").open(errors="replace") as lines:
        return next((line.partition(" ")[0] for line in lines if line.endswith(f" {ref}\n")), "")
    return ""
