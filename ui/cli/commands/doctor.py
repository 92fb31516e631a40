"""Find what is wrong, and say what to do."""

import click

from talkak.proto.client import Client
from talkak.proto.errors import TalkakError
from talkak.ui.admin import doctor as diagnosis
from talkak.ui.cli.output import json_option, print_json, say
from talkak.ui.text.values import counted, one_line

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


@click.command()
@click.option(
    "--repair", is_flag=True, help="First save what can be read of damaged databases, and tell what was lost."
)
@json_option
def doctor(repair: bool, as_json: bool) -> None:
    """Check tmux, the agents, hooks, settings, stores and sockets, and give the remedy for each finding."""
    findings = []
    with Client() as client:
        kept = diagnosis.repair(client) if repair else []
        for finding in diagnosis.examine(client):
            findings.append(finding)
            if not as_json:
                click.secho(f"{finding.level:<8}", fg=_COLOURS[finding.level], nl=False)
                say(one_line(f"{finding.subject}: {finding.detail}"))
                if finding.remedy:
                    say(f"{'':<8}-> {one_line(finding.remedy)}")
    if as_json:
        print_json({"findings": findings, "set_aside": kept})
    if errors := [finding.subject for finding in findings if finding.level == "error"]:
        raise TalkakError(f"{counted(len(errors), 'error')}, in {', '.join(errors)}. Each one's remedy is with it.")
