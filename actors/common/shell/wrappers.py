"""Programs that only start another program."""

from collections.abc import Collection, Sequence

# The words that name a wrapper -> its options that take a value, and how many operands precede the command.
_Table = dict[str, tuple[str, int]]

_TRANSPARENT: _Table = {
    "builtin": ("", 0),
    "caffeinate": ("-t -w", 0),
    "command": ("", 0),
    "doas": ("-u -C", 0),
    "env": ("-u -C --unset --chdir", 0),
    "exec": ("-a", 0),
    "flock": ("-w -E --timeout", 1),
    "gtimeout": ("-k -s --kill-after --signal", 1),
    "ionice": ("-c -n", 0),
    "nice": ("-n --adjustment", 0),
    "nohup": ("", 0),
    "setsid": ("", 0),
    "stdbuf": ("-i -o -e", 0),
    "sudo": ("-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    "time": ("-f -o --format --output", 0),
    "timeout": ("-k -s --kill-after --signal", 1),
    "xargs": ("-a -d -E -I -L -n -P -s --max-args --max-procs --delimiter", 0),
    "xvfb-run": ("-n -s -e -f --server-args", 0),
}
_UV = "-p -w --python --with --from --group --extra --package --project --directory --env-file --with-requirements"
_RUNNERS: _Table = {
    **dict.fromkeys(("uv run", "uvx", "uv tool run"), (_UV, 0)),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "hatch run", "rye run", "pipx run"), ("--spec", 0)),
    **dict.fromkeys(("conda run", "mamba run", "micromamba run"), ("-n -p --name --prefix", 0)),
    **dict.fromkeys(("npx", "bunx", "pnpx", "npm exec", "bun x"), ("-p -w --package --workspace", 0)),
    **dict.fromkeys(("pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"), ("-p --package", 0)),
    **dict.fromkeys(("bundle exec", "cross-env", "dotenv"), ("-e", 0)),
    "python -m": ("", 0),
}
SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "ash", "fish"})


def program_name(word: str) -> str:
    return word.rpartition("/")[2]


def strip_wrappers(argv: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words that belong to `env`, `sudo`, `xargs` and the like, and the command that they start."""
    start = _start(argv, _TRANSPARENT)
    return tuple(argv[:start]), tuple(argv[start:])


def unwrap(argv: Sequence[str]) -> tuple[str, ...]:
    """The tool behind `uv run`, `npx`, `bundle exec`, `python -m` and the like."""
    return tuple(argv[_start(argv, _TRANSPARENT | _RUNNERS) :])


def after_options(argv: Sequence[str], start: int, valued: Collection[str]) -> int:
    """The index of the first operand from `start` on. Each option in `valued` takes the next word."""
    while start < len(argv) and argv[start].startswith("-"):
        start += 2 if argv[start] in valued else 1
    return start


def _start(argv: Sequence[str], table: _Table) -> int:
    start = 0
    while start < len(argv):
        program = program_name(argv[start])
        words = ["python" if program.rstrip("0123456789.") == "python" else program, *argv[start + 1 : start + 3]]
        size = next((size for size in (3, 2, 1) if " ".join(words[:size]) in table), 0)
        if not size or words[:2] in (["command", "-v"], ["command", "-V"]):
            break
        valued, operands = table[" ".join(words[:size])]
        inner = after_options(argv, start + size, valued.split()) + operands
        while inner < len(argv) and "=" in argv[inner] and argv[inner].partition("=")[0].isidentifier():
            inner += 1
        if inner >= len(argv):
            break
        start = inner
    return start
