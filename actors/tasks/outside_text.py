"""Makes text from GitHub or from a check safe to store, to show and to quote to an agent."""

import re
import unicodedata

from talkak.actors.common.masking import mask

# Newer versions of gh print the escape character as ^[.
_ESCAPE = re.compile(r"(?:\x1b|\^\[)(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))|\x1b[ -/]*[0-~]")
_NOT_ASCII = re.compile(r"[^\t\n -~]")
_UNSEEN_CATEGORIES = ("Cc", "Cf", "Cs")
# An agent's input box attaches the file that such a word names.
_FILE_MENTION = re.compile(r"""(?<![\w\\])@(?=["'~/.]|[\w-]+[/.]\S)""")


def plain(text: str) -> str:
    """Escapes go before the mask is put on, as one in the middle of a secret would hide it from the mask."""
    lines = "\n".join(_ESCAPE.sub("", text).splitlines())
    return mask(_NOT_ASCII.sub(lambda c: "" if unicodedata.category(c[0]) in _UNSEEN_CATEGORIES else c[0], lines))


def plain_line(text: str) -> str:
    return " ".join(plain(text).split())


def quoted(text: str) -> str:
    """Each line gets a bar, so none can end the quote. With `>`, a line that reached a shell would empty a file."""
    return "\n".join(f"| {line}".rstrip() for line in _FILE_MENTION.sub(r"\\@", text).split("\n"))
