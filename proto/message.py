"""The three shapes on the bus: plain models, requests with their replies, and events."""

import os
from functools import cache
from typing import Any, ClassVar, Generic, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field

PROTOCOL_VERSION = 1


def new_id(prefix: str) -> str:
    return prefix + os.urandom(4).hex()


class Model(BaseModel):
    """Times are seconds since the epoch, and paths are absolute, in every message."""

    # A process pays only for the models that it uses, and no error text repeats what may be a secret.
    model_config = ConfigDict(defer_build=True, frozen=True, hide_input_in_errors=True)


class Done(Model):
    """The request took effect."""


ReplyT = TypeVar("ReplyT", bound=Model)


class Request(Model, Generic[ReplyT]):
    """Declared as `class PaneClose(Request[Done], route="pane.close", actor="workspace")`.

    With `user_only="erase the record"`, the actor refuses it from an agent: "An agent may not erase the record."
    """

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    route: ClassVar[str]
    served_by: ClassVar[str]  # empty if every actor serves it
    patience: ClassVar[float]  # seconds that a client waits for the reply
    user_only: ClassVar[str]  # what an agent may not do with it; empty if anyone may send it

    def __init_subclass__(
        cls, route: str = "", actor: str = "", patience: float = 15, user_only: str = "", **options: Any
    ) -> None:
        super().__init_subclass__(**options)
        cls.route, cls.served_by, cls.patience, cls.user_only = route, actor, patience, user_only

    def needs_user(self) -> bool:
        """Overridden by a request that is the user's alone only with certain fields."""
        return bool(self.user_only)

    @classmethod
    def reply_type(cls) -> type[ReplyT]:
        return cast("type[ReplyT]", _generic_argument(cls))


@cache
def _generic_argument(request: type[BaseModel]) -> object:
    bases = (base for base in request.__mro__ if issubclass(base, BaseModel))
    return next(arguments[0] for base in bases if (arguments := base.__pydantic_generic_metadata__["args"]))


class Event(Model):
    """Declared as `class PaneState(Event, topic="pane.state", actor="hook_tailer")`: a topic has one sender.

    The sender fills in the envelope when it publishes.
    """

    topic: ClassVar[str]
    sent_by: ClassVar[str]  # empty if every actor sends it

    v: int = Field(default=PROTOCOL_VERSION, description="The protocol's version.")
    sender: str = ""
    boot: str = Field(default="", description="Changes when the sender restarts.")
    seq: int = Field(default=0, description="Counts this topic's events from 1 within a boot.")
    sent_at: float = 0

    def __init_subclass__(cls, topic: str = "", actor: str = "", **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.topic, cls.sent_by = topic, actor
