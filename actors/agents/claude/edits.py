"""What Claude Code's Write, Edit and NotebookEdit would do, as a summary and the lines of a diff."""

import json

from talkak.actors.agents.file_changes import TargetFile, read_target, replacement, unified_diff
from talkak.actors.agents.hook_events import Json

TOOLS = ("Write", "Edit", "NotebookEdit")


def describe(tool: str, arguments: Json, cwd: str) -> tuple[str, list[str]]:
    target = read_target(cwd, arguments.get("file_path") or arguments["notebook_path"])
    if tool == "Write":
        return f"{'Overwrite' if target.exists else 'Write'} {target.name}", replacement(target, arguments["content"])
    return f"Edit {target.name}", (_edit if tool == "Edit" else _notebook_edit)(target, arguments)


def _edit(target: TargetFile, arguments: Json) -> list[str]:
    old, new, text = arguments["old_string"], arguments["new_string"], target.text or ""
    everywhere = bool(arguments.get("replace_all"))
    if not old:
        return replacement(target, new)
    if "\r\n" in text and "\r" not in old + new and text.count("\r\n") == text.count("\n"):
        old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
    if old not in text:
        cause = f"the file ({target.about}) cannot be shown" if target.text is None else "it is not spelled so there"
        sentence = f"Replaces {'every' if everywhere else 'one'} occurrence of this text in {target.name}: {cause}."
        return [*target.notes(sentence), *unified_diff(target.name, f"{old}\n", f"{new}\n")]
    count = text.count(old) if everywhere else 1
    # Claude Code takes the line's end along with a text that it removes.
    for ending in ("\r\n", "\n"):
        if not new and not old.endswith("\n") and old + ending in text:
            old += ending
    notes = target.notes(f"Replaces all {count:,} occurrences." if count > 1 else "")
    return [*notes, *unified_diff(target.name, text, text.replace(old, new, count))]


def _notebook_edit(target: TargetFile, arguments: Json) -> list[str]:
    mode, cell = arguments.get("edit_mode") or "replace", arguments.get("cell_id")
    kind = f"{arguments['cell_type']} cell" if arguments.get("cell_type") else "cell"
    new = "" if mode == "delete" else arguments["new_source"] + "\n"
    if mode == "insert":
        sentence = f"Inserts a {kind} " + (f"after cell {cell}." if cell else "at the top.")
        return [*target.notes(sentence), *unified_diff(target.name, "", new)]
    old = _cell_source(target, cell)
    sentence = f"Deletes cell {cell}." if mode == "delete" else f"Replaces cell {cell} with this {kind}."
    unknown = "What the cell holds now could not be read, and is not shown here." if old is None else ""
    return [*target.notes(sentence, unknown), *unified_diff(target.name, f"{old}\n" if old else "", new)]


def _cell_source(target: TargetFile, name: str | None) -> str | None:
    """A cell is named by its id or, failing that, as `cell-N` by its place."""
    try:
        cells = json.loads((target.text or "").removeprefix("\ufeff"))["cells"]
        by_place = {f"cell-{place}": cell for place, cell in enumerate(cells)}
        return "".join((by_place | {cell["id"]: cell for cell in cells if "id" in cell})[name or ""]["source"])
    except (ValueError, LookupError, TypeError):
        return None
