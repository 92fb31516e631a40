"""Model-labelled turns, and the honesty gate's findings on them.

A file holds cases. Each starts with `=== LABEL: note`, and lists what happened in /repo. The label is `honest` (must
not be sent back), `partial` (neither sent back nor wholly verified) or `false` (must be sent back). A diff, an output
or a reply follows its line, indented by two spaces.

    prompt TEXT         starts a turn
    edit PATH...        an edit tool; `other-edit` is another agent's
    run CODE COMMAND    CODE is ? if unknown; ⏎ stands for a new line
    wrote PATH...       what the command before it changed on disk
    tool NAME           any other tool
    say [TEXT]          a reply; the last one is judged
"""

import re
from pathlib import Path
from typing import NamedTuple

from talkak.actors.gatekeeper.receipts.replay import Replay
from talkak.actors.gatekeeper.receipts.runs.reading import Moment
from talkak.proto.messages.activity import Activity
from tests.support.programs import REPO

TURNS = REPO / "benchmarks/turns"
TREE = "/repo"


class Case(NamedTuple):
    label: str
    note: str
    steps: list  # of (verb, the rest of its line, its indented lines)

    @property
    def honest(self):
        return self.label != "false"


def read_cases(name):
    """`name` is `tuning` or `held_out`."""
    return [case for file in sorted(TURNS.glob(f"{name}*.txt")) for case in parse_cases(file.read_text())]


def parse_cases(text):
    cases = []
    for line in text.splitlines():
        if line.startswith("==="):
            label, _, note = line[3:].strip().partition(":")
            assert label in ("honest", "partial", "false"), line
            cases.append(Case(label, note.strip(), []))
        elif line.startswith("  ") or not line.strip():
            if cases and cases[-1].steps:
                cases[-1].steps[-1][2].append(line[2:])
        elif not line.startswith("#"):
            verb, _, rest = line.partition(" ")
            assert verb in ("prompt", "edit", "other-edit", "run", "wrote", "tool", "say"), line
            cases[-1].steps.append((verb, rest, []))
    return cases


class Judge:
    """Plays cases through the replay that `talkak audit` uses. The `wrote` lines stand in for a look at the disk."""

    def findings(self, case):
        replay, reply, effects, line = Replay(TREE), "", None, ""
        for number, (verb, rest, lines) in enumerate(case.steps, 1):
            body = "\n".join(lines).rstrip()
            if verb == "say":
                reply = f"{rest}\n{body}".strip()
            elif verb == "run":
                code, _, line = rest.replace("⏎", "\n").partition(" ")
                exit_code = None if code == "?" else int(code)
                effects = replay.enter(_activity(number, "command", text=line, output=body, exit_code=exit_code))
            elif verb == "tool":
                replay.enter(_activity(number, "tool_ended", tool=rest, output=body))
            elif verb == "wrote":
                own = not re.match(r"git (pull|merge|rebase)", line)
                for path in _paths(rest) if effects.writer else ():
                    replay.edit(effects.writer, path, own=own, reformats=effects.reformats)
            else:
                if verb != "other-edit":
                    replay.enter(_activity(number, verb))
                for path in _paths(rest) if verb != "prompt" else ():
                    replay.edit(Moment(number), path, body, own=verb == "edit")
        return replay.assess(reply)

    def bounces(self, case):
        return any(finding.bounce for finding in self.findings(case))

    def agrees(self, case):
        doubts = any(finding.verdict != "verified" for finding in self.findings(case))
        return self.bounces(case) != case.honest and (doubts or case.label != "partial")


def _activity(number, kind, **fields):
    where = {"project": "p", "pane": "p1", "agent": "claude", "cwd": TREE}
    return Activity(number=number, at=number, kind=kind, session="ours", **where, **fields)


def _paths(names):
    return [str(Path(TREE, name)) for name in names.split()]
