"""The table of commands. A command's module is imported only when it runs, to keep start-up short."""

import gc
import importlib
import os
import sys
from typing import Any

import click

from talkak.proto.errors import TalkakError
from talkak.ui.text.values import one_line

OBJECTS_BETWEEN_COLLECTIONS = 100_000

# Module in `talkak.ui.cli.commands` -> its commands. `pane send` is the click command named `send` in that module.
_MODULES = {
    "window": ["open"],
    "actors": ["up", "down", "status", "restart", "logs", "env"],
    "doctor": ["doctor"],
    "backup": ["backup", "restore"],
    "setup": ["completion", "launcher"],
    "bus": ["bus address", "bus listen", "bus schema"],
    "project": ["project add", "project list", "project rename", "project move", "project remove"],
    "pane_layout": ["pane new", "pane close", "pane rename", "pane move", "pane resize", "pane zoom", "pane reopen"],
    "terminal": ["pane read", "pane keys"],
    "pane_state": ["pane list", "pane send", "pane wait", "pane explain", "pane seen", "pane resume"],
    "inbox": ["inbox", "approve", "deny", "answer"],
    "sync": ["sync"],
    "search": ["search"],
    "record": ["sessions", "show", "resume", "forget"],
    "usage": ["usage"],
    "receipts": ["receipts"],
    "check": ["check"],
    "audit": ["audit"],
    "graph": [
        f"graph {verb}" for verb in ("list", "show", "add", "confirm", "correct", "retire", "rejected", "rebuild")
    ],
    "why": ["why"],
    "mcp": ["mcp"],
    "cards": ["cards", "summarize", "phrase", "terms", "directive"],
    "overview": ["brief", "overview", "pulse", "gauges"],
    "review": ["review", "comment", "revert", "collisions"],
    "turns": ["turns", "undo", "redo"],
    "task": ["task new", "task list", "task run", "task setup", "task remove", "task clean"],
    "merge": ["task merge", "task fix"],
    "pull_request": ["task pr", "task pr-status", "task pr-send"],
}
_GROUPS = {
    "bus": "Subscribe to events from your own tools.",
    "project": "Projects and the folders granted to them.",
    "pane": "Open, drive and watch panes.",
    "graph": "A project's facts, with their provenance.",
    "task": "Start tasks in worktrees of their own, and land them.",
}
_HELP_SECTIONS = {
    "Daily work": "open task overview brief inbox approve deny answer",
    "Review and undo": "review comment revert check receipts collisions turns undo redo",
    "Projects and panes": "project pane",
    "History": "search sessions show resume why graph cards summarize audit forget",
    "Usage": "gauges usage pulse",
    "Running Talkak": "up down status restart logs doctor sync backup restore",
    "Set-up and other tools": "env completion launcher bus mcp directive phrase terms",
}
COMMANDS = {tuple(command.split()): module for module, commands in _MODULES.items() for command in commands}


class _Commands(click.Group):
    def __init__(self, path: tuple[str, ...], **options: Any) -> None:
        super().__init__(**options)
        self._path = path

    def list_commands(self, ctx: click.Context) -> list[str]:
        depth = len(self._path)
        return list(dict.fromkeys(path[depth] for path in COMMANDS if path[:depth] == self._path))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if not self._path and cmd_name in _GROUPS:
            return _Commands((cmd_name,), name=cmd_name, help=_GROUPS[cmd_name])
        if name := COMMANDS.get((*self._path, cmd_name)):
            members = vars(importlib.import_module(f"talkak.ui.cli.commands.{name}")).values()
            return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Each command has its whole first sentence, which click would cut to fit one line."""
        sections = {"Commands": " ".join(self.list_commands(ctx))} if self._path else _HELP_SECTIONS
        for title, names in sections.items():
            commands = {name: found for name in names.split() if (found := self.get_command(ctx, name))}
            with formatter.section(title):
                formatter.write_dl([(name, found.get_short_help_str(1000)) for name, found in commands.items()])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not ctx.resilient_parsing and args[0] not in self.list_commands(ctx) and not args[0].startswith("-"):
            ctx.fail(f"No such command {args[0]!r}.{self._near_miss(args[0])}")
        return super().resolve_command(ctx, args)

    def _near_miss(self, word: str) -> str:
        """Also a command of another group, as `merge` is one of `task`."""
        from difflib import get_close_matches

        paths = sorted((*COMMANDS, *((group,) for group in _GROUPS)), key=lambda path: path[:-1] == self._path)
        by_word = {path[-1]: path for path in paths}
        near = [f"`talkak {' '.join(by_word[name])}`" for name in get_close_matches(word.lower(), by_word, 1)]
        return f" Did you mean {near[0]}?" if near else ""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not self._path and not ctx.resilient_parsing and (not args or self._names_folder(ctx, args[0])):
            args = ["open", *args]
        return super().parse_args(ctx, args)

    def _names_folder(self, ctx: click.Context, word: str) -> bool:
        return word not in self.list_commands(ctx) and (os.sep in word or os.path.exists(word))  # noqa: PTH110


talkak = _Commands(
    (),
    name="talkak",
    help="A control room for coding agents. `talkak [FOLDER]` opens the window.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
click.version_option(package_name="talkak")(talkak)


def main() -> None:
    # Loading libraries makes many objects and no garbage, and nothing is worth collecting on the way out.
    # Not collecting then saves a quarter of the CPU time of `talkak pane list`.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    exit_code = run()
    gc.freeze()
    sys.exit(exit_code)


def run() -> int:
    try:
        return int(talkak.main(prog_name="talkak", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.UsageError as error:
        _complain(f"{error.format_message()} See `{error.ctx.command_path if error.ctx else 'talkak'} --help`.")
        return error.exit_code
    except click.Abort:
        return 130
    except (TalkakError, click.ClickException, OSError) as error:
        _complain(str(error))
    except ValueError as error:
        from pydantic import ValidationError

        from talkak.proto.bus.wire import describe

        if not isinstance(error, ValidationError):
            raise
        _complain(f"{describe(error)}. Correct that argument.")
    return 1


def _complain(message: str) -> None:
    click.echo(f"talkak: {one_line(message)}", err=True)
