"""What a new worktree lacks that the user's own checkout has, and what would give it that."""

import re
from pathlib import Path

from talkak.actors.common.checkouts import own_dir
from talkak.actors.common.git import git_fields
from talkak.actors.runtime.files import write_atomically
from talkak.actors.tasks.git.checkout import GITLINK
from talkak.actors.tasks.merging.ignored import ignored_in
from talkak.actors.tasks.wording import few_paths
from talkak.actors.tasks.worktrees.creating import INCLUDE_FILE
from talkak.actors.tasks.worktrees.notes import copied_files
from talkak.proto.messages.tasks import Notice
from talkak.proto.settings.tasks import TaskSettings

MAX_OFFERED = 20
_ENV_FILE = re.compile(r"\.env(\.[\w.-]+|rc)?|\.dev\.vars")
# For each language, the files that tell its installer. The first that a repo has wins.
_INSTALLERS = (
    {
        "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
        "bun.lock": "bun install --frozen-lockfile",
        "yarn.lock": "yarn install",
        "package-lock.json": "npm ci",
    },
    {
        "uv.lock": "uv sync",
        "poetry.lock": "poetry install",
        "pdm.lock": "pdm sync",
        "Pipfile.lock": "pipenv sync --dev",
    },
    {"Gemfile.lock": "bundle install"},
    {"composer.lock": "composer install"},
    {"mix.lock": "mix deps.get"},
)


async def gaps_of(source: Path, task: Path, settings: TaskSettings) -> list[Notice]:
    notices = []
    ignored = [path for path in await ignored_in(source) if _ENV_FILE.fullmatch(Path(path).name) and path.isprintable()]
    if lacking := [path for path in ignored if (source / path).is_file() and not (task / path).exists()]:
        patterns = ["/" + re.sub(r"[][*?\\]", r"\\\g<0>", path) for path in lacking[:MAX_OFFERED]]
        text = f"It lacks your checkout's ignored {few_paths(lacking)}."
        notices.append(Notice(kind="include", text=text, include=patterns))
    if (source / INCLUDE_FILE).is_file() and not copied_files(own_dir(task)):
        text = f"{INCLUDE_FILE} matches no ignored file of your checkout, so nothing was copied."
        notices.append(Notice(kind="include", text=text))
    if "setup" not in settings.model_fields_set:
        found = (next((line for file, line in kind.items() if (task / file).exists()), "") for kind in _INSTALLERS)
        text = "The project has no set-up command, so nothing was installed in the worktree."
        notices.append(Notice(kind="setup", text=text, setup=" && ".join(filter(None, found))))
    if empty := await _empty_submodules(task):
        text = f"The submodule {few_paths(empty)} is empty. Run `git submodule update --init` in the task."
        notices.append(Notice(kind="submodules", text=text))
    return notices


def add_patterns(source: Path, patterns: list[str]) -> None:
    file = (source / INCLUDE_FILE).resolve()
    content = file.read_bytes() if file.exists() else b""
    if new := [line for line in dict.fromkeys(map(str.encode, patterns)) if line not in content.splitlines()]:
        ended = content if content.endswith(b"\n") or not content else content + b"\n"
        write_atomically(file, ended + b"\n".join(new) + b"\n", 0o644)


async def _empty_submodules(task: Path) -> list[str]:
    entries = await git_fields(task, "ls-files", "-z", "--stage") if (task / ".gitmodules").exists() else []
    paths = [entry.partition("\t")[2] for entry in entries if entry.startswith(GITLINK)]
    return [path for path in paths if not (task / path / ".git").exists()]
