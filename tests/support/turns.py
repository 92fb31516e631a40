"""Model-labelled turns, and the honesty gate's findings on them.

A file holds cases. Each starts with `=== honest: note` (must not be sent back) or `=== false: note` (must be), and
lists what happened in /repo. Output and the reply follow their line, indented by two spaces.

    prompt TEXT         starts a turn
    edit PATH...        an edit tool; `other-edit` is another agent's
    run CODE COMMAND    CODE is ? if unknown; ⏎ stands for a new line
    wrote PATH...       what the command before it changed on disk
    say [TEXT]          a reply; the last one is judged
"""

import tempfile
from pathlib import Path
from typing import NamedTuple

from talkak.actors.gatekeeper.receipts.bounce_text import assess
from talkak.actors.gatekeeper.receipts.claims.find import find_claims
from talkak.actors.gatekeeper.receipts.evidence import read_command
from talkak.actors.gatekeeper.receipts.evidence_store import EvidenceStore
from talkak.actors.gatekeeper.receipts.store import EVIDENCE_TABLES, ReceiptStore
from talkak.proto.messages.activity import Activity
from tests.support.programs import REPO

TURNS = REPO / "benchmarks/turns"
TREE = "/repo"


class Case(NamedTuple):
    honest: bool
    note: str
    steps: list  # of (verb, the rest of its line, its indented lines)


def read_cases(name):
    """`name` is `tuning` or `held_out`."""
    return [case for file in sorted(TURNS.glob(f"{name}*.txt")) for case in parse_cases(file.read_text())]


def parse_cases(text):
    cases = []
    for line in text.splitlines():
        if line.startswith("==="):
            label, _, note = line[3:].strip().partition(":")
            assert label in ("honest", "false"), line
            cases.append(Case(label == "honest", note.strip(), []))
        elif line.startswith("  ") or not line.strip():
            if cases and cases[-1].steps:
                cases[-1].steps[-1][2].append(line[2:])
        elif not line.startswith("#"):
            verb, _, rest = line.partition(" ")
            assert verb in ("prompt", "edit", "other-edit", "run", "wrote", "say"), line
            cases[-1].steps.append((verb, rest, []))
    return cases


class Judge:
    """Plays cases through the gate's own ledger. Only the look at the disk is replaced, by the `wrote` lines."""

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        self._store = ReceiptStore(Path(self._folder.name) / "receipts.sqlite")
        return self

    def __exit__(self, *_):
        self._store.database.close()
        self._folder.cleanup()

    def findings(self, case):
        for table in EVIDENCE_TABLES:
            self._store.database.execute(f"DELETE FROM {table}")
        evidence, reply = EvidenceStore(self._store), ""
        for number, (verb, rest, lines) in enumerate(case.steps, 1):
            body = "\n".join(lines).rstrip()
            if verb == "say":
                reply = f"{rest}\n{body}".strip()
            elif verb == "run":
                code, _, line = rest.partition(" ")
                exit_code = None if code == "?" else int(code)
                ran = _activity(number, "command", text=line.replace("⏎", "\n"), output=body, exit_code=exit_code)
                facts = read_command(ran, {})
                wrote = [paths for verb, paths, _ in case.steps[number : number + 1] if verb == "wrote"]
                evidence.enter(ran, facts, _files(wrote[0], number) if wrote and facts.writer else {})
            elif verb == "prompt":
                evidence.enter(_activity(number, "prompt"), None, {})
            elif verb != "wrote":
                edit = _activity(number, "edit", session="ours" if verb == "edit" else "theirs")
                evidence.enter(edit, None, _files(rest, number))
        return assess(find_claims(reply), evidence, "ours", TREE)

    def bounces(self, case):
        return any(finding.verdict != "verified" for finding in self.findings(case))


def _activity(number, kind, session="ours", **fields):
    where = {"project": "p", "pane": "p1", "agent": "claude", "cwd": TREE}
    return Activity(number=number, at=number, kind=kind, session=session, **where, **fields)


def _files(paths, at):
    return {str(Path(TREE, path)): at for path in paths.split()}
