"""The table of every topic and request, read from `talkak.proto.messages`."""

import importlib
import pkgutil
from typing import Any, TypeVar

from talkak.proto import messages
from talkak.proto.message import Event, Request

T = TypeVar("T")


def topics() -> dict[str, type[Event]]:
    return dict(sorted({kind.topic: kind for kind in _declared(Event) if kind.topic}.items()))


def requests() -> dict[str, type[Request[Any]]]:
    return dict(sorted({kind.route: kind for kind in _declared(Request) if kind.route}.items()))


def schema() -> dict[str, Any]:
    return {
        "topics": {
            name: {"sender": kind.sent_by, "event": kind.model_json_schema()} for name, kind in topics().items()
        },
        "requests": {
            name: {
                "actor": kind.served_by,
                "request": kind.model_json_schema(),
                "reply": kind.reply_type().model_json_schema(),
            }
            for name, kind in requests().items()
        },
    }


def _declared(base: type[T]) -> list[type[T]]:
    modules = [
        importlib.import_module(f"{messages.__name__}.{found.name}")
        for found in pkgutil.iter_modules(messages.__path__)
    ]
    return [
        member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, type) and issubclass(member, base) and member.__module__ == module.__name__
    ]
