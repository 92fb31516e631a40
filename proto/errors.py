"""The failures that a user can meet. Each message is one line that names the cause and the remedy."""

from collections.abc import Iterable
from typing import ClassVar


class TalkakError(Exception):
    code: ClassVar[str] = "failed"


class NotFound(TalkakError):
    """An id, a name or a path names nothing."""

    code = "not_found"


class Invalid(TalkakError):
    """The input is malformed or past a stated limit."""

    code = "invalid"


class Refused(TalkakError):
    """The input is well formed, but acting on it now would be wrong."""

    code = "refused"


class Unavailable(TalkakError):
    """An actor, or a program that it needs, is not there to do the job."""

    code = "unavailable"


class TimedOut(Unavailable):
    """No answer came in time. The request may still take effect."""

    code = "timed_out"


class StorageFailed(TalkakError):
    """A store cannot be read or written. The write was not acknowledged."""

    code = "storage"


def error_from_code(code: str, message: str) -> TalkakError:
    kinds = (NotFound, Invalid, Refused, Unavailable, TimedOut, StorageFailed)
    return next((kind for kind in kinds if kind.code == code), TalkakError)(message)


def near_miss(typed: str, names: Iterable[str]) -> str:
    """A sentence for an error, with a space before it, if one of the names is close to what was typed."""
    from difflib import get_close_matches

    return "".join(f" Did you mean {name!r}?" for name in get_close_matches(typed[:200], list(names), 1))
