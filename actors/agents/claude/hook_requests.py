"""Claude Code's permission requests. Its questions and plans come the same way."""

from talkak.actors.agents.asking import Ask, Channel, change_ask, command_ask, plan_ask, question_ask, tool_ask
from talkak.actors.agents.claude import edits
from talkak.actors.agents.file_changes import locate, stamps
from talkak.actors.agents.hook_events import HookEvent, Json
from talkak.proto.messages.inbox import Option, Question


def ask_of(event: HookEvent, tool_folder: str | None) -> Ask | None:
    if event.kind == "turn_end":
        return None
    payload = event.payload
    tool, arguments = payload["tool_name"], payload["tool_input"]
    channel: Channel = "keys" if event.kind == "permission" and not event.dialog_while_waiting else "hook"
    if event.command:
        return command_ask(channel, event, _note(payload))
    if tool == "AskUserQuestion":
        return question_ask(channel, tool, [_question(asked) for asked in arguments["questions"]])
    if tool == "ExitPlanMode":
        return plan_ask(channel, tool, arguments.get("plan") or "")
    if tool in edits.TOOLS:
        files = stamps([locate(payload["cwd"], arguments.get("file_path") or arguments["notebook_path"])])
        return change_ask(channel, tool, *edits.describe(tool, arguments, payload["cwd"]), files=files)
    return tool_ask(channel, tool, arguments)


def subject_to_locate(event: HookEvent) -> str | None:
    return None


def _note(payload: Json) -> str:
    arguments, skill = payload["tool_input"], payload.get("command_name")
    sentences = [
        skill and f"The skill /{skill} runs this as it loads.",
        arguments.get("dangerouslyDisableSandbox") and "It asks to run outside the sandbox.",
        arguments.get("description"),
    ]
    return " ".join(filter(None, sentences))


def _question(asked: Json) -> Question:
    options = [Option(label=one["label"], description=one.get("description", "")) for one in asked["options"]]
    return Question(text=asked["question"], options=options, multiple=bool(asked.get("multiSelect")))
