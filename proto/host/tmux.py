"""Whether tmux is there, and how to get it."""

import shutil

from talkak.proto.errors import Unavailable
from talkak.proto.host.environment import child_environment


def require_tmux() -> None:
    path = child_environment()["PATH"]
    if not shutil.which("tmux", path=path):
        managers = {"brew": "brew install tmux", "dnf": "sudo dnf install tmux", "pacman": "sudo pacman -S tmux"}
        command = next((c for name, c in managers.items() if shutil.which(name, path=path)), "sudo apt install tmux")
        raise Unavailable(f"tmux is not installed. Install it with `{command}`.")
