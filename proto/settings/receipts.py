import shlex
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from talkak.proto.config import Section


def _command(text: str) -> str:
    if not shlex.split(text):
        raise ValueError("a command cannot be empty")
    return text


class ReceiptSettings(Section):
    """The honesty gate, which checks the claims in an agent's final reply."""

    per_project = True

    bounce: bool = Field(default=True, description="Send the agent back once. If false, claims only get receipts.")
    ask_for_summary: bool = Field(default=True, description="Ask for a card if a turn changed files and gave none.")
    runners: dict[
        Literal["tests", "build", "lint", "types", "commit", "push"], list[Annotated[str, AfterValidator(_command)]]
    ] = Field(default={}, description='Your own checks, by how their commands start: `{ tests = ["bin/gauntlet"] }`.')
