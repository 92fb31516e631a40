"""Model-labelled turns, and the honesty gate's findings on them.

A file holds cases. Each starts with `=== honest: note` (must not be sent back) or `=== false: note` (must be), and
lists what happened in /repo. Output and the reply follow their line, indented by two spaces.

    prompt TEXT         starts a turn
    edit PATH...        an edit tool; `other-edit` is another agent's
    run CODE COMMAND    CODE is ? if unknown; ⏎ stands for a new line
    wrote PATH...       what the command before it changed on disk
    say [TEXT]          a reply; the last one is judged
"""

from pathlib import Path
from typing import NamedTuple

from talkak.actors.gatekeeper.receipts.bounce_text import assess
from talkak.actors.gatekeeper.receipts.changes import FileChange, RecordedChanges
from talkak.actors.gatekeeper.receipts.claims.find import find_claims
from talkak.actors.gatekeeper.receipts.evidence import Moment, read_command
from talkak.actors.gatekeeper.receipts.run_log import RunLog
from talkak.actors.gatekeeper.receipts.trees import within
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
    """Plays cases through the gate's own rules. Only the look at the disk is replaced, by the `wrote` lines."""

    def findings(self, case):
        log, changes, reply = RunLog(), RecordedChanges(), ""
        for number, (verb, rest, lines) in enumerate(case.steps, 1):
            body = "\n".join(lines).rstrip()
            if verb == "say":
                reply = f"{rest}\n{body}".strip()
            elif verb == "run":
                code, _, line = rest.partition(" ")
                exit_code = None if code == "?" else int(code)
                ran = _activity(number, "command", text=line.replace("⏎", "\n"), output=body, exit_code=exit_code)
                effects = read_command(ran, {})
                log.enter(ran, effects)
                wrote = [paths for verb, paths, _ in case.steps[number : number + 1] if verb == "wrote"]
                for path in _in_tree(wrote[0]) if wrote and effects.writer else ():
                    changes.add(effects.writer, FileChange(path, cosmetic=effects.reformats))
            elif verb == "prompt":
                log.enter(_activity(number, "prompt"), None)
            elif verb != "wrote":
                if verb == "edit":
                    log.enter(_activity(number, "edit"), None)
                for path in _in_tree(rest):
                    changes.add(Moment(number), FileChange(path, own=verb == "edit"))
        return assess(find_claims(reply), log.runs, changes)

    def bounces(self, case):
        return any(finding.bounce for finding in self.findings(case))


def _activity(number, kind, **fields):
    where = {"project": "p", "pane": "p1", "agent": "claude", "cwd": TREE}
    return Activity(number=number, at=number, kind=kind, session="ours", **where, **fields)


def _in_tree(paths):
    return [relative for path in paths.split() if (relative := within(TREE, str(Path(TREE, path))))]
