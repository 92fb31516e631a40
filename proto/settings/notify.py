"""Telling the user that a pane needs them or has finished."""

from typing import Literal

from pydantic import Field

from talkak.proto.config import Section


class Notify(Section):
    per_project = True

    states: list[Literal["blocked", "done", "limited", "failed", "exited"]] = Field(
        default=["blocked", "done", "limited", "failed"], description="The states that are announced."
    )
    desktop: bool = Field(default=True, description="Show a desktop notification for a pane that is out of sight.")
    command: str | list[str] = Field(
        default="",
        description="A shell command, or a program and its arguments. It gets each `pane.attention` event as JSON on "
        "standard input, also with the window closed.",
    )
