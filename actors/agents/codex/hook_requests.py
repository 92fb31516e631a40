"""Codex's approvals, questions and plans.

Codex draws no dialog while a hook waits. So its hooks are let go at once, and an answer is typed into the dialog.
"""

from talkak.actors.agents.asking import Ask, change_ask, command_ask, plan_ask, question_ask, tool_ask
from talkak.actors.agents.codex import patches
from talkak.actors.agents.codex.rollout import proposed_plan
from talkak.actors.agents.codex.signals import read_hook
from talkak.actors.agents.file_changes import stamps
from talkak.actors.agents.hook_events import HookEvent, Json
from talkak.proto.messages.inbox import Option, Question


def ask_of(event: HookEvent, tool_folder: str | None) -> Ask | None:
    payload = event.payload
    if event.kind == "turn_end":
        plan = proposed_plan(payload.get("transcript_path"), event.turn)
        return plan_ask("keys", "", plan) if plan else None
    tool, arguments = payload["tool_name"], payload["tool_input"]
    if event.command:
        return command_ask("hook" if event.kind == "before_tool" else "keys", event, arguments.get("description") or "")
    if tool.startswith("request_user_input"):
        questions = [_question(asked) for asked in arguments["questions"]]
        return question_ask("prompt" if tool.endswith("_async") else "keys", tool, questions)
    if tool == "apply_patch":
        patch = arguments["command"]
        files = stamps(patches.paths(patch, tool_folder))
        return change_ask("keys", tool, *patches.describe(patch, payload["cwd"], tool_folder), files=files)
    return tool_ask("keys", tool, arguments)


def subject_to_locate(event: HookEvent) -> str | None:
    """The `cwd` of a request about a patch ignores a `cd` or `workdir` before the patch."""
    if (event.kind, event.tool) != ("permission", "apply_patch"):
        return None
    (asked,) = read_hook(event.payload | {"hook_event_name": event.name}, 0)
    return asked.text


def _question(asked: Json) -> Question:
    options = [
        Option(label=one)
        if isinstance(one, str)
        else Option(label=one["label"], description=one.get("description", ""))
        for one in asked.get("options") or ()
    ]
    return Question(text=asked.get("question") or asked["title"], options=options)
