"""The pinned agent CLIs, installed once into a cache outside the checkout."""

import fcntl
import functools
import hashlib
import os
import re
import subprocess
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "talkak-tests"
NEWEST_IN = os.environ.get("TALKAK_TEST_NEWEST_AGENTS")  # a folder for the newest releases, to use in their place


@functools.cache
def agent_clis():
    """Name -> native binary, for `claude`, `claude-old` (which has no Interrupt hook) and `codex`."""
    manifest = (REPO / "tests/agent_clis/package.json").read_bytes()
    manifest = re.sub(rb'"[\d.]+"', b'"latest"', manifest) if NEWEST_IN else manifest
    folder = Path(NEWEST_IN) if NEWEST_IN else CACHE / "agent_clis"
    stamp = folder / hashlib.sha256(manifest).hexdigest()
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not stamp.exists():
            (folder / "package.json").write_bytes(manifest)
            flags = ["--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts", "--loglevel=error"]
            subprocess.run(["npm", "install", *flags], cwd=folder, check=True, stdin=subprocess.DEVNULL)
            stamp.touch()
    modules = folder / "node_modules"
    return {
        "claude": min(modules.glob("@anthropic-ai/claude-code-*/claude")),
        "claude-old": min(modules.glob("claude-code-old/node_modules/@anthropic-ai/claude-code-*/claude")),
        "codex": min(modules.glob("@openai/codex-*/vendor/*/bin/codex")),
    }


if __name__ == "__main__":
    for name, path in agent_clis().items():
        print(name, path)
