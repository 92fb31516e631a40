"""`talkak [FOLDER]` as a process on a real X server, with real keys and a real mouse."""

import signal

from talkak.proto.messages.terminal import TerminalList
from talkak.proto.messages.workspace import WorkspaceGet, panes_in
from tests.support.display import xvfb
from tests.support.waiting import eventually
from tests.support.window import focus, window_process, xdotool

PANE_ACTORS = ("pty_bridge", "claude_wrapper", "hook_tailer")


def drag(display, start, end, until):
    """A drop counts only once the target has answered the last move, so it is tried until it does."""

    def attempt():
        near = (start[0] + 30, start[1] + 15)
        xdotool(display, "mousemove", *start, "mousedown", 1, "mousemove", *near, "sleep", 0.2, "mousemove", *end)
        xdotool(display, "sleep", 0.2, "mousemove", end[0] + 1, end[1], "sleep", 0.2, "mouseup", 1, "sleep", 0.3)
        return until()

    eventually(attempt)


def test_a_folder_opens_from_cold_and_everything_is_back_after_a_quit(instance, display, tmp_path):
    instance.up(*PANE_ACTORS).run("down")
    folder = instance.folder("my shop")
    (folder / "src").mkdir()

    def workspace():
        return instance.call(WorkspaceGet())

    def new_shell(*known):
        (pane,) = eventually(lambda: {t.pane for t in instance.call(TerminalList()).terminals} - set(known))
        instance.wait_for_text(pane, "$")
        return pane

    def type_until_shown(pane, word):
        eventually(lambda: word in instance.screen(pane) or xdotool(display, "type", f": {word}\n"))

    with window_process(instance, display, folder) as first:
        focus(display, first, "my shop")
        shell = new_shell()
        type_until_shown(shell, "connected")

        typed = tmp_path / "typed"
        xdotool(display, "type", f"stty raw; echo raw$?; exec cat > {typed}\n")
        instance.wait_for_text(shell, "raw0")
        shortcuts = ("3", "6", "Left", "bracketright", "alt+bracketleft", "alt+backslash", "j", "slash")
        xdotool(
            display, "key", *(f"ctrl+shift+{key}" for key in shortcuts), "Escape", "ctrl+Tab", "ctrl+shift+Tab", "z"
        )
        assert eventually(lambda: typed.exists() and typed.read_bytes()) == b"z"

        xdotool(display, "key", "ctrl+shift+d")
        second = new_shell(shell)
        type_until_shown(second, "second")
        drag(display, (900, 56), (500, 640), lambda: workspace().projects[0].layout.direction == "column")
        assert panes_in(workspace().projects[0].layout) == [shell, second]

        with window_process(instance, display, folder / "src") as other:
            focus(display, other, "my shop")
            other.kill()
        assert (len(workspace().projects), len(workspace().panes)) == (1, 2)
        first.send_signal(signal.SIGINT)
        assert first.wait() == 0

    with window_process(instance, display) as again:
        focus(display, again, "my shop")
        type_until_shown(second, "remembered")
        xdotool(display, "key", "ctrl+shift+p", "type", "close the window")
        xdotool(display, "key", "Return")
        assert again.wait() == 0
    assert typed.read_bytes() == b"z"


def test_what_keeps_the_window_from_opening_is_named(instance):
    assert "There is no folder" in instance.fails("./nowhere")
    assert "no display" in instance.fails()
    instance.env["QT_QPA_PLATFORM"] = "offscreen"
    instance.home.config_file.write_text('[window]\ntheme = "blue"\n')
    assert "line 2: window.theme" in instance.fails()


def test_the_first_window_fits_a_small_screen(instance):
    folder = instance.up(*PANE_ACTORS).folder("shop")
    with xvfb("1024x600") as small, window_process(instance, small, folder) as process:
        focus(small, process, "shop")
        said = xdotool(small, "getwindowfocus", "getwindowgeometry", "--shell")
    size = dict(line.split("=") for line in said.split())
    assert (int(size["WIDTH"]) < 1024, int(size["HEIGHT"]) < 600) == (True, True)
