import contextlib

import psutil
import pytest

from talkak.proto.bus.terminal_stream import HEADER, Frame, frame
from talkak.proto.messages.actor import Check, Ping
from talkak.proto.messages.terminal import TerminalClose, TerminalOpen
from tests.support.terminals import Recorder, open_terminal, tmux, viewed
from tests.support.waiting import eventually


def read_until(view, wanted):
    """Returns how many bytes came."""
    count, tail = 0, b""
    while wanted not in tail:
        data = view.recv(2**16)
        assert data
        count, tail = count + len(data), tail[-100:] + data
    return count


def test_a_view_that_stops_reading_holds_up_nobody_and_catches_up(bridge):
    flood = r"yes $'\e[31ma\e[32mb\r' | tr -d '\n' | head -c 5000000; printf '\e[Hthe end'"
    pane = open_terminal(bridge, "bash", "-c", f"printf ready; read; {flood}; cat")
    with viewed(bridge, pane) as stalled:
        read_until(stalled, b"ready")
        stalled.sendall(frame(Frame.INPUT, b"\r"))
        bridge.wait_for_text(pane, "the end")
        assert read_until(stalled, b"the end") < 2 * 2**20


def test_a_view_waits_for_its_session_and_leaves_nothing_behind(bridge):
    process = psutil.Process(bridge.call(Ping(), to="pty_bridge").pid)
    with viewed(bridge, "later") as view:
        for word in ("born", "reborn"):
            bridge.call(TerminalClose(pane="later"))
            bridge.call(TerminalOpen(pane="later", cwd="/", argv=["sh", "-c", f"echo {word}; cat"]))
            read_until(view, word.encode())
    eventually(lambda: not tmux(bridge, "list-clients") and len(process.children()) == 1, process.children)


def test_input_larger_than_the_pty_arrives_whole_also_before_tmux_has_viewed(bridge):
    recorder, text = Recorder(bridge), b"0123456789" * 10_000
    with viewed(bridge, recorder.pane) as view:
        view.sendall(frame(Frame.INPUT, b"\x03\r" + text) + frame(Frame.INPUT, b"!"))
        recorder.expect(b"\x03\r" + text + b"!")


@pytest.mark.parametrize(
    "bad", [HEADER.pack(99, 0), HEADER.pack(Frame.INPUT, 2**31), frame(Frame.RESIZE, b"x"), frame(Frame.PASTE, b"\xff")]
)
def test_a_malformed_frame_ends_only_its_connection(bridge, bad):
    pane = open_terminal(bridge, "cat")
    with viewed(bridge, pane) as view, contextlib.suppress(ConnectionResetError):
        view.sendall(bad)
        while view.recv(2**16):
            pass
    assert bridge.screen(pane) == ""


def test_views_attach_after_tmux_was_upgraded_and_doctor_tells_of_it(instance):
    pane = open_terminal(instance.up("pty_bridge"), "sh", "-c", "echo before the upgrade; cat")
    program, old = instance.bin / "tmux", (instance.bin / "tmux").resolve()
    program.unlink()
    program.write_text(
        f'#!/bin/sh\ncase $* in -V) echo tmux 9.9 ;; *attach-session*) exit 1 ;; *) exec {old} "$@"; esac'
    )
    program.chmod(0o755)
    with viewed(instance, pane) as view:
        read_until(view, b"before the upgrade")
    (finding,) = instance.call(Check(), to="pty_bridge").findings
    assert (finding.level, "9.9 is installed. Panes work on." in finding.detail) == ("warning", True)
