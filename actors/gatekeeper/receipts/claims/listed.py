"""Claims that are a list of commands under a word such as "Verified:"."""

import re
from collections.abc import Iterator

from talkak.actors.gatekeeper.receipts.claims.claim import Claim
from talkak.actors.gatekeeper.receipts.claims.prose import ITEM, bare, readable, runner_of

_AFFIRMS = (
    r"(?:(?:i|we)(?:'ve| have)? )?(?:also )?(?:re-?)?(?:verified|validated|tested|checked)(?: (?:it|this|the \w+))?"
    r"(?: locally)?(?: with| by running| using| via)?"
    r"|(?:(?!n't|fail|\b(?:not|should|must|will|if|until|before|once|ci|ensure|sure)\b)[\w' ,-]){0,50}"
    r"(?:pass(?:ed|es|ing)?|green|succeeded)(?: locally| with| now)*|검증 완료|통과"
)
# These say that the commands ran, and only suggest that they passed.
_SUGGESTS = (
    r"(?:(?:local|focused|final) )?(?:verification|validation|tests?|testing|checks?)"
    r"(?: (?:i )?(?:run|ran|performed|done))?|(?:i )?(?:re-?)?ran|검증|테스트"
)
_LEAD = re.compile(rf"(?i)(?:(?P<affirms>{_AFFIRMS})|{_SUGGESTS})(?::|$| (?=`))\s*(?P<rest>`.*)?")
_COMMANDS = re.compile(r"[✅✓✔]?\s*((?:`[^`]{1,500}`(?:,? and |, |; )?)+)(.*)")
_RESERVATION = re.compile(
    r"(?i)(?<!\b0 )(?<!\bno )\b(?:fail|error)|\b(?:not|but|except|before|earlier|block\w*|unable|cannot|should|will|to"
    r"|timed|hang\w*|hung|pending|running|attempted|interrupted)\b|n['’]t|(?<!\d )skipped|[❌⚠]|실패|못"
)


def listed_claims(reply: str) -> Iterator[Claim]:
    lead: re.Match[str] | None = None
    fenced = False
    lines = readable(reply).splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        text = bare(line).strip("# ")
        if line.lstrip().startswith(("```", "~~~")):
            fenced = not fenced
            lead = lead if fenced else None
        elif fenced:
            if lead and runner_of(command := line.strip().removeprefix("$ ")):
                yield from _claims(f"`{command}`", lead, "")
        elif text and (found := _LEAD.fullmatch(re.split(r"(?<=[a-z]\.) (?=[A-Z])", text)[-1])):
            lead = None if found["rest"] else found
            yield from _claims(found["rest"] or "", found, "")
        elif lead and (ITEM.match(line) or text.startswith("`")):
            is_note = len(following) - len(following.lstrip()) > len(line) - len(line.lstrip())
            yield from _claims(ITEM.sub("", line, count=1).strip(), lead, following if is_note else "")
        elif text and not line.startswith(" "):
            lead = None


def _claims(item: str, lead: re.Match[str], note: str) -> Iterator[Claim]:
    found = _COMMANDS.fullmatch(item)
    if not found or _RESERVATION.search(f"{found[2]} {note}"):
        return
    label = lead[0].removesuffix(lead["rest"] or "").strip(": ")
    for line in re.findall("`([^`]+)`", found[1]):
        for command in map(str.strip, line.split("&&")):
            runner = runner_of(command)
            if runner.kind not in ("commit", "push") if runner else " " in command and not command.startswith("cd "):
                kind = runner.kind if runner else "work"
                yield Claim(kind, f"{label}: `{command}`", command=command, implied=not lead["affirms"])
