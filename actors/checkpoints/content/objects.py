"""One project's git store. It has objects and an index for each tree, and no refs: the database says what is kept.

Git runs here with none of the user's or the repo's settings, so it starts no program and converts no byte.
"""

import asyncio
import contextlib
import os
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable, Collection, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from talkak.actors.checkpoints.content.entries import index_line
from talkak.actors.common.git import git, nul_separated
from talkak.actors.runtime.files import write_atomically

GIT_SECONDS = 3600
_FILES = {
    "config": "[core]\nrepositoryFormatVersion = 0\nbare = false\nprotectNTFS = false\ncompression = 1\n"
    "fsync = loose-object\nfsyncMethod = batch\nsharedRepository = 0600\n[index]\nversion = 4\nskipHash = true\n",
    "info/attributes": "* -text -eol -filter -ident -working-tree-encoding !diff !merge\n",
    "HEAD": "ref: refs/heads/none\n",  # last, as it makes the folder a store
}


class ObjectStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.env = {"GIT_DIR": str(folder), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        self._users, self._alone, self._turn = 0, False, asyncio.Condition()

    @asynccontextmanager
    async def in_use(self) -> AsyncIterator[None]:
        """No object is deleted meanwhile. Do not nest it."""
        async with self._turn:
            await self._turn.wait_for(lambda: not self._alone)
            self._users += 1
        try:
            self._create()
            yield
        finally:
            async with self._turn:
                self._users -= 1
                self._turn.notify_all()

    @asynccontextmanager
    async def alone(self) -> AsyncIterator[None]:
        async with self._turn:
            await self._turn.wait_for(lambda: not self._alone)
            self._alone = True
            await self._turn.wait_for(lambda: not self._users)
        try:
            yield
        finally:
            async with self._turn:
                self._alone = False
                self._turn.notify_all()

    async def git(
        self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] = {}, at: str = "", ok: Collection[int] = (0,)
    ) -> str:
        """The output keeps every byte: `os.fsencode` gives them back."""
        folder, variables = at or self.folder, self.env | dict(env)
        return await git(
            folder, *arguments, stdin=stdin, env=variables, ok=ok, seconds=GIT_SECONDS, errors="surrogateescape"
        )

    async def sizes(self, ids: Iterable[str]) -> dict[str, int]:
        """The size of each of the objects that the store has."""
        lines = await self.git("cat-file", "--batch-check=%(objectname) %(objectsize)", "--buffer", stdin=_lines(ids))
        return {name: int(size) for name, size in map(str.split, lines.splitlines()) if size.isdecimal()}

    async def read(self, names: Collection[str]) -> dict[str, bytes]:
        """The blobs that the store has, by their ids or by `TREE:PATH`."""
        output, found, start = os.fsencode(await self.git("cat-file", "--batch", stdin=_lines(names))), {}, 0
        for name in names:
            end = output.index(b"\n", start)
            size, start = output[start:end].rpartition(b" ")[2], end + 1
            if size.isdigit():
                found[name], start = output[start : start + int(size)], start + int(size) + 1
        return found

    async def write(self, content: bytes) -> str:
        return (await self.git("hash-object", "-w", "--stdin", stdin=content)).strip()

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Inside the store, as what passes through is not masked."""
        with tempfile.TemporaryDirectory(dir=self.folder / "scratch") as folder:
            yield Path(folder)

    async def fill_index(self, index: Path, entries: Mapping[str, str]) -> dict[str, str]:
        """Returns the variable that points git at the index."""
        env, lines = {"GIT_INDEX_FILE": str(index)}, (index_line(*pair) for pair in sorted(entries.items()) if pair[1])
        await self.git("update-index", "-z", "--index-info", stdin=nul_separated(lines), env=env)
        return env

    def disk_bytes(self) -> int:
        total = 0
        for top, _, names in os.walk(self.folder):
            for name in names:
                with contextlib.suppress(FileNotFoundError):  # git may be at work
                    total += os.lstat(f"{top}/{name}").st_blocks * 512
        return total

    async def keep_only(self, needed: Callable[[], Collection[str]]) -> None:
        """Pack the needed objects, and all that they lead to, and delete the rest.

        Most of that work is done while others use the store. `needed` is then asked again for what has come since.
        """
        async with self.in_use():
            kept = [await self._pack(needed())]
        async with self.alone():
            if self.folder.exists():
                kept.append(await self._pack(needed(), f"--keep-pack={kept[0]}.pack"))
                await asyncio.to_thread(self._delete_all_but, kept)
                (self.folder / "HEAD").touch()

    def rewritten_at(self) -> float:
        """When the store was made, or last had `keep_only` done."""
        return (self.folder / "HEAD").stat().st_mtime

    def pack_count(self) -> int:
        return len(list(self.folder.glob("objects/pack/*.pack")))

    async def _pack(self, ids: Collection[str], *flags: str) -> str:
        asked = ("pack-objects", "-q", "--revs", "--threads=1", "--delta-base-offset", *flags, "objects/pack/pack")
        return f"pack-{(await self.git(*asked, stdin=_lines(await self.sizes(ids)))).strip()}"

    def _delete_all_but(self, packs: Collection[str]) -> None:
        for file in self.folder.glob("objects/pack/*"):
            if file.stem not in packs:
                file.unlink()
        for other in self.folder.glob("objects/*"):
            if other.name != "pack":
                shutil.rmtree(other) if other.is_dir() else other.unlink()

    async def pack_loose_objects(self) -> None:
        loose = await asyncio.to_thread(lambda: list(self.folder.glob(f"objects/??/{'?' * 38}")))
        ids = _lines(file.parent.name + file.name for file in loose)
        await self.git("pack-objects", "-q", "--non-empty", "--delta-base-offset", "objects/pack/pack", stdin=ids)
        await self.git("prune-packed", "-q")

    def clear_leftovers(self) -> None:
        """Remove what git and undo were writing when the actor was killed."""
        for folder in (*self.folder.glob("scratch/*"), *self.folder.glob("objects/tmp_objdir-*")):
            shutil.rmtree(folder, ignore_errors=True)
        for file in (*self.folder.glob("trees/*.lock"), *self.folder.glob("objects/pack/tmp_*")):
            file.unlink(missing_ok=True)

    def _create(self) -> None:
        if (self.folder / "HEAD").exists():
            return
        self.folder.mkdir(mode=0o700, exist_ok=True)
        for name in ("objects", "objects/pack", "refs", "info", "trees", "scratch"):
            (self.folder / name).mkdir(mode=0o700, exist_ok=True)
        for name, text in _FILES.items():
            write_atomically(self.folder / name, text.encode())


def _lines(names: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{name}\n" for name in names))
