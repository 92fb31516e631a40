"""How one of Claude Code's tool calls ended. Hooks and transcripts carry the same two forms of result.

A failure is a text. A success is a dictionary: `tool_response` in a hook, and `toolUseResult` in a transcript.
"""

import os
import re
from pathlib import Path

from talkak.actors.agents.signals import Json, text_of
from talkak.actors.agents.transcript import Result

EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_EXIT_CODE = re.compile(r"Exit code (-?\d{1,9})\n?")
_REJECTED = "The user doesn't want to proceed with this tool use"
# A command in the background has not exited. Some exit codes count as success, such as grep's 1, and are not told.
_NO_EXIT_CODE = ("backgroundTaskId", "interrupted", "returnCodeInterpretation")
_NOTICE_FIELD = re.compile(r"<(tool-use-id|output-file|summary)>(.*?)</\1>", re.DOTALL)
_NOTICE_EXIT_CODE = re.compile(r"Background command.*exit code (-?\d{1,9})\)?$", re.DOTALL)
_SAVED_TAIL_BYTES = 2**16


def failure(key: str, error: str, *, denied: bool = False) -> Result:
    if exited := _EXIT_CODE.match(error):
        return Result(key, "failed", error[exited.end() :], int(exited[1]))
    return Result(key, "declined" if denied or error.startswith(_REJECTED) else "failed", error)


def command_result(key: str, details: Json, *, shown: str = "", saved_in: Path | None = None) -> Result:
    """Reads the result of a command that Claude Code counts as a success.

    `shown` is the text that the model got, if known. `saved_in` is the folder of long outputs, if it may have moved.
    """
    stdout = text_of(details, "stdout")
    if saved := text_of(details, "persistedOutputPath"):
        # The result has only the head of a long output, and a test run's verdict is at the end.
        file = saved_in / Path(saved).name if saved_in else Path(saved)
        shown, stdout = "", stdout + _tail(file, after=len(stdout.encode(errors="replace")))
    output = shown or "\n".join(filter(None, (stdout, text_of(details, "stderr"))))
    exited = "stdout" in details and not any(map(details.get, _NO_EXIT_CODE))
    return Result(key, "failed" if details.get("interrupted") else "ok", output, 0 if exited else None)


def background_result(notice: str) -> Result | None:
    """Reads the `<task-notification>` that tells of the end of a command in the background."""
    fields = dict(_NOTICE_FIELD.findall(notice))
    if not (exited := _NOTICE_EXIT_CODE.match(fields.get("summary", ""))):
        return None
    code, output = int(exited[1]), _tail(Path(fields.get("output-file", "")))
    return Result(fields.get("tool-use-id", ""), "failed" if code else "ok", output, code)


def _tail(file: Path, after: int = 0) -> str:
    """Returns the end of a saved output, without its first `after` bytes. It starts on a new line if more is cut."""
    try:
        if not file.is_file():
            return ""
        with file.open("rb") as stream:
            start = stream.seek(max(after, stream.seek(0, os.SEEK_END) - _SAVED_TAIL_BYTES))
            return "\n" * (0 < after < start) + stream.read(_SAVED_TAIL_BYTES).decode(errors="replace")
    except OSError:
        return ""
