"""Claude Code's permission requests. Its questions and plans come the same way."""

from talkak.actors.agents.asking import Ask, Channel, change_ask, command_ask, plan_ask, question_ask, tool_ask
from talkak.actors.agents.claude import edits
from talkak.actors.agents.file_changes import locate, stamps
from talkak.actors.agents.hook_events import HookEvent, Json
from talkak.proto.messages.inbox import Option, Question

_PLACES = {
    "session": "in this session",
    "localSettings": "in this project",
    "projectSettings": "in this project's shared settings",
    "userSettings": "in all projects",
}


def ask_of(event: HookEvent, tool_folder: str | None) -> Ask | None:
    if event.kind == "turn_end":
        return None
    ask, grants = _request(event), [_grant(offer) for offer in event.payload.get("permission_suggestions") or ()]
    offered = (ask.kind, ask.channel) == ("permission", "hook") and all(grants)
    return ask.model_copy(update={"always": "; ".join(grants)}) if offered else ask


def _grant(offer: Json) -> str:
    """Empty for an offer that cannot be put in words, as the user must see all that they grant."""
    match offer:
        case {"type": "addRules", "behavior": "allow", "rules": list(rules)}:
            what = ", ".join(
                f"{r['toolName']}({r['ruleContent']})" if r.get("ruleContent") else r["toolName"] for r in rules
            )
        case {"type": "addDirectories", "directories": list(folders)}:
            what = f"access to {', '.join(folders)}"
        case {"type": "setMode", "mode": "acceptEdits"}:
            what = "all edits"
        case _:
            return ""
    place = _PLACES.get(offer.get("destination", ""))
    return f"{what}, {place}" if place else ""


def _request(event: HookEvent) -> Ask:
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
