"""Checks a folder that a request names."""

import os

from talkak.proto.errors import Invalid, NotFound


def existing_folder(path: str) -> str:
    """Returns it with links resolved."""
    if not path.startswith("/") or "\0" in path:
        raise Invalid(f"{path[:200]!r} is not an absolute path. Give the whole path.")
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        raise NotFound(f"There is no folder {path[:500]}. Check the path, or create the folder.")
    return os.path.realpath(path)
