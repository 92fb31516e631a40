"""How commands print. Text from users and agents goes through here, so that it holds no terminal escapes."""

import json
import unicodedata
from collections.abc import Iterable, Sequence

import click

from talkak.ui.text.values import inert, one_line

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")


def say(text: str) -> None:
    click.echo(inert(text))


def print_json(value: object) -> None:
    """Takes models, and lists and dicts of them."""
    click.echo(json.dumps(value, default=_plain))


def _plain(value: object) -> object:
    from pydantic_core import to_jsonable_python  # only a command that has a model pays for it

    return to_jsonable_python(value)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    """Plain columns; importing a table library would double the time that a short command takes."""
    cells = [["-" if cell is None else one_line(str(cell)) for cell in row] for row in rows]
    if not cells:
        return say(empty)
    titles = [heading.upper() for heading in headings]
    widths = [max(map(_width, column)) for column in zip(titles, *cells, strict=True)]

    def line(row: Sequence[str]) -> str:
        return "  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()

    click.secho(line(titles), dim=True)
    return click.echo("\n".join(map(line, cells)))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in text)
