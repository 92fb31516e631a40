"""Turns any exception in an actor into the one line that a user sees."""

import errno
import logging

from pydantic import ValidationError

from talkak.proto.bus.wire import describe
from talkak.proto.errors import Invalid, StorageFailed, TalkakError
from talkak.proto.host.stores import describe_damage, is_damage, sqlite_code

log = logging.getLogger(__name__)

_FULL = "the disk is full. Free some space; it goes on by itself."
_READ_ONLY = "its folder is not writable. Restore write access; it goes on by itself."
_BY_ERRNO = {errno.ENOSPC: _FULL, errno.EDQUOT: _FULL, errno.EROFS: _READ_ONLY, errno.EACCES: _READ_ONLY}
_BY_SQLITE_CODE = {3: _READ_ONLY, 8: _READ_ONLY, 14: _READ_ONLY, 13: _FULL, 10: "the disk failed or is full. Check it."}


def explain(error: Exception, actor: str) -> TalkakError:
    if isinstance(error, TalkakError):
        return error
    if is_damage(error):
        log.error("Damaged database: %s", describe_damage(error))
        return StorageFailed(f"A database of {actor} is damaged. `talkak doctor --repair` saves what can be read.")
    cause = _BY_ERRNO.get(error.errno or 0) if isinstance(error, OSError) else _BY_SQLITE_CODE.get(sqlite_code(error))
    if cause:
        log.error("Cannot write: %s", error)
        return StorageFailed(f"{actor} cannot save: {cause}")
    log.error("Unexpected failure", exc_info=error)
    if isinstance(error, ValidationError):
        return Invalid(f"Malformed {error.title}: {describe(error)}.")
    return TalkakError(f"{actor} failed with {type(error).__name__}. See `talkak logs {actor}`.")
