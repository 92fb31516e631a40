"""What a node's evidence shows."""

import asyncio
import os
from pathlib import Path

from talkak.actors.common.checkouts import borrows_repo, no_climbing
from talkak.actors.common.git import NO_DRIVERS, git
from talkak.actors.common.masking import mask
from talkak.actors.graph_writer.file_names import FileNames
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import Refused
from talkak.proto.messages.graph import Exhibit, Node
from talkak.proto.messages.workspace import GrantFind

MAX_CHARACTERS = 200_000
MAX_DIFFED_LINES = 20_000
_SHOW = ("show", *NO_DRIVERS, "--no-show-signature", "--no-color", "--no-notes", "--diff-merges=first-parent")


async def of_node(actor: Actor, file_names: FileNames, node: Node) -> Exhibit:
    evidence = node.evidence
    if evidence.outcome:
        return Exhibit(kind="text", title="Command", text=f"$ {evidence.command}\n{evidence.outcome}")
    if evidence.file and evidence.path:
        file = evidence.file if os.path.lexists(evidence.file) else str(file_names.locate(evidence.path))
        return await of_file(actor, node.project, file)
    if evidence.repo and evidence.commit:
        await _refuse_ungranted(actor, node.project, evidence.repo)
        return await _of_commit(evidence.repo, evidence.commit)
    vouched = evidence.source == "user"
    return Exhibit(kind="text", title="No evidence", text="Your word." if vouched else node.reason or "None was cited.")


async def of_file(actor: Actor, project: str, path: str) -> Exhibit:
    await _refuse_ungranted(actor, project, path)
    return await asyncio.to_thread(_read, Path(path))


async def _refuse_ungranted(actor: Actor, project: str, path: str) -> None:
    if (await actor.call(GrantFind(paths=[path]))).projects != [project]:
        raise Refused(f"{path} is outside the folders of this project. Grant its folder to see it.")


def _read(path: Path) -> Exhibit:
    if path.is_dir():
        return Exhibit(kind="text", title=str(path), text=_shown("\n".join(sorted(e.name for e in path.iterdir()))))
    if not path.is_file():
        return Exhibit(kind="text", title=str(path), text="The file is gone.")
    with path.open("rb") as file:
        content = file.read(2 * MAX_CHARACTERS)
    if b"\0" in content:
        return Exhibit(kind="text", title=str(path), text="This is not a text file.")
    return Exhibit(kind="file", title=str(path), text=_shown(content.decode("utf-8-sig", errors="replace")))


async def _of_commit(repo: str, commit: str) -> Exhibit:
    if borrows_repo(Path(repo)):
        raise Refused(f"The .git in {repo} leads to the repo of another folder. Grant that folder to see its commits.")
    sizes = await git(repo, *_SHOW, "--format=", "--shortstat", commit, "--", env=no_climbing(repo))
    small = sum(int(word) for word in sizes.split() if word.isdigit()) <= MAX_DIFFED_LINES
    form = ("--stat=100", "--stat-count=200", *(["--patch"] if small else []))
    text = await git(repo, *_SHOW, "--format=", *form, commit, "--", env=no_climbing(repo))
    return Exhibit(kind="diff", title=f"Commit {commit[:10]}", text=_shown(text) or "It changes no file.")


def _shown(text: str) -> str:
    masked = mask(text[: 2 * MAX_CHARACTERS])
    return masked if len(masked) <= MAX_CHARACTERS else f"{masked[:MAX_CHARACTERS]}\n…"
