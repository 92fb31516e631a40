"""The files that panes and running agents use. Their paths never change, so they outlast an upgrade or uninstall."""

from pathlib import Path

from talkak.actors.runtime.files import write_atomically
from talkak.proto.paths import Home

SCRIPTS = Path(__file__).with_name("scripts")


class Installation:
    def __init__(self, home: Home) -> None:
        self._folder = home.store("claude_wrapper")
        self._files = {
            "shell/startup.sh": (SCRIPTS / "startup.sh").read_text().replace("@AGENTS@", "claude codex"),
            "shell/startup.fish": (SCRIPTS / "startup.fish").read_text(),
            "shell/bashrc": (SCRIPTS / "bashrc").read_text(),
            "shell/.zshenv": (SCRIPTS / "zshenv").read_text(),
        }

    def heal(self) -> None:
        (self._folder / "bin").mkdir(parents=True, exist_ok=True)
        for name, text in self._files.items():
            (self._folder / name).parent.mkdir(exist_ok=True)
            write_atomically(self._folder / name, text.encode())
