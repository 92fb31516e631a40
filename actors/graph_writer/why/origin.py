"""Answers `graph.why`."""

import asyncio
import math
import os
import time
from pathlib import Path
from typing import Any

from talkak.actors.common.checkouts import checkout_of, common_dir
from talkak.actors.common.masking import mask
from talkak.actors.graph_writer.file_names import FileNames
from talkak.actors.graph_writer.graphs import Graphs
from talkak.actors.graph_writer.queries.commits import maker
from talkak.actors.graph_writer.store.graph import Graph
from talkak.actors.graph_writer.store.records import change_id
from talkak.actors.graph_writer.why.blame import Blame, Blamer, split_lines
from talkak.actors.graph_writer.why.matching import command_wrote, edit_behind
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import Invalid, NotFound, Refused
from talkak.proto.messages import record
from talkak.proto.messages.commits import Origin, Why
from talkak.proto.messages.receipts import Receipt, ReceiptList
from talkak.proto.messages.workspace import GrantFind, GrantList

MAX_FILE_BYTES = 20 * 2**20
MAX_SHOWN_CHARACTERS = 500
CANDIDATES = 50
COMMAND_SEARCH_SECONDS = 2 * 86400


async def why(actor: Actor, graphs: Graphs, request: Why) -> Origin:
    (owner,) = (await actor.call(GrantFind(paths=[request.path]))).projects
    if not owner:
        raise Refused(f"{request.path} is in no project. Grant its folder with `talkak project add`.")
    if request.project is not None and (await graphs.workspace.project(request.project)).id != owner:
        raise Refused(f"{request.path} is not in this project. Name one of its own files.")
    file = Path(os.path.realpath(request.path))
    lines, index = await asyncio.to_thread(_read, file), request.line - 1
    if index >= len(lines):
        raise Invalid(f"{file} has {len(lines):,} lines, so no line {request.line}. Give one within it.")
    return await _Inquiry(actor, *await graphs.of(owner), file).answer(lines, index)


def _read(file: Path) -> list[str]:
    if not os.path.isfile(file):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise NotFound(f"There is no file {str(file)[:500]}. Check the path.")
    if file.stat().st_size > MAX_FILE_BYTES:
        raise Invalid(f"{file} is larger than the limit of {MAX_FILE_BYTES:,} bytes. Use `git blame`.")
    content = file.read_bytes()
    if b"\0" in content:
        raise Invalid(f"{file} is binary or UTF-16, so git sees no lines in it. Name a text file.")
    return split_lines(content.decode(errors="replace"))


class _Inquiry:
    def __init__(self, actor: Actor, graph: Graph, file_names: FileNames, file: Path) -> None:
        self._actor, self._graph, self._file_names, self._file = actor, graph, file_names, file
        self._checkout = checkout_of(file.parent)

    async def answer(self, lines: list[str], index: int) -> Origin:
        known: dict[str, Any] = {"project": self._graph.project, "text": mask(lines[index])[:MAX_SHOWN_CHARACTERS]}
        blame, since, note = await self._blame(lines, index)
        paths, until, made = [str(self._file)], math.inf, None
        if blame and self._checkout:
            lines, index, until, node = blame.lines, blame.index, blame.at + 1, change_id(blame.commit)
            paths, made = await self._in_every_worktree(self._checkout, blame.path), maker(self._graph, node)
            known |= {"commit": blame.commit, "title": mask(blame.title), "author": blame.author, "at": blame.at}
            known["node"] = node if self._graph.status(node) else None
        period: dict[str, Any] = {"project": self._graph.project, "since": since, "until": min(until, time.time() + 1)}
        turns = [made] if made else []
        if found := await self._writer(paths, lines, index, period):
            entry, prompt = found[0].entry, found[0].prompt
            known |= {"session": entry.session, "prompt": prompt and prompt.text, "basis": found[1], "entry": entry.id}
            turns.insert(0, (entry.session, entry.at))
        elif made:
            known |= {"session": made[0], "basis": "commit"}
            note = "The session committed it, but nothing in the record shows who wrote it."
        else:
            note = f"{note} No recorded session is known to have written it.".strip()
        return Origin(**known, receipts=await self._receipts(turns), note=note)

    async def _blame(self, lines: list[str], index: int) -> tuple[Blame | None, float | None, str]:
        """The line's commit, the time after which the line was written if that is known, and why there is no commit."""
        if not self._checkout or (await self._actor.call(GrantFind(paths=[str(self._checkout)]))).projects == [None]:
            return None, 0, "The file is in no granted repo."
        blamer = Blamer(self._checkout, self._file)
        try:
            blame = await blamer.blame(lines, index)
        except NotFound as reason:
            return None, await blamer.last_changed(), str(reason)
        return blame, blame.since, ""

    async def _in_every_worktree(self, checkout: Path, path: str) -> list[str]:
        """The file's path in each worktree, also in removed ones where the graph saw an edit."""
        grants = (await self._actor.call(GrantList())).grants
        common = common_dir(checkout)
        folders = {checkout, *(Path(g.folder) for g in grants if common_dir(Path(g.folder)) == common)}
        paths = {str(folder / path) for folder in folders}
        query = "SELECT path FROM spellings WHERE file = ?"
        paths.update(
            found for (found,) in self._graph.rows(query, f"file:{self._file_names.name(str(checkout / path))}")
        )
        return sorted(paths)

    async def _writer(
        self, paths: list[str], lines: list[str], index: int, period: dict[str, Any]
    ) -> tuple[record.Origin, str] | None:
        text, name = lines[index], Path(paths[0]).name
        edits, commands = await asyncio.gather(
            self._actor.call(record.OriginFind(paths=paths, containing=mask(text).strip(), limit=CANDIDATES, **period)),
            self._commands(name, period),
        )
        done = [origin for origin in edits.origins if origin.entry.outcome == "ok"]
        if edit := edit_behind(lines, index, done, recent=period["since"] is not None):
            return edit, "edit"
        writers = (origin for origin in commands if command_wrote(origin.entry.text, name, lines, index))
        return next(((origin, "command") for origin in writers), None)

    async def _commands(self, name: str, period: dict[str, Any]) -> list[record.Origin]:
        """The commands of the period's last days only, as the record has no index of the files that commands name."""
        period = period | {"since": max(period["since"] or 0, period["until"] - COMMAND_SEARCH_SECONDS)}
        request = record.OriginFind(kind="command", containing=name, limit=CANDIDATES, **period)
        return [origin for origin in (await self._actor.call(request)).origins if origin.entry.outcome != "declined"]

    async def _receipts(self, turns: list[tuple[str, float]]) -> list[Receipt]:
        found: dict[str, Receipt] = {}
        for session, at in turns:
            query = "SELECT min(at) FROM things WHERE session = ? AND kind = 'prompt' AND at > ?"
            until = self._graph.value(query, session, at)
            if self._actor.home.socket(ReceiptList.served_by).exists():
                listed = await self._actor.call(ReceiptList(session=session, since=at, until=until))
                found |= {receipt.id: receipt for receipt in listed.receipts}
        return list(found.values())
