"""What an agent asks its user, the same for every vendor."""

import json
from typing import Literal, Protocol

from talkak.actors.agents.hook_events import HookEvent
from talkak.proto.message import Model
from talkak.proto.messages.inbox import ItemKind, Question, Syntax

# How an answer gets to the agent: as the output of its hook, by keys in its dialog, or as its next prompt.
Channel = Literal["hook", "keys", "prompt"]


class Ask(Model):
    """A request as the inbox is to show it. Nothing in it is masked yet."""

    kind: ItemKind = "permission"
    channel: Channel
    summary: str
    tool: str = ""
    detail: str = ""
    syntax: Syntax = "json"
    note: str = ""
    always: str = ""  # what the reply `allow_always` would allow from now on
    questions: list[Question] = []
    files: dict[str, str] = {}  # see `file_changes.stamps`


class Requests(Protocol):
    """The part `requests` of a manifest."""

    def ask_of(self, event: HookEvent, tool_folder: str | None) -> Ask | None:
        """None if the event asks nothing. `tool_folder` is what the look-up for `subject_to_locate` found."""

    def subject_to_locate(self, event: HookEvent) -> str | None:
        """If the event does not tell where its tool runs: the text of the signal with which that tool started."""


def command_ask(channel: Channel, event: HookEvent, note: str = "") -> Ask:
    return Ask(channel=channel, summary=event.command, tool=event.tool, detail=event.command, syntax="shell", note=note)


def tool_ask(channel: Channel, tool: str, arguments: object) -> Ask:
    """For a tool that has no presentation of its own."""
    values = arguments.values() if isinstance(arguments, dict) else [arguments]
    first = next((value for value in values if isinstance(value, str)), "")
    detail = json.dumps(arguments, indent=2, ensure_ascii=False)
    return Ask(channel=channel, summary=f"{tool} {first}", tool=tool, detail=detail)


def change_ask(channel: Channel, tool: str, summary: str, diff: list[str], *, files: dict[str, str]) -> Ask:
    return Ask(channel=channel, summary=summary, tool=tool, detail="\n".join(diff), syntax="diff", files=files)


def question_ask(channel: Channel, tool: str, questions: list[Question]) -> Ask:
    summary = " / ".join(question.text for question in questions)
    return Ask(kind="question", channel=channel, summary=summary, tool=tool, questions=questions)


def plan_ask(channel: Channel, tool: str, plan: str) -> Ask:
    title = plan.strip().partition("\n")[0].lstrip("# ") or "A plan"
    return Ask(kind="plan", channel=channel, summary=title, tool=tool, detail=plan, syntax="markdown")
