"""Records what Claude Code hands to its status line, the one place where it tells its limits, and runs the user's own.

There is one slot for a status line, only `--settings` fills it for one launch, and a second `--settings` replaces the
first. So the user's `--settings` and ours become one. This file runs at every launch, and as a script: standard
library only.
"""

import json
import os
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

Settings = dict[str, Any]

# Plain shell, so that the user's status line goes on working if Talkak is uninstalled under a running agent.
_RECORDER = """\
talkak_input=$(cat) talkak_own={own}
[ -e {package} ] &&
  (umask 077; printf '%s\\n' "$talkak_input" >{prefix}.$$ && mv -f {prefix}.$$ {prefix}.reading) 2>/dev/null
for talkak_file in {files}; do
  if [ "$talkak_file" -nt {prefix}.launch ]; then
    talkak_new=$({resolve} {files} 2>/dev/null) && talkak_own=$talkak_new
    break
  fi
done
printf '%s\\n' "$talkak_input" | eval "$talkak_own"
"""
_ANCHORED_RULE = re.compile(r"^((?:Read|Edit|Write|MultiEdit|NotebookEdit|Glob|Grep)\()(?=/(?!/))")


def with_recorder(args: list[str], spool: str, pane: str, hooks: Mapping[str, list[Any]] = {}) -> list[str]:
    """The arguments with our status line and `hooks`. A fault in the user's own is left for Claude Code to report."""
    rest, given = without_flag(args, "--settings")
    is_file = given is not None and not given.lstrip().startswith("{")
    try:
        settings = {} if given is None else _read(Path(given)) if is_file else json.loads(given)
        if given and is_file:
            _anchor(settings, Path(os.path.abspath(given)).parent)  # noqa: PTH100
        files = [] if "statusLine" in settings else settings_files(rest, Path.cwd(), os.environ)
        own = settings.get("statusLine") or _status_line(files)
        prefix = Path(spool, pane)
        command = _RECORDER.format(
            own=shlex.quote(own.get("command", "")),
            package=shlex.quote(__file__),
            prefix=shlex.quote(str(prefix)),
            files=shlex.join(map(str, files)),
            resolve=shlex.join([sys.executable, "-I", "-S", __file__]),
        )
        for event, groups in hooks.items():
            settings.setdefault("hooks", {}).setdefault(event, []).extend(groups)
        merged = json.dumps(settings | {"statusLine": own | {"type": "command", "command": command}})
        prefix.parent.mkdir(mode=0o700, exist_ok=True)
        launch = prefix.with_name(f"{pane}.launch")
        launch.touch(0o600)
        launch.write_text(merged if is_file else "")
    except (OSError, ValueError, TypeError, AttributeError):
        return args
    # A file may hold keys, which do not belong on a command line.
    return ["--settings", str(launch) if is_file else merged, *rest]


def without_flag(args: list[str], flag: str) -> tuple[list[str], str | None]:
    """The other arguments, and the flag's last value."""
    rest: list[str] = []
    value = None
    words = iter(args)
    for word in words:
        if word == "--":
            rest += [word, *words]
        elif word == flag:
            value = next(words, "")
        elif word.startswith(f"{flag}="):
            value = word.partition("=")[2]
        else:
            rest.append(word)
    return rest, value


def settings_files(args: list[str], here: Path, env: Mapping[str, str]) -> list[Path]:
    """The one that outranks the others first."""
    files = [
        ("local", _main_checkout(here) / ".claude/settings.local.json"),
        ("local", here / ".claude/settings.local.json"),
        ("project", here / ".claude/settings.json"),
        ("user", here / (env.get("CLAUDE_CONFIG_DIR") or f"{env.get('HOME')}/.claude") / "settings.json"),
    ]
    chosen = "" if "--restricted" in args else without_flag(args, "--setting-sources")[1]
    return list(dict.fromkeys(path for source, path in files if chosen is None or source in chosen))


def _main_checkout(here: Path) -> Path:
    """Its local settings apply in every folder and worktree of the repo."""
    top = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    try:
        private = top / (top / ".git").read_text().removeprefix("gitdir:").strip()
        return (private / (private / "commondir").read_text().strip()).resolve().parent
    except OSError:
        return top


def _status_line(files: list[Path]) -> Settings:
    found: Settings = {}
    for path in reversed(files):
        try:
            found |= _read(path)["statusLine"]
        except (OSError, ValueError, TypeError, KeyError):
            continue
    return found


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _anchor(settings: Settings, folder: Path) -> None:
    """Paths in a settings file count from its folder, and the copy is in another."""
    literal = re.sub(r"([*?\[\]()\\])", r"\\\1", str(folder)).rstrip("/")
    permissions = settings.get("permissions", {})
    for name in {"allow", "ask", "deny"} & set(permissions):
        permissions[name] = [_ANCHORED_RULE.sub(lambda m: f"{m[1]}/{literal}", rule) for rule in permissions[name]]
    filesystem = settings.get("sandbox", {}).get("filesystem", {})
    for name in {"allowRead", "allowWrite", "denyRead", "denyWrite"} & set(filesystem):
        filesystem[name] = [path if path.startswith(("/", "~")) else str(folder / path) for path in filesystem[name]]


if __name__ == "__main__":
    sys.stdout.write(_status_line([Path(name) for name in sys.argv[1:]]).get("command", ""))
