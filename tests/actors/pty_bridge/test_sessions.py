import json
import sys

import pytest

from talkak.proto.bus.terminal_stream import MAX_PASTE_BYTES
from talkak.proto.errors import Invalid, NotFound, Refused
from talkak.proto.messages import terminal as m
from tests.support.terminals import Recorder, open_terminal, tmux
from tests.support.waiting import PATIENCE, eventually

AWKWARD = [
    "a b",
    'it\'s "so"',
    "100%s",
    "#{pid} #(true) #[x] ##",
    "end;",
    ";",
    "한글",
    "~",
    "$HOME",
    "a\\",
    "x\n\ty",
    "-t",
]


def listed(instance):
    return {terminal.pane: terminal for terminal in instance.call(m.TerminalList()).terminals}


def changes(instance, act):
    """The sessions in each `terminal.changed` that follows `act`."""
    events = instance.client.events(m.TerminalsChanged, PATIENCE)
    while next(events):
        pass
    act()
    return ({terminal.pane: terminal for terminal in event.terminals} for event in events if event)


def test_folder_arguments_and_environment_stay_text(bridge):
    folder, told = bridge.root / " ".join([*AWKWARD, ";"]), bridge.root / "told.json"
    folder.mkdir()
    env = {f"V{number}": word for number, word in enumerate([*AWKWARD, "x" * 40_000])} | {"PATH": "/a b:/usr/bin"}
    code = "import json,os,sys; json.dump([os.getcwd(), sys.argv[2:], dict(os.environ)], open(sys.argv[1], 'w'))"
    pane = open_terminal(
        bridge, sys.executable, "-c", f"{code}; input('ready')", told, *AWKWARD, "", cwd=folder, env=env
    )
    bridge.wait_for_text(pane, "ready")
    cwd, argv, environment = json.loads(told.read_text())
    assert (cwd, argv) == (str(folder), [*AWKWARD, ""])
    assert environment.items() >= (env | {"TALKAK_PANE_ID": pane, "CODEX_HOME": str(bridge.codex_dir)}).items()
    assert not [name for name in environment if name.startswith(("TMUX", "SUPERVISOR"))]
    assert listed(bridge)[pane].cwd == str(folder)


def test_a_lone_argument_is_a_program_and_no_shell_line(bridge):
    program = bridge.root / "a=b c; $x"
    program.write_text("#!/bin/sh\necho ran\nexec cat\n")
    program.chmod(0o700)
    bridge.wait_for_text(open_terminal(bridge, program), "ran")


@pytest.mark.parametrize(("ending", "code"), [("exit 3", 3), ("kill -9 $$", 137)])
def test_an_ended_program_is_announced_keeps_its_screen_and_can_be_revived(bridge, ending, code):
    pane = open_terminal(bridge, "sh", "-c", f"echo first; read line; {ending}")
    bridge.wait_for_text(pane, "first")
    after = changes(bridge, lambda: bridge.run("pane", "keys", pane, "Enter"))
    assert next(now[pane] for now in after if now[pane].exit_code is not None).exit_code == code
    assert bridge.run("pane", "read", pane).stdout == f"first\n[exited with code {code}]\n"
    with pytest.raises(Refused, match="has ended"):
        bridge.call(m.TerminalPaste(pane=pane, text="late"))
    again = m.TerminalOpen(pane=pane, cwd="/", argv=["sh", "-c", "echo second; cat"])
    assert bridge.call(again).ended
    assert not bridge.call(again.model_copy(update={"revive": True})).ended
    bridge.wait_for_text(pane, "second")


def test_no_exit_code_is_missed_among_programs_that_end_at_once(bridge):
    panes = [open_terminal(bridge, "sh", "-c", f"exit {code}") for code in range(12)]
    eventually(lambda: [now[pane].exit_code for now in [listed(bridge)] for pane in panes] == list(range(12)))


@pytest.mark.parametrize("name", ["mine", "my; 'own' 세션", "%1", "=x*"])
def test_a_session_made_by_hand_is_announced_read_and_closed(bridge, name):
    after = changes(bridge, lambda: tmux(bridge, "new-session", "-d", "-s", name, "echo by hand; cat"))
    assert any(name in now for now in after)
    bridge.wait_for_text(name, "by hand")
    bridge.call(m.TerminalClose(pane=name))
    assert any(name not in now for now in after)
    assert "No pane" in bridge.fails("pane", "read", name)


def test_a_paste_cannot_leave_its_bracket_and_arrives_whole(bridge):
    recorder = Recorder(bridge, "\x1b[?2004h")
    bridge.call(m.TerminalPaste(pane=recorder.pane, text="-a\x1b[201~\x03\x9b\0b\r\nc\t한;", enter=True))
    recorder.expect("\x1b[200~-a[201~b\rc\t한;\x1b[201~\r".encode())
    text = '줄 $x "q" ~ #{pid} \\\n' * 50_000
    bridge.call(m.TerminalPaste(pane=recorder.pane, text=text))
    recorder.expect(f"\x1b[200~{text}\x1b[201~".replace("\n", "\r").encode())
    assert tmux(bridge, "list-buffers") == ""


def test_keys_go_by_name_and_the_prefix_is_one_of_them(bridge):
    recorder = Recorder(bridge)
    bridge.run("pane", "keys", recorder.pane, "--", "C-b", "Up", "S-Enter", "S-Tab", ";", "-l", "한")
    recorder.expect("\x02\x1b[A\n\x1b[Z;-l한".encode())


def test_history_is_read_on_request(bridge):
    pane = open_terminal(bridge, "sh", "-c", "seq 100; cat")
    bridge.wait_for_text(pane, "100")
    assert "1" not in bridge.screen(pane).split()
    assert bridge.json("pane", "read", pane, "--history", 10**12)["text"].split() == [str(n) for n in range(1, 101)]


def test_bad_requests_are_refused(bridge):
    pane = open_terminal(bridge, "cat")
    for error, request in [
        (NotFound, m.TerminalRead(pane=pane[:-1])),
        (NotFound, m.TerminalKeys(pane="", keys=["a"])),
        (NotFound, m.TerminalOpen(pane="new", cwd="/no/such", argv=["cat"])),
        (Invalid, m.TerminalOpen(pane="a:b", cwd="/", argv=["cat"])),
        (Invalid, m.TerminalOpen(pane="new", cwd="/", argv=["c\0t"])),
        (Invalid, m.TerminalPaste(pane=pane, text="x" * (MAX_PASTE_BYTES + 1))),
    ]:
        with pytest.raises(error):
            bridge.call(request)


@pytest.mark.logs("tmux failed")
def test_sessions_outlive_the_actors_and_a_dead_server_is_announced(instance):
    pane = open_terminal(instance.up("pty_bridge"), "cat")
    pid = listed(instance)[pane].pid
    instance.run("down")
    instance.up("pty_bridge")
    assert eventually(lambda: listed(instance))[pane].pid == pid
    assert any(not now for now in changes(instance, lambda: tmux(instance, "kill-server")))
    instance.call(m.TerminalClose(pane=open_terminal(instance, "cat")))
    instance.run("down")
    eventually(lambda: not instance.processes(), instance.processes)


def test_input_is_announced_and_the_title_is_read(bridge):
    recorder = Recorder(bridge, "\x1b]0;working\x07")
    events = bridge.client.events(m.TerminalTyped, PATIENCE)
    while next(events):
        pass
    bridge.call(m.TerminalKeys(pane=recorder.pane, keys=["a"]))
    assert any(event and event.pane == recorder.pane for event in events)
    assert bridge.call(m.TerminalRead(pane=recorder.pane)).title == "working"


def test_a_secret_in_a_terminal_title_is_masked(bridge):
    pane = open_terminal(bridge, "sh", "-c", r"printf '\033]2;mysql -phunter2\007'; cat")
    eventually(lambda: bridge.call(m.TerminalRead(pane=pane)).title == "mysql -p[masked]")
