"""Where one instance of Talkak keeps its data, settings, logs and sockets."""

import os
import stat
from pathlib import Path
from typing import NamedTuple, Self

from talkak.proto.errors import StorageFailed

# A socket's path may have 103 bytes on macOS; the rest is kept for the longest file name.
MAX_RUNTIME_PATH_BYTES = 70


class Home(NamedTuple):
    data: Path
    config: Path
    logs: Path
    runtime: Path
    root: Path | None = None  # TALKAK_HOME, when it is set

    @classmethod
    def from_environment(cls) -> Self:
        if root := os.environ.get("TALKAK_HOME"):
            return cls.at(Path(root))
        import platformdirs

        folders = platformdirs.PlatformDirs("talkak")
        # Not the platform's runtime folder: that is erased at logout, and the tmux server must outlive it.
        runtime = _short_enough(folders.user_state_path / "run")
        return cls(folders.user_data_path / "data", folders.user_config_path, folders.user_log_path, runtime)

    @classmethod
    def at(cls, root: Path) -> Self:
        root = root.expanduser().resolve()
        return cls(root / "data", root, root / "logs", _short_enough(root / "run"), root)

    @property
    def config_file(self) -> Path:
        return self.config / "config.toml"

    @property
    def worktrees(self) -> Path:
        """Beside the data, not in it: these are the user's checkouts, and no part of a backup."""
        return self.data.with_name("worktrees")

    @property
    def trash(self) -> Path:
        """What removed tasks held that git does not."""
        return self.data.with_name("trash")

    @property
    def events_address(self) -> str:
        """Where anyone subscribes."""
        return self.address("events")

    @property
    def publish_address(self) -> str:
        return self.address("publish")

    @property
    def ssh_agent(self) -> Path:
        """A link to the ssh agent of the latest login. A running program keeps this path, and the link moves."""
        return self.runtime / "ssh-agent"

    def socket(self, name: str) -> Path:
        return self.runtime / f"{name}.sock"

    def address(self, name: str) -> str:
        return f"ipc://{self.socket(name)}"

    def store(self, actor: str) -> Path:
        """The folder that only `actor` writes to."""
        return self.data / actor

    def log(self, actor: str) -> Path:
        return self.logs / f"{actor}.log"

    def prepare(self) -> None:
        """Make the folders, private to this user: whoever reaches the sockets can type into every pane."""
        for folder in (self.data, self.logs, self.runtime):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.check_runtime()
        self.runtime.chmod(0o700)

    def check_runtime(self) -> None:
        """Refuse a socket folder that someone else made first in the shared temporary folder."""
        try:
            found = self.runtime.lstat()
        except (FileNotFoundError, NotADirectoryError):
            return
        if found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode):
            raise StorageFailed(f"{self.runtime} is not a folder of your own. Remove it, or set TALKAK_HOME.")


def _short_enough(runtime: Path) -> Path:
    if len(os.fsencode(runtime)) <= MAX_RUNTIME_PATH_BYTES:
        return runtime
    from hashlib import sha256

    return Path("/tmp") / f"talkak-{os.getuid()}-{sha256(os.fsencode(runtime)).hexdigest()[:16]}"
