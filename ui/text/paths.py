"""Paths as the user reads them."""

from pathlib import Path


def short_path(path: str) -> str:
    return f"~{path.removeprefix(str(Path.home()))}" if Path(path).is_relative_to(Path.home()) else path
