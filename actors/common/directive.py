"""What agents are told at launch: `directive.md` beside this file, unless the user has one of their own."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from talkak.proto import config
from talkak.proto.errors import Invalid
from talkak.proto.host.paths import Home
from talkak.proto.settings.directive import DirectiveSettings

DEFAULT = Path(__file__).with_name("directive.md")
MAX_DIRECTIVE_BYTES = 8000  # both agents cut what a hook adds to the context at about 10,000 characters
_ENGLISH_PART = re.compile(r"^<!--.*english = true.*-->$", re.MULTILINE)


def directive_for(home: Home, names: Sequence[str] = ()) -> str:
    """`names` holds the name and the id of the project."""
    settings = config.load(home, DirectiveSettings, names)
    return _text(directive_source(home, names), settings.english) if settings.enabled else ""


def default_directive() -> str:
    return _text(DEFAULT, english=False)


def directive_source(home: Home, names: Sequence[str] = ()) -> Path:
    overrides = {unicodedata.normalize("NFC", path.name): path for path in (home.config / "directives").glob("*.md")}
    own = [path for name in reversed(names) if (path := overrides.get(override_path(home, name).name))]
    return next(path for path in (*own, override_path(home), DEFAULT) if path.is_file())


def override_path(home: Home, project: str | None = None) -> Path:
    return home.config / "directives" / f"{project.replace('/', '_')}.md" if project else home.config / "directive.md"


def _text(path: Path, english: bool) -> str:
    if path.stat().st_size > MAX_DIRECTIVE_BYTES:
        raise Invalid(f"{path} is larger than the limit of {MAX_DIRECTIVE_BYTES:,} bytes. Shorten it.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Invalid(f"{path} is not UTF-8 text. Save it as UTF-8.")
    parts = _ENGLISH_PART.split(text)
    return "\n\n".join(part.strip() for part in (parts if english else parts[:1])).strip()
