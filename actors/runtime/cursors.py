"""The one loop that reads a source page by page, from a stored cursor. Run it in a `SyncTask`, which retries.

`apply` stores what a page leads to together with the page's end, so a crash loses and doubles nothing.
"""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Cursor(NamedTuple):
    """How far a source has been read. A source counts by number, by time, or by both."""

    number: int = 0
    at: float = 0
    source: str = ""  # the source's id, if it gets a new one and counts from the start whenever it is rebuilt


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    end: Cursor  # may lie past items that the request filtered out
    more: bool = False


def numbered_page(items: Sequence[T], number: Callable[[T], int]) -> Page[T]:
    """A page of a source that gives items in rising order, and tells of its end only by an empty page."""
    return Page(items, Cursor(number(items[-1]) if items else 0), more=bool(items))


async def follow_cursor(
    request: Callable[[Cursor], Page[T] | Awaitable[Page[T]]],
    cursor: Callable[[], Cursor | Awaitable[Cursor]],
    apply: Callable[[Page[T]], object],
) -> None:
    """Apply each page after the cursor. Each of the three may be a plain or an `async` function.

    The cursor is read before every page, as its store may be repaired or erased meanwhile. If a page comes from
    another source than the cursor did, the source was rebuilt, and is read from its start.
    """
    more = True
    while more:
        start = await _result(cursor())
        page = await _result(request(start))
        if start.source != page.end.source and (start.number or start.at):
            start = Cursor(source=page.end.source)
            page = await _result(request(start))
            if start.source != page.end.source:
                continue
        if page.items or page.end.number > start.number:
            await _result(apply(page))
        more = page.more


async def _result(value: T | Awaitable[T]) -> T:
    return await value if inspect.isawaitable(value) else value
