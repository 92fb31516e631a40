"""The files that panes and running agents use. Their paths never change, so they outlast an upgrade or uninstall."""

import contextlib
import json
import os
import re
import shlex
import sys
from pathlib import Path

from talkak.actors import agents
from talkak.actors.agents import AGENTS, spool, turn_files
from talkak.actors.agents.launching import installed
from talkak.actors.agents.manifest import vendors
from talkak.actors.claude_wrapper.shells import DATA_FOLDERS
from talkak.actors.runtime.files import write_atomically
from talkak.proto.host.paths import Home

SHIMS_MARK = ".talkak-shims"
_SCRIPTS = Path(__file__).with_name("scripts")
_HOOK_VALUES = {
    "PACKAGE": shlex.quote(spool.__file__),
    "TALLY": spool.TALLY,
    "COUNT": spool.MAX_EVENTS,
    "BYTES": spool.MAX_BYTES,
    "EVENTBYTES": spool.MAX_EVENT_BYTES,
    "PIDFILE": turn_files.PID_FILE,
    "SECONDS": turn_files.WAIT_SECONDS,
    "LATEST": spool.LATEST_PREFIX,
    "LATESTBYTES": spool.MAX_LATEST_BYTES,
}


class Installation:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._files = {
            f"bin/{SHIMS_MARK}": "",
            "bin/talkak": self._script("talkak"),
            "hook": self._script(
                "hook",
                VENDORS=_vendor_cases(),
                WANTED=shlex.quote(str(turn_files.wanted_folder(home))),
                NOTES=shlex.quote(str(home.store("checkpoints") / turn_files.NOTES)),
                **{name: str(value) for name, value in _HOOK_VALUES.items()},
            ),
            "shell/startup.sh": self._script("startup.sh"),
            "shell/startup.fish": self._script("startup.fish"),
            "shell/fish/vendor_conf.d/talkak.fish": self._script("hand_over.fish"),
            "shell/bashrc": self._script("bashrc"),
            "shell/talkak_bash_env": self._script("bash_env"),
            "shell/.zshenv": self._script("zshenv"),
        }
        for vendor in vendors():
            self._files[f"bin/{vendor.id}"] = self._script("shim", AGENT=vendor.id, INSTALL=vendor.install)
            for name, content in vendor.launch.files(home).items():
                self._files[name] = content if isinstance(content, str) else json.dumps(content, indent=1)

    def heal(self) -> None:
        # Hooks must find the spool even if hook_tailer has never run.
        spool.spool_folder(self._home).mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, text in self._files.items():
            keep(installed(self._home) / name, text)

    def _script(self, name: str, **values: str) -> str:
        values |= {
            "AGENTS": " ".join(AGENTS),
            "DATAFOLDERS": DATA_FOLDERS,
            "PYTHON": shlex.quote(sys.executable),
            "FOLDERS": shlex.join(map(str, self._home[:4])),
        }
        return re.sub(r"@([A-Z]+)@", lambda found: values[found[1]], (_SCRIPTS / name).read_text())


def _vendor_cases() -> str:
    """Returns a branch of `case` for each agent that has code of its own in the hook script."""
    return "\n".join(
        f"{one.id})\n{Path(agents.__path__[0], one.id, one.hook_script).read_text()};;"
        for one in vendors()
        if one.hook_script
    )


def keep(path: Path, text: str) -> None:
    """Make the file hold `text`. It is replaced whole, so a script that is running goes on."""
    content, mode = os.fsencode(text), 0o700 if text.startswith("#!") else 0o600
    with contextlib.suppress(OSError):
        if path.read_bytes() == content and path.stat().st_mode & 0o700 == mode:
            return
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(path, content, mode)
