"""The options that make tmux invisible: no status line, no keys of its own, and no message over a pane."""

from talkak.actors.pty_bridge.tmux import Command

CHANGED = "talkak-changed"  # the wait-for channel that is signalled when a session comes, goes or ends
COLUMNS, ROWS = 120, 36  # the size of a pane that no window has shown

_OPTIONS = {
    "exit-empty": "off",
    "default-terminal": "tmux-256color",
    "default-size": f"{COLUMNS}x{ROWS}",
    "window-size": "latest",
    "status": "off",
    "prefix": "None",
    "prefix2": "None",
    "mouse": "off",
    "escape-time": "0",
    "assume-paste-time": "0",  # or tmux 3.6 passes on quick keys without translating them
    "focus-events": "on",
    "set-clipboard": "on",
    "automatic-rename": "off",
    "update-environment": "",
    "remain-on-exit": "on",
    # Any notice would push the first line off the screen.
    "remain-on-exit-format": "",
    # A smaller window on the same pane leaves a blank margin, not one of dots.
    "fill-character": " ",
    # tmux stops at the first feature that it does not know, so the newest comes last.
    "terminal-features[90]": "xterm-256color:RGB:clipboard:focus:usstyle:cstyle:strikethrough:overline:hyperlinks",
    # tmux 3.3 would otherwise use an older sequence for synchronized updates.
    "terminal-overrides[90]": r"xterm-256color:Sync=\E[?2026%?%p1%{1}%-%tl%eh%;",
}
_CHANGES = ("session-created", "session-closed", "session-renamed", "pane-died")

SETUP: list[Command] = [
    *(("set-option", "-g", name, value) for name, value in _OPTIONS.items()),
    *(("set-hook", "-g", hook, f"wait-for -S {CHANGED}") for hook in _CHANGES),
    # tmux keeps what a program copies, and would hand it to any program that asks for the clipboard.
    ("set-hook", "-g", "pane-set-clipboard", "delete-buffer"),
    ("unbind-key", "-a", "-q", "-T", "root"),
]
