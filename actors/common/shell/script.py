"""A command line as the simple commands that it runs, with `sh -c`, `eval`, subshells and substitutions opened."""

import os
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from talkak.actors.common.shell.grammar import syntax_tree
from talkak.actors.common.shell.steps import Fate, ShellStep, fates, steps
from talkak.actors.common.shell.words import fields, source, value
from talkak.actors.common.shell.wrappers import SHELLS, after_options, program_name, strip_wrappers

MAX_BYTES, MAX_DEPTH, MAX_STEPS = 2**20, 60, 20_000
MAX_LOOP_VALUES = 20
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_BRANCHING = ("if_statement", "case_statement", "while_statement")
_CLAUSES = ("elif_clause", "else_clause", "case_item", "do_group")
_PLAIN = ("word", "raw_string", "number", "string_content", "heredoc_content")


class TooComplex(ValueError):
    """The line is past a limit of size or nesting."""


class Command(NamedTuple):
    argv: tuple[str, ...]  # without quotes and wrappers
    wrappers: tuple[str, ...]  # the words of `env`, `sudo`, `xargs` and the like
    env: Mapping[str, str]
    cwd: str | None  # as `cd` left it, from where the line starts; None if only a running shell can know
    then: str  # the operator that follows: && || | ; & or nothing
    hidden: bool  # the line may exit with 0 although this command failed, or did not run
    fed_by: tuple["Command", ...]  # the step that pipes into it
    uses: tuple["Command", ...]  # the commands in its substitutions
    writes: tuple[str, ...]  # the files that its standard output goes to
    stdin: str  # a here-document or here-string
    text: str
    fate: Fate  # of its failure, if it runs

    @property
    def program(self) -> str:
        return program_name(self.argv[0])


class _Place(NamedTuple):
    """What a step gets from the statements around it."""

    then: str = ""
    hidden: bool = False
    fed_by: tuple[Command, ...] = ()
    writes: tuple[str, ...] = ()
    depth: int = 0
    fate: Fate = Fate.COUNTS
    tested: bool = False  # it is within a condition, where `set -e` does not act
    goes_on: bool = False  # the same shell runs more after the statement around it


class _Shell:
    def __init__(self, cwd: str | None, variables: Mapping[str, str], options: Sequence[str] = ()) -> None:
        self.cwd, self.variables, self.options = cwd, dict(variables), [*options]
        self.variables.pop("PWD", None)
        if cwd and cwd.startswith("/"):
            self.variables["PWD"] = cwd

    def fork(self) -> "_Shell":
        return _Shell(self.cwd, self.variables, self.options)

    def has(self, option: str, letter: str = "") -> bool:
        return option in self.options or any(letter and w[:1] == "-" and letter in w for w in self.options)

    def enter(self, folder: str) -> None:
        known = "$" not in folder and "`" not in folder and (self.cwd is not None or folder.startswith("/"))
        self.variables["OLDPWD"] = "$OLDPWD" if self.cwd is None else self.variables.get("PWD", "$OLDPWD")
        self.cwd = os.path.normpath(os.path.join(self.cwd or "", folder)) if known else None  # noqa: PTH118
        self.variables = self.fork().variables


def parse(line: str, cwd: str = "", variables: Mapping[str, str] | None = None) -> list[Command]:
    """The line's commands in running order. `variables` have known values, and the line's assignments add to them.

    A variable named `$(program)` or `$(program arguments)` gives the output of that substitution.
    """
    reader = _Reader()
    reader.script(line, _Shell(cwd, variables or {}), _Place())
    return reader.commands


class _Reader:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self._steps = self._bytes = 0

    def script(self, text: str, shell: _Shell, place: _Place) -> None:
        self._spend(len(text))
        self._row(syntax_tree(text).children, shell, place)

    def _spend(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_BYTES:
            raise TooComplex(f"it is longer than {MAX_BYTES:,} characters")

    def _row(self, nodes: Sequence[Node], shell: _Shell, around: _Place) -> None:
        row = steps(nodes)
        self._steps += len(row)
        if around.depth > MAX_DEPTH or self._steps > MAX_STEPS:
            raise TooComplex(f"it has more than {MAX_DEPTH} levels or {MAX_STEPS:,} parts")
        by_errexit = {errexit: fates(row, errexit, around.goes_on) for errexit in (False, True)}
        fed_by = around.fed_by
        for index, step in enumerate(row):
            piped, first = step.then == "|", len(self.commands)
            errexit = shell.has("errexit", "e") and not around.tested
            in_pipe = Fate.UNSURE if piped and not shell.has("pipefail") else Fate.COUNTS
            fate = max(around.fate, by_errexit[errexit][index], in_pipe)
            place = _Place(
                then=step.then or around.then,
                hidden=around.hidden or fate != Fate.COUNTS or step.negated,
                fed_by=fed_by,
                writes=() if piped else around.writes,
                depth=around.depth + 1,
                fate=fate,
                tested=around.tested or step.negated or step.then in ("&&", "||"),
                goes_on=errexit and (step.then == ";" or (around.goes_on and not step.then)),
            )
            self._step(step, shell.fork() if piped else shell, place)
            fed_by = tuple(self.commands[first:]) if piped else around.fed_by

    def _step(self, step: ShellStep, shell: _Shell, place: _Place) -> None:
        node = step.node
        if node.type == "command":
            return self._command(step, shell, place)
        for redirect in step.redirects:
            self._substitutions(_operands(redirect), shell, place)
        place = place._replace(writes=_written(step.redirects, shell) or place.writes)
        if node.type == "variable_assignment":
            self._substitutions(node.children, shell, place)
            shell.variables |= self._assigned(node, shell)
        elif node.type == "for_statement" and (body := node.child_by_field_name("body")):
            words = node.children_by_field_name("value")
            self._substitutions(words, shell, place)
            name = source(node.named_children[0])
            for word in [value(word, shell.variables) for word in words[:MAX_LOOP_VALUES]] or [f"${name}"]:
                shell.variables[name] = word
                self._row(body.children, shell, place._replace(hidden=True, goes_on=True))
        elif node.type in _BRANCHING:
            self._branches(node, shell, place._replace(hidden=True))
        elif node.type == "subshell":
            self._row(node.children, shell.fork(), place._replace(goes_on=False))
        elif node.type == "compound_statement":
            self._row(node.children, shell, place)
        elif node.type not in _PLAIN:
            inner = shell.fork() if node.type in _SUBSTITUTIONS else shell
            self._row(node.children, inner, _unsure(place))
        return None

    def _branches(self, node: Node, shell: _Shell, place: _Place) -> None:
        """An `if`, `case` or `while`, or one of its clauses."""
        parts = node.children
        start = next((n for n, part in enumerate(parts) if part.type in ("then", "in", "do_group")), 0)
        self._row(parts[:start], shell, _unsure(place)._replace(then=";", tested=True))
        body = [part for part in parts[start:] if part.type not in _CLAUSES]
        self._row(body, shell, place._replace(goes_on=place.goes_on or node.type == "do_group"))
        for clause in (part for part in parts if part.type in _CLAUSES):
            self._branches(clause, shell, place)

    def _command(self, step: ShellStep, shell: _Shell, place: _Place) -> None:
        parts = step.node.named_children
        redirects = [*(part for part in parts if part.type.endswith("_redirect")), *step.redirects]
        words = [part for part in parts if part.type != "variable_assignment" and part not in redirects]
        words = [word.children[0] if word.type == "command_name" else word for word in words]
        for redirect in redirects:
            words += redirect.children_by_field_name("destination")[1:] + redirect.children_by_field_name("argument")
        uses = self._substitutions([*parts, *(part for r in step.redirects for part in _operands(r))], shell, place)
        wrappers, argv = strip_wrappers([field for word in words for field in fields(word, shell.variables)])
        if not argv or not argv[0]:
            return
        self._steps += len(argv) // 100
        env = {name: text for name, equals, text in (word.partition("=") for word in wrappers) if equals}
        for part in parts:
            env |= self._assigned(part, shell) if part.type == "variable_assignment" else {}
        place = place._replace(writes=_written(redirects, shell) or place.writes)
        stdin = _input(redirects, shell)
        for option, folder in pairwise(wrappers):
            if option in ("-C", "--chdir"):
                shell = shell.fork()
                shell.enter(folder)
        command = Command(
            *(argv, wrappers, env, shell.cwd, place.then, place.hidden),
            *(place.fed_by, uses, place.writes, stdin, source(step.node), place.fate),
        )
        if command.program == "eval":
            self.script(" ".join(argv[1:]), shell, place)
        elif command.program in SHELLS and (script := _script_of(command)):
            inner = _Shell(shell.cwd, shell.variables | env | script[2], script[1])
            self.script(script[0], inner, place._replace(tested=False, goes_on=False))
        else:
            self.commands.append(command)
            _apply_builtin(argv, shell)

    def _substitutions(self, nodes: Sequence[Node], shell: _Shell, place: _Place) -> tuple[Command, ...]:
        first, pending = len(self.commands), list(reversed(nodes))
        while pending:
            node = pending.pop()
            if node.type in _SUBSTITUTIONS:
                self._row(node.children, shell.fork(), _Place(hidden=True, depth=place.depth + 1, fate=Fate.UNSURE))
            elif node.type not in _PLAIN:
                pending += reversed(node.named_children)
        return tuple(self.commands[first:])

    def _assigned(self, assignment: Node, shell: _Shell) -> dict[str, str]:
        word = assignment.child_by_field_name("value")
        text = value(word, shell.variables) if word else ""
        self._spend(max(0, len(text) - len(assignment.text or b"")))
        return {source(assignment.children[0]): text}


def _unsure(place: _Place) -> _Place:
    """For steps whose failure the line may look at in a way that is not followed here."""
    return place._replace(hidden=True, fate=max(place.fate, Fate.UNSURE), goes_on=False)


def _script_of(command: Command) -> tuple[str, Sequence[str], dict[str, str]] | None:
    """What a shell is given to run, if the line holds it: the text, the shell's options, and $0, $1 and so on."""
    argv = command.argv
    first = after_options(argv, 1, [word for word in argv if word == "-O" or (word[1:2] != "-" and word[-1:] == "o")])
    options = argv[1:first]
    if any(option[:1] == "-" and option[1:2] != "-" and "c" in option for option in options) and argv[first:]:
        return argv[first], options, {str(number): word for number, word in enumerate(argv[first + 1 :])}
    if argv[first:] and "-s" not in options:
        return None
    typed = command.stdin or "\n".join(
        " ".join(feeder.argv[1:]) if feeder.program in ("echo", "printf") else feeder.stdin for feeder in command.fed_by
    )
    return (typed, options, {}) if typed.strip() else None


def _apply_builtin(argv: Sequence[str], shell: _Shell) -> None:
    if argv[0] == "set":
        shell.options = [] if any(word.startswith("+") for word in argv) else [*shell.options[-8:], *argv[1:]]
    elif argv[0] == "popd" or tuple(argv) == ("cd", "-"):
        shell.enter(shell.variables.get("OLDPWD", "$OLDPWD"))
    elif argv[0] in ("cd", "pushd"):
        shell.enter([*argv[after_options(argv, 1, ()) :], shell.variables.get("HOME", "$HOME")][0])


def _operands(redirect: Node) -> list[Node]:
    if redirect.type == "heredoc_redirect":
        return [child for child in redirect.children if child.type == "heredoc_body"]
    return redirect.named_children


def _written(redirects: Sequence[Node], shell: _Shell) -> tuple[str, ...]:
    return tuple(
        value(target, shell.variables)
        for redirect in redirects
        if source(redirect).startswith((">", "1>", "&>")) and not source(redirect).startswith((">&", "1>&"))
        for target in redirect.children_by_field_name("destination")[:1]
    )


def _input(redirects: Sequence[Node], shell: _Shell) -> str:
    documents = (r for r in redirects if r.type in ("heredoc_redirect", "herestring_redirect"))
    return "".join(value(part, shell.variables) for document in documents for part in _operands(document))
