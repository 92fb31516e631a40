"""What an agent asks its user, the same for every vendor. Each vendor's `asks.ask_of` makes one from a hook."""

import json
import re
from typing import Literal

from talkak.actors.common.masking import MASK
from talkak.proto.message import Model
from talkak.proto.messages.inbox import Item, ItemKind, Question, Syntax

# How an answer gets to the agent: as the output of its hook, by keys in its dialog, or as its next prompt.
Channel = Literal["hook", "keys", "prompt"]
# Added to a request for a patch, if known. The request's own `cwd` ignores a `cd` or `workdir` before the patch.
TOOL_FOLDER = "talkak_tool_folder"


class Ask(Model):
    """Not yet masked."""

    kind: ItemKind = "permission"
    channel: Channel
    summary: str
    tool: str = ""
    detail: str = ""
    syntax: Syntax = "json"
    note: str = ""
    questions: list[Question] = []
    files: dict[str, str] = {}  # see `file_changes.stamps`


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


def squeezed(text: str) -> str:
    """Without spaces and the bar that quotes a line, as a narrow pane wraps anywhere."""
    return "".join(text.split()).replace("│", "")


def names_subject(item: Item, dialog: str) -> bool:
    """Whether a squeezed dialog names the item's command or file. Only the start is sure to be drawn."""
    if item.syntax == "shell":
        subject = item.detail.strip().partition("\n")[0]
    else:
        first_file = re.split(", | → |…", item.summary.partition(" ")[2])[0]
        subject = first_file.rpartition("/")[2] if item.syntax == "diff" else ""
    return squeezed(subject.partition(MASK)[0])[:60] in dialog
