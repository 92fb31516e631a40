"""Tells an edit that cannot change what a program does from one that can."""


def only_layout_differs(path: str, before: str, after: str) -> bool:
    """True if the two texts differ in nothing but blank lines and the spaces at the ends of lines."""
    return [line.rstrip() for line in before.split("\n") if line.strip()] == [
        line.rstrip() for line in after.split("\n") if line.strip()
    ]
