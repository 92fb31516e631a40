"""The tmux session behind each pane. Terminal bytes travel on a socket of their own."""

from pydantic import Field

from talkak.proto.message import Done, Event, Model, Request
from talkak.proto.user_commands import RUN_USER_COMMAND, holds_user_command


class Terminal(Model):
    pane: str
    pid: int = Field(description="Of the pane's first process.")
    cwd: str = Field(description="Of the program in the foreground.")
    program: str = Field(description="The name of the program in the foreground.")
    ended: bool = False
    exit_code: int | None = Field(default=None, description="128 plus the signal's number, if one ended it.")
    title: str = Field(default="", description="As the program last set it. A change sends no event.")

    @property
    def epitaph(self) -> str:
        return f"[exited with code {self.exit_code}]" if self.exit_code is not None else "[exited]"


class Terminals(Model):
    terminals: list[Terminal]


class TerminalsChanged(Event, topic="terminal.changed", actor="pty_bridge"):
    """Every session, after one was opened, ended, closed or lost."""

    terminals: list[Terminal]


class TerminalList(Request[Terminals], route="terminal.list", actor="pty_bridge"):
    """Every session on Talkak's tmux server, as it is now."""


class TerminalOpen(Request[Terminal], route="terminal.open", actor="pty_bridge"):
    """Make the pane's session unless it exists. `pane.new` is the way to open a pane; it sends this."""

    pane: str
    cwd: str
    argv: list[str] = Field(min_length=1)
    env: dict[str, str] = {}
    revive: bool = Field(default=False, description="If the session's program has ended, start `argv` in it.")


class TerminalClose(Request[Done], route="terminal.close", actor="pty_bridge"):
    """End the session, if there is one. `pane.close` is the way to close a pane; it sends this."""

    pane: str


class TerminalPaste(Request[Done], route="terminal.paste", actor="pty_bridge", user_only=RUN_USER_COMMAND):
    """Paste text, bracketed if the program asked for that, whatever is on the screen."""

    pane: str
    text: str
    enter: bool = False

    def needs_user(self) -> bool:
        return holds_user_command(self.text)


class TerminalKeys(Request[Done], route="terminal.keys", actor="pty_bridge", user_only=RUN_USER_COMMAND):
    """Press keys, by tmux's names. A word that names no key is typed."""

    pane: str
    keys: list[str]

    def needs_user(self) -> bool:
        return holds_user_command(*self.keys)


class TerminalTyped(Event, topic="terminal.typed", actor="pty_bridge"):
    """Input reached a pane. Sent at most five times a second for each, and always after the last input."""

    pane: str


class Screen(Model):
    text: str
    title: str = ""


class TerminalRead(Request[Screen], route="terminal.read", actor="pty_bridge"):
    """The screen as text, and the exit code if the program has ended."""

    pane: str
    history: int = Field(default=0, ge=0, description="Lines from above the screen to include.")
    styled: bool = Field(default=False, description="Keep SGR sequences.")
    roomy: bool = Field(default=False, description="Make it at least 120 by 36 for 2 s. Its program redraws later.")


class History(Model):
    text: str = Field(description="Draws the lines and then the screen in a terminal of this size.")
    columns: int
    rows: int
    lines: int = Field(description="Kept above the screen.")
    full_screen: bool = Field(description="The program uses the alternate screen, which has no history.")


class TerminalHistory(Request[History], route="terminal.history", actor="pty_bridge"):
    """The history and the screen at one moment, with styles and without wrap breaks."""

    pane: str
    text: bool = Field(default=True, description="False asks for the sizes alone.")
