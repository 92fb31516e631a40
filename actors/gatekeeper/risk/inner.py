"""The commands that a command starts: in PowerShell, on another machine, in a container, or behind any wrapper."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Literal

from talkak.actors.common.shell import Command, parse, unwrap
from talkak.actors.common.shell.wrappers import SHELLS, after_options, program_name
from talkak.actors.gatekeeper.risk import forms
from talkak.actors.gatekeeper.risk.data import DATABASES

# The files of a new container go with it, but the services that it reaches stay.
Where = Literal["here", "remote", "new container"]

MAX_WRAPPER_WORDS, MAX_WRAPPERS = 12, 4
_INTERPRETERS = {"python", "node", "ruby", "perl", "php"}
_SSH_VALUED = [f"-{letter}" for letter in "bcDEeFIiJLlmOopQRSWw"]
_CONTAINER_VALUED = """-e -u -w -v -p -l -m -h --env --env-file --user --workdir --index --volume --publish --name
    --label --network --net --entrypoint --platform --mount --memory --cpus --add-host --gpus --hostname --cap-add"""
# Their arguments are text, files or packages, and never a command.
_NO_WRAPPERS = """: [ ack ag alias apk apt apt-get awk bat brew cat cd chmod code cp cut diff dnf echo
    egrep export fd file grep head help history info jq killall less ln logger ls man mkdir mv open pgrep pip pip3
    pkill printf ps pytest rg say sed shellcheck stat tail tar tee test tldr touch tree type vim wc
    whereis which yum"""
_STARTS = ("--", "run", "exec", "proxy")
_OWN_RULES = ("git", "rm", "rimraf", "find", "rsync", "ssh", "curl", "vercel", "php", "python", "python3", "npx")


def with_inner(
    command: Command, variables: Mapping[str, str], where: Where = "here", depth: int = 0
) -> Iterator[tuple[Command, Where]]:
    yield command, where
    argv = unwrap(command.argv)
    program, line, words = program_name(argv[0]), "", argv[:0]
    if program in ("pwsh", "powershell"):
        options = [place for place, word in enumerate(argv) if word[1:] and "-command".startswith(word.lower())]
        line = from_powershell(f"{' '.join(argv[options[0] + 1 :]) if options else ''}\n{command.stdin}")
    elif program == "ssh":
        line, where = " ".join(argv[after_options(argv, 1, _SSH_VALUED) + 1 :]) or command.stdin, "remote"
    elif program == "git" and "submodule" in argv and "foreach" in argv:
        # As on another machine, the folder that it runs in is not known.
        line, where = " ".join(argv[after_options(argv, argv.index("foreach") + 1, ()) :]), "remote"
    elif program in ("docker", "docker-compose", "podman", "podman-compose", "kubectl") and {"exec", "run"} & {*argv}:
        verb = next(place for place, word in enumerate(argv) if word in ("exec", "run"))
        dashes = program == "kubectl" and "--" in argv
        start = argv.index("--") if dashes else after_options(argv, verb + 1, _CONTAINER_VALUED.split())
        words, where = argv[start + 1 :], "remote" if argv[verb] == "exec" else "new container"
        words = words[1:] if words[:1] == ("--",) else words
    else:
        words = _behind_wrapper(program, argv)
    if words:
        import shlex

        line = shlex.join(words)
    if not line or depth >= MAX_WRAPPERS:
        return
    cwd = command.cwd if where == "here" else None
    for inner in parse(line, cwd or "", variables if where == "here" else {}):
        inner = inner._replace(
            cwd=cwd and inner.cwd,
            wrappers=(*command.wrappers, *inner.wrappers),
            env={**command.env, **inner.env},
            then=inner.then or command.then,
            stdin=inner.stdin or ("" if program in ("pwsh", "powershell") else command.stdin),
            fed_by=inner.fed_by or command.fed_by,
            uses=inner.uses or command.uses,
        )
        yield from with_inner(inner, variables, where, depth + 1)


def interprets(word: str) -> bool:
    return program_name(word) in SHELLS or program_name(word).rstrip("0123456789.") in _INTERPRETERS


def from_powershell(line: str) -> str:
    from talkak.actors.gatekeeper.risk.powershell import as_sh  # other lines need not wait for its patterns to compile

    return as_sh(line)


def _behind_wrapper(program: str, argv: tuple[str, ...]) -> tuple[str, ...]:
    """Any program that we do not know may be a wrapper, if a command that the rules know is among its arguments."""
    known = _known_programs()
    if program in _no_wrappers() or interprets(program):
        return ()
    may_wrap = program not in known or program == "sail"
    for place, word in enumerate(argv[1:MAX_WRAPPER_WORDS], 1):
        started = argv[place - 1] in _STARTS and program not in (*_OWN_RULES, *forms.SCRIPT_RUNNERS)
        if started and (program_name(word) in known or (word.startswith("./") and word.endswith(".sh"))):
            return argv[place:]
        if word in _no_wrappers():
            break
        # One word alone, as in `tool vercel`, is more often the name of something.
        if may_wrap and program_name(word) in known and word != "deploy" and argv[place + 1 :]:
            return argv[place:]
    return ()


@cache
def _no_wrappers() -> frozenset[str]:
    return frozenset(_NO_WRAPPERS.split())


@cache
def _known_programs() -> frozenset[str]:
    listed: Sequence[str] = (*forms.DROP_DATA, *forms.PUBLISH, *forms.REWRITE_HISTORY)
    # A script's name after an unknown program is more likely a file that it reads.
    programs = {name for form in listed for name in form.split()[0].split("|") if not name.endswith(".sh")}
    return frozenset({*programs, *DATABASES, *SHELLS, *_OWN_RULES})
