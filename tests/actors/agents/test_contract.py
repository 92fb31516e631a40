"""What every folder in `actors/agents` must offer. Each test also runs for the made-up agent."""

import inspect
import json
import subprocess
import sys
import tomllib
from pathlib import Path, PurePath

import pytest

from talkak.actors import agents
from talkak.actors.agents import AGENTS, manifest
from talkak.actors.agents.asking import Requests
from talkak.actors.agents.dialogs import Dialogs
from talkak.actors.agents.history import History
from talkak.actors.agents.hook_events import HookReply, Hooks
from talkak.actors.agents.launching import LaunchCall, Launcher, installed
from talkak.actors.agents.one_shot import OneShot
from talkak.actors.agents.quota import RecordedQuota, ReportedQuota
from talkak.actors.agents.signals import Reader
from talkak.actors.claude_wrapper.install import Installation
from talkak.proto.host.agent_folders import AgentData
from talkak.proto.host.paths import Home
from tests.support.programs import REPO

PROTOCOLS = {
    "launch": Launcher,
    "hooks": Hooks,
    "requests": Requests,
    "dialogs": Dialogs,
    "live": Reader,
    "history": History,
    "quota": ReportedQuota,
    "one_shot": OneShot,
}
# For each kind of event, the replies that would be lost if the hook printed nothing.
MUST_PRINT = {
    "session_start": ["context"],
    "before_tool": ["deny"],
    "permission": ["allow", "deny"],
    "turn_end": ["send_back"],
}


@pytest.fixture(params=[*AGENTS, "parrot"])
def vendor(request, monkeypatch):
    monkeypatch.setattr(agents, "__path__", [*agents.__path__, str(REPO / "tests/support")])
    monkeypatch.setattr(manifest, "AGENTS", (*AGENTS, "parrot"))
    return manifest.vendor(request.param)


def test_every_folder_is_an_agent():
    folders = {file.parent.name for file in (REPO / "actors/agents").glob("*/*.py")}
    assert folders == set(AGENTS) == {vendor.id for vendor in manifest.vendors()}
    assert set(PROTOCOLS) == set(manifest.Parts._fields)


def test_the_manifest_agrees_with_itself(vendor):
    folder = Path(vendor.launch.__file__).parent
    data = AgentData(**tomllib.loads((folder / "agent.toml").read_text()))
    assert vendor.name and vendor.install
    assert (data.summary_model is None) == (vendor.one_shot is None)
    assert data.session_key or not (vendor.hooks or vendor.live), "its spooled hooks could not be erased"
    assert vendor.hooks or not (vendor.requests or vendor.dialogs)
    assert not vendor.hook_script or subprocess.run(["sh", "-n", folder / vendor.hook_script]).returncode == 0


def test_each_part_has_all_of_its_protocol(vendor):
    for name, protocol in PROTOCOLS.items():
        if (part := getattr(vendor, name)) is None:
            continue
        if name == "quota" and isinstance(part, RecordedQuota):
            protocol = RecordedQuota
        for member in {*vars(protocol), *inspect.get_annotations(protocol)}:
            if member.startswith("_"):
                continue
            assert hasattr(part, member), f"{name} lacks {member}"
            if inspect.isfunction(wanted := getattr(protocol, member, None)):
                _, *parameters = inspect.signature(wanted).parameters
                inspect.signature(getattr(part, member)).bind(*parameters)  # raises if it cannot be called so


@pytest.mark.parametrize("interactive", [True, False])
def test_a_start_keeps_the_users_prompt_and_installs_only_in_its_own_folder(vendor, interactive, tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {"HOME": str(tmp_path), "PATH": "/bin"})
    monkeypatch.chdir(tmp_path)
    home, launch = Home(*[tmp_path] * 4), vendor.launch
    Installation(home).heal()
    assert (installed(home) / "bin" / vendor.id).is_file()
    assert {PurePath(name).parts[0] for name in launch.files(home)} <= {vendor.id}
    typed = [*vendor.prompt_flags, "Fix it"]
    assert not launch.read_invocation(typed).headless
    started = launch.arguments(LaunchCall(typed, home, "p1", interactive, None))
    assert any(started[place : place + len(typed)] == typed for place in range(len(started)))
    assert launch.read_invocation(["--help"]) is None
    resuming = launch.resume_arguments("s1", ["--model=m"])
    assert {"s1", "--model=m"} <= set(resuming) and launch.read_invocation(resuming)


def test_hooks_take_an_empty_payload_and_print_what_the_agent_must_hear(vendor):
    for name, kind in vendor.hooks.EVENTS.items() if vendor.hooks else ():
        event = vendor.hooks.decode(name, {})
        assert (event.kind, event.name, event.command) == (kind, name, "")
        for reply in MUST_PRINT[kind]:
            output = vendor.hooks.encode(event, HookReply(reply, "the reason"))
            assert output and (reply == "allow" or "the reason" in json.dumps(output)), (name, reply)


def test_what_a_hook_or_a_start_imports_needs_no_library():
    """With `-S`, no installed package can be imported. Both run while the user waits."""
    code = (
        "import sys; sys.path.append(sys.argv[1]); from talkak.actors.agents.manifest import vendors\n"
        "assert [(vendor.launch, vendor.hooks) for vendor in vendors()]"
    )
    subprocess.run([sys.executable, "-I", "-S", "-c", code, REPO / "src"], check=True)
