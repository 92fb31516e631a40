"""The gate and the risk rules over the record."""

import click

from talkak.proto.client import Client
from talkak.proto.messages.audit import Audit, AuditedEntry, AuditRun
from talkak.proto.messages.record import ImportGet
from talkak.ui.cli.arguments import project_option
from talkak.ui.cli.moments import since_option
from talkak.ui.cli.output import json_option, print_json, say
from talkak.ui.text import audit as words
from talkak.ui.text.moments import minute
from talkak.ui.text.values import counted, one_line

END_CHARACTERS = 150


@click.command()
@project_option
@since_option
@click.option("--all", "everything", is_flag=True, help="Also list the claims that were only not confirmed.")
@json_option
def audit(project: str | None, since: float | None, everything: bool, as_json: bool) -> None:
    """Show which past claims did not hold, and which commands would have waited. Nothing is executed."""
    with Client() as client:
        progress = client.call(ImportGet())
        if progress.done < progress.total:
            click.echo("Past sessions are still being imported, so the audit may miss some.", err=True)
        found = client.call(AuditRun(project=project, since=since))
    if as_json:
        print_json(found)
    elif found.sessions:
        say(_in_words(found, everything))
    else:
        say(words.NONE_SINCE if since else words.NO_SESSIONS)


def _in_words(found: Audit, everything: bool) -> str:
    def claims(bounce: bool) -> list[str]:
        listed = words.claims(found, bounce=bounce)
        return [_finding(reply, claim.verdict, claim.claim, claim.reason) for reply, claim in listed]

    groups = {
        words.SENT_BACK: claims(True),
        words.HELD: [_finding(held, held.rule, held.command, held.reason) for held in reversed(found.held)],
        words.UNCONFIRMED: claims(False) if everything else [],
    }
    parts = ["\n".join([f"{title}:", *findings]) for title, findings in groups.items() if findings]
    totals = "\n".join([f"In {counted(found.sessions, 'session')}:", *(f"  {line}" for line in words.totals(found))])
    return "\n\n".join([*parts, totals])


def _finding(entry: AuditedEntry, label: str, what: str, why: str) -> str:
    lines = [
        f"{minute(entry.at)}  {label}  {entry.agent}, session {entry.session}",
        _shortened(what),
        _shortened(why),
    ]
    return "  " + "\n    ".join(lines)


def _shortened(text: str) -> str:
    """Keeps both ends, as a reason tells at its end what happened."""
    line = one_line(text)
    return line if len(line) <= 2 * END_CHARACTERS else f"{line[:END_CHARACTERS]} … {line[-END_CHARACTERS:]}"
