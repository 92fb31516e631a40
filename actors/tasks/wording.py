"""Parts of the messages about tasks."""

from collections.abc import Collection

from talkak.actors.common.masking import mask

MAX_NAMED = 5


def few_paths(paths: Collection[str]) -> str:
    """The first few paths, on one line."""
    more = f" and {len(paths) - MAX_NAMED:,} more" if len(paths) > MAX_NAMED else ""
    return " ".join(mask(", ".join(sorted(paths)[:MAX_NAMED])).split()) + more


def size_in_words(size: float) -> str:
    unit, name = next((pair for pair in ((1e9, "GB"), (1e6, "MB"), (1e3, "kB")) if size >= pair[0]), (1, "B"))
    return f"{round(size / unit, 1):g} {name}"
