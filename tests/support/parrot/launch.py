from talkak.actors.agents.gate import gate_command
from talkak.actors.agents.launching import Choices, Invocation, installed
from talkak.actors.agents.parrot.hooks import EVENTS


def read_invocation(arguments):
    return None if "--help" in arguments or "--version" in arguments else Invocation(False, [], [])


def files(home):
    functions = (f"{event.replace('.', '_')}() ({gate_command(home, 'parrot', event)})\n" for event in EVENTS)
    return {"parrot/plugin.sh": "".join(functions)}


def arguments(call):
    return call.arguments


def restrictions():
    return []


def variables(call):
    return {"PARROT_PLUGIN": str(installed(call.home) / "parrot/plugin.sh")}


def resume_arguments(session, flags):
    return ["--chat", session, *flags]


def endpoint_choices(env, arguments, cwd):
    return Choices([], {})


def added_folders(env, arguments, cwd):
    return []


def home_of(transcript):
    return ""
