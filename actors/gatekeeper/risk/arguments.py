"""Reading a command's arguments without knowing all of its options."""

from collections.abc import Collection, Sequence
from functools import lru_cache


def split(arguments: Sequence[str], valued: Collection[str] = ()) -> tuple[set[str], list[str]]:
    """Options, with `-rf` as `-r` and `-f` and without their values; and operands."""
    options: set[str] = set()
    operands: list[str] = []
    words = iter(arguments)
    for word in words:
        if word == "--":
            options.add(word)
            operands += words
        elif word in valued:
            options.add(word)
            next(words, None)
        elif word.startswith("--"):
            options.add(word.partition("=")[0])
        elif word.startswith("-") and word != "-":
            options.update(f"-{letter}" for letter in word[1:])
        else:
            operands.append(word)
    return options, operands


def fits(forms: tuple[str, ...], program: str, arguments: Sequence[str]) -> bool:
    """A form is a program, its leading operands, and options that it must have: `docker compose down -v|--volumes`.

    Each word lists alternatives, with a last `*` for any text. An operand after `...` may come anywhere later.
    """
    return any(_fits(wanted, arguments) for wanted in _forms_of(forms, program))


@lru_cache(maxsize=256)
def _forms_of(forms: tuple[str, ...], program: str) -> list[list[str]]:
    return [wanted for name, *wanted in map(str.split, forms) if _one_of(name, program)]


def _fits(wanted: Sequence[str], arguments: Sequence[str]) -> bool:
    options = [word for word in wanted if word.startswith("-")]
    if not all(any(_one_of(option, word) for word in arguments) for option in options):
        return False
    verbs, previous = [word for word in wanted if word not in options], ""
    for word in arguments:
        if verbs and not word.startswith("-"):
            # The word after an option may be its value.
            skippable = verbs[0].startswith("...") or (previous.startswith("-") and "=" not in previous)
            if _one_of(verbs[0].removeprefix("..."), word):
                del verbs[0]
            elif not skippable:
                return False
        previous = word
    return not verbs


def _one_of(alternatives: str, word: str) -> bool:
    return any(word.startswith(one[:-1]) if one[-1] == "*" else word == one for one in alternatives.split("|"))
