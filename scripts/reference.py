"""`python -m scripts.reference` writes the pages of docs/ that are made from the code."""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from pydantic import BaseModel

from talkak.proto import catalog, config
from talkak.proto.message import Event
from talkak.ui.cli.main import talkak

DOCS = Path(__file__).resolve().parents[1] / "docs"
NOTICE = "<!-- Made by `python -m scripts.reference`. Change the code, not this page. -->"


def pages() -> dict[Path, str]:
    made = {"messages.md": _messages(), "cli.md": _commands(), "configuration.md": _settings()}
    return {DOCS / name: "\n\n".join([NOTICE, *filter(None, parts)]) + "\n" for name, parts in made.items()}


def _messages() -> Iterator[str]:
    shapes: dict[str, Any] = {}

    def schema_of(model: type[BaseModel]) -> dict[str, Any]:
        schema = model.model_json_schema()
        shapes.update(schema.get("$defs", {}))
        return schema

    yield "# Messages"
    yield "Every topic and request. [The bus](bus.md) has the frames and the envelope."
    yield "## Topics"
    for topic, event in catalog.topics().items():
        yield f"### `{topic}`\n\nFrom {event.sent_by or 'every actor'}. {_about(event)}"
        yield _fields(schema_of(event), without=set(Event.model_fields))
    yield "## Requests"
    for route, request in catalog.requests().items():
        reply = request.reply_type()
        shapes[reply.__name__] = schema_of(reply)
        yield f"### `{route}`"
        yield f"To {request.served_by or 'any actor'}; the reply is {_link(reply.__name__)}. {_about(request)}"
        yield _fields(schema_of(request))
    yield "## Shapes"
    for name, shape in sorted(shapes.items()):
        if "$ref" not in shape:
            yield f"### {name}\n\n{shape.get('description', '')}".strip()
            yield _fields(shape)


def _settings() -> Iterator[str]:
    yield "# Configuration"
    yield (
        "All settings are in one optional file, `config.toml`: in `$TALKAK_HOME` if that is set, else in "
        "`~/.config/talkak` on Linux and `~/Library/Application Support/talkak` on macOS. It is UTF-8, at most 1 MiB. "
        "`talkak up` and `talkak doctor` check it, and name the key and line of a fault."
    )
    yield "A table marked *per project* can be repeated under a project's name or id, to override its keys there."
    yield "After a rename, `talkak doctor` names a table that is left under the old name."
    yield '```toml\n[tasks]\nsetup = "make"\n\n[projects.shop.tasks]\nsetup = "npm ci"\n```'
    for name, section in config.sections().items():
        yield f"## `[{name}]`\n\n{_about(section)}{' *Per project.*' if section.per_project else ''}"
        schema = section.model_json_schema()
        yield _fields(schema)
        for inner, shape in schema.get("$defs", {}).items():
            yield f"### {inner}\n\n{shape.get('description', '')}".strip()
            yield _fields(shape)


def _commands() -> Iterator[str]:
    yield "# Commands"
    yield (
        "`talkak [FOLDER]` is short for `talkak open [FOLDER]`. With `--json` a command prints one JSON value. "
        "A project is named by its id or its name. A failure exits non-zero, with one line on standard error. "
        "`TALKAK_HOME` selects an isolated instance."
    )
    yield from _command(click.Context(talkak, info_name="talkak"))


def _command(context: click.Context) -> Iterator[str]:
    command = context.command
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            if inner := command.get_command(context, name):
                yield from _command(click.Context(inner, context, name))
        return
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)[1:]])
    yield f"## `{usage}`\n\n{inspect.cleandoc(command.help or '').replace(chr(8), '')}"
    records = [
        p.get_help_record(context) for p in command.params if isinstance(p, click.Option) and p.name != "as_json"
    ]
    yield _table(["Option", "Meaning"], [[f"`{record[0]}`", record[1]] for record in records if record])


def _about(model: type[BaseModel]) -> str:
    return inspect.cleandoc(model.__doc__ or "")


def _fields(schema: dict[str, Any], without: set[str] | None = None) -> str:
    rows = [
        [
            f"`{name}`",
            _type(field),
            f"`{json.dumps(field['default'], ensure_ascii=False)}`" if "default" in field else "",
            field.get("description", ""),
        ]
        for name, field in schema.get("properties", {}).items()
        if name not in (without or ())
    ]
    return _table(["Field", "Type", "Default", "Meaning"], rows)


def _type(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return _link(schema["$ref"].rpartition("/")[2])
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return " or ".join(map(_type, options))
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{value}`" for value in schema.get("enum") or [schema["const"]])
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    if isinstance(values := schema.get("additionalProperties"), dict):
        return f"map of {_type(values)}"
    return str(schema.get("type", "any"))


def _link(name: str) -> str:
    return f"[{name}](#{name.lower()})"


def _table(headings: list[str], rows: list[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows] if rows else []
    return "\n".join(
        "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in line) + " |" for line in lines
    )


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
