"""Text that the user is asked to approve, with a mark for each character that would hide itself or its neighbours."""

import re
import unicodedata

_NOT_PLAIN = re.compile(r"[^\t\n -~]")
_UNSEEN_CATEGORIES = ("Cc", "Cf", "Cs", "Co", "Cn", "Zs", "Zl", "Zp")
# Letters and marks that are drawn as nothing: fillers, the empty Braille cell and variation selectors.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\uffa0\ufe00-\ufe0e\U000e0100-\U000e01ef]")
_CONTROL_PICTURES = 0x2400


def visible(text: str) -> str:
    return _NOT_PLAIN.sub(lambda found: _marked(found[0]), text)


def _marked(character: str) -> str:
    if character < " ":
        return chr(_CONTROL_PICTURES + ord(character))
    unseen = unicodedata.category(character) in _UNSEEN_CATEGORIES or _BLANK.match(character)
    return f"<U+{ord(character):04X}>" if unseen else character
