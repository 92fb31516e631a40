"""A session of any length as a text of bounded length that still covers all of it."""

from collections import Counter

from talkak.actors.common.blocks import without_blocks
from talkak.proto.messages.record import Entry

BUDGET_CHARACTERS = 48_000
MAX_PARTS = 120
_PROMPT, _REPLY, _COMMAND = 1500, 2500, 160


class _Part:
    """One turn or, in a long session, a run of turns: how it began, what was done, and how it ended."""

    def __init__(self, number: int, prompt: str) -> None:
        self.first = self.last = number
        self.prompt, self.reply = prompt, ""
        self.paths: Counter[str] = Counter()
        self.commands = self.failed = 0
        self.last_command = ""

    def absorb(self, later: "_Part") -> "_Part":
        self.last, self.reply = later.last, later.reply or self.reply
        self.paths += later.paths
        self.commands, self.failed = self.commands + later.commands, self.failed + later.failed
        self.last_command = later.last_command or self.last_command
        return self

    def text(self, room: int) -> str:
        work = [f"edited {', '.join(path for path, _ in self.paths.most_common(12))}"] if self.paths else []
        work += [f"{self.commands} commands, {self.failed} failed; last {self.last_command}"] if self.commands else []
        said = {"User": self.prompt, "Work": "; ".join(work), "Agent": self.reply}
        lines = [f"{who}: {_shorten(words, room // 3 - 16)}" for who, words in said.items() if words]
        return "\n".join([f"[Turn {self.first}{f'-{self.last}' if self.last > self.first else ''}]", *lines])


class Digest:
    """Feed it the entries in order. Its memory does not grow with the session."""

    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._closed: list[_Part] = []
        self._turn: _Part | None = None
        self._stride = 1

    def add(self, entry: Entry) -> None:
        if entry.subagent and entry.kind in ("prompt", "reply"):
            return
        if entry.kind == "prompt" or not self._turn:
            number = self._close() + 1
            self._turn = _Part(number, _shorten(entry.text, _PROMPT) if entry.kind == "prompt" else "")
        if entry.kind == "reply":
            self._turn.reply = _shorten(without_blocks(entry.text) or entry.text, _REPLY)
        elif entry.kind == "edit" and entry.outcome == "ok":
            self._turn.paths[entry.path.removeprefix(f"{self._cwd}/")] += 1
        elif entry.kind == "command":
            self._turn.commands += 1
            self._turn.failed += entry.outcome == "failed"
            self._turn.last_command = f"`{_shorten(entry.text, _COMMAND)}` ({entry.outcome})"

    def text(self) -> str:
        if not self._turn:
            return ""
        last = self._turn.text(3 * _REPLY)  # where things stand matters most
        room = (BUDGET_CHARACTERS - len(last)) // max(1, len(self._closed))
        return "\n".join([*(part.text(room) for part in self._closed), last])

    def _close(self) -> int:
        if not self._turn:
            return 0
        if self._closed and self._closed[-1].last % self._stride:
            self._closed[-1].absorb(self._turn)
        else:
            if len(self._closed) == MAX_PARTS:
                self._closed = [a.absorb(b) for a, b in zip(self._closed[::2], self._closed[1::2], strict=True)]
                self._stride *= 2
            self._closed.append(self._turn)
        return self._turn.last


def _shorten(text: str, length: int) -> str:
    text = " ".join(text.split())
    tail = length // 3
    return text if len(text) <= length else f"{text[: length - tail - 3]} … {text[-tail:]}"
