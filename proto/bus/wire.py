"""Messages as ZeroMQ frames.

An event is `topic, JSON`. A request is `route, JSON`, and its reply is `ok, JSON` or `error, JSON`.
"""

from typing import TypeVar

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from talkak.proto.errors import Invalid, TalkakError, error_from_code
from talkak.proto.message import Model

MAX_MESSAGE_BYTES = 16 * 2**20
OK, ERROR = b"ok", b"error"

ModelT = TypeVar("ModelT", bound=Model)


class Failure(Model):
    """The body of an `error` reply."""

    code: str
    message: str


def encode(message: Model) -> bytes:
    try:
        return _within_limit(message.__pydantic_serializer__.to_json(message))
    except PydanticSerializationError as error:
        raise Invalid(f"The message cannot be sent as UTF-8 JSON: {error}") from None


def decode(kind: type[ModelT], body: bytes) -> ModelT:
    try:
        return kind.model_validate_json(_within_limit(body))
    except ValidationError as error:
        raise Invalid(f"Malformed {kind.__name__}: {describe(error)}. See `talkak bus schema`.") from None


def error_frames(error: TalkakError) -> list[bytes]:
    return [ERROR, encode(Failure(code=error.code, message=str(error).encode(errors="replace").decode()))]


def decode_reply(kind: type[ModelT], status: bytes, body: bytes) -> ModelT:
    if status == OK:
        return decode(kind, body)
    failure = decode(Failure, body)
    raise error_from_code(failure.code, failure.message)


def describe(error: ValidationError) -> str:
    """The first few faults on one line, without the input."""
    faults = error.errors(include_url=False, include_input=False)[:3]
    return "; ".join(f"{'.'.join(map(str, fault['loc']))[:80] or 'body'}: {fault['msg']}" for fault in faults)


def _within_limit(body: bytes) -> bytes:
    if len(body) > MAX_MESSAGE_BYTES:
        raise Invalid(f"The message has {len(body):,} bytes; the limit is {MAX_MESSAGE_BYTES:,}. Send less at once.")
    return body
