"""Claude Code's permission requests. Its questions and plans come the same way."""

import difflib
from pathlib import Path

from talkak.actors.agents.asking import Ask, Channel, plan_ask, question_ask, tool_ask
from talkak.actors.agents.claude.answers import command_of, dialog_while_waiting
from talkak.actors.agents.hook_output import Json
from talkak.proto.messages.inbox import Option, Question

MAX_DIFFED_BYTES = 2**18


def ask_of(event: str, payload: Json) -> Ask | None:
    if event != "PermissionRequest":
        return None
    tool, arguments = payload["tool_name"], payload["tool_input"]
    channel: Channel = "hook" if dialog_while_waiting(payload) else "keys"
    if command := command_of(payload):
        note = arguments.get("description") or ""
        return Ask(channel=channel, summary=command, tool=tool, detail=command, syntax="shell", note=note)
    if tool == "AskUserQuestion":
        return question_ask(channel, tool, [_question(asked) for asked in arguments["questions"]])
    if tool == "ExitPlanMode":
        return plan_ask(channel, tool, arguments.get("plan") or "")
    if tool in ("Edit", "Write"):
        path = Path(payload["cwd"], arguments["file_path"])
        name = str(path.relative_to(payload["cwd"]) if path.is_relative_to(payload["cwd"]) else path)
        return Ask(
            channel=channel, summary=f"{tool} {name}", tool=tool, detail=_diff(path, name, arguments), syntax="diff"
        )
    return tool_ask(channel, tool, arguments)


def _question(asked: Json) -> Question:
    options = [Option(label=one["label"], description=one.get("description", "")) for one in asked["options"]]
    return Question(text=asked["question"], options=options, multiple=bool(asked.get("multiSelect")))


def _diff(path: Path, name: str, edit: Json) -> str:
    try:
        small = path.is_file() and path.stat().st_size <= MAX_DIFFED_BYTES
        before = path.read_text(errors="replace") if small else ""
    except OSError:
        before = ""
    if "content" in edit:
        after = edit["content"]
    elif edit["old_string"] and edit["old_string"] in before:
        after = before.replace(edit["old_string"], edit["new_string"], -1 if edit.get("replace_all") else 1)
    else:
        before, after = edit["old_string"], edit["new_string"]
    return "\n".join(difflib.unified_diff(before.splitlines(), after.splitlines(), name, name, lineterm=""))
