"""Every argument of every command is given values that nobody meant it to get."""

import contextlib
import io
import os
import re
import sys

import click
import pytest

from talkak.proto.messages.workspace import WorkspaceGet
from talkak.ui.cli import main
from talkak.ui.cli.main import COMMANDS

AWKWARD = [
    *("nan", "inf", "-inf", "1e400", "-1", "0", "9" * 30, "9" * 5000, "²", "٣", "", " ", "\n", "\udcff", "x" * 5000),
    *("~nobody-at-all/x", ".", "/dev/null/x", "a:b:c", "README.md:²", f"README.md:{'9' * 30}", "%s{0}[", '"', "*"),
    *("0001-01-01", "9999-12-31", "999999w"),
]
# These would stop the Talkak under test, replace this process, call a model, or wait for ever.
LEFT_OUT = {"open", "up", "down", "mcp", "logs", "launcher", "bus listen", "summarize", "phrase", "restore"}
QUICK = {("pane", "wait"): ["--timeout=0"], ("task", "new"): ["--agent=none"]}
PATHS = [path for path in main.COMMANDS if " ".join(path) not in LEFT_OUT]


def command_at(path):
    command = main.talkak
    for name in path:
        command = command.get_command(None, name)
    return command


def lines(path, usual):
    """Each parameter in turn gets each awkward value, and the others that are required get usual ones."""
    parameters = [one for one in command_at(path).params if not getattr(one, "is_flag", False)]
    for odd in parameters:
        for value in AWKWARD:
            options, arguments = list(QUICK.get(path, ())), []
            for one in parameters:
                given = value if one is odd else [*getattr(one.type, "choices", ()), usual.get(one.name, "50")][0]
                if isinstance(one, click.Argument):
                    arguments.append(given)
                elif one is odd or one.required:
                    options.append(f"{max(one.opts, key=len)}={given}")
            yield [*path, *options, "--", *arguments]


@pytest.mark.parametrize("group", [{"pane"}, {"project", "task", "graph", "bus"}, None], ids=["pane", "groups", "rest"])
def test_no_argument_prints_a_traceback(talkak, monkeypatch, group):
    project = talkak.project(git=True)
    monkeypatch.setattr(os, "environ", dict(talkak.env))
    monkeypatch.chdir(project.folders[0])
    pane, crashes = talkak.pane(project, "cat"), {}
    for path in (path for path in PATHS if (path[0] in group if group else len(path) == 1)):
        if pane not in [one.id for one in talkak.call(WorkspaceGet()).panes]:
            pane = talkak.pane(project, "cat")
        for line in lines(path, {"pane": pane, "project": project.id}):
            monkeypatch.setattr(sys, "argv", ["talkak", *line])
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
            output = io.TextIOWrapper(io.BytesIO())
            with contextlib.redirect_stdout(output), contextlib.redirect_stderr(io.StringIO()) as errors:
                try:
                    main.run()
                except Exception as error:
                    crashes[repr(error)[:100], path] = repr(line)[:200]
            if "failed with" in errors.getvalue():
                crashes[errors.getvalue()[:100], path] = repr(line)[:200]
    assert not crashes, "\n".join(f"{line}: {error}" for (error, _), line in crashes.items())


@pytest.mark.parametrize("value", ["nan", "~nobody-at-all/x", "9" * 30])
@pytest.mark.parametrize(
    "line", ["pane wait p --state done --timeout", "pane resize p", "logs x -n", "restore", "open"]
)
def test_a_senseless_value_is_refused_in_one_line(talkak, line, value):
    assert talkak.fails(*line.split(), value).startswith("talkak: ")


def test_a_timeout_that_is_no_number_is_named(talkak):
    assert "nan is not a number" in talkak.fails("pane", "wait", "p", "--state", "done", "--timeout", "nan")


@pytest.mark.parametrize("line", ["pane resume", "project add", "backup"])
def test_an_empty_argument_does_not_stand_for_everything_or_for_this_folder(talkak, line):
    assert "is empty" in talkak.fails(*line.split(), "")


def test_help_lists_every_command_once_with_a_whole_sentence_and_a_typo_gets_its_near_miss(instance):
    text = instance.run("--help").stdout.partition("Daily work:")[2]
    assert sorted(re.findall(r"(?m)^  (\S+)", text)) == sorted({path[0] for path in COMMANDS})
    assert "..." not in text + instance.run("task", "--help").stdout.partition("Commands:")[2]
    for typed, meant in (("inbx", "inbox"), ("merge", "task merge"), ("task lst", "task list"), ("tasks", "task")):
        assert f"Did you mean `talkak {meant}`?" in instance.fails(*typed.split())


def test_a_mistyped_task_or_project_gets_its_near_miss(talkak):
    project = talkak.project(git=True)
    talkak.run("task", "new", "-p", project.id, "--name", "refunds", "--agent", "none")
    for command in (("task", "merge"), ("review",)):
        assert "Did you mean 'refunds'?" in talkak.fails(*command, "refnds")
    assert f"Did you mean {project.name!r}?" in talkak.fails("task", "list", "-p", f"x{project.name}")
