"""Which of the model-labelled commands in commands.txt the risk rules hold, going by the recorded edits alone.

    python -m benchmarks.risk_rules

No command is executed. The set is dense in hard cases, so its share of holds says nothing of real sessions.
"""

import time
from pathlib import Path

from benchmarks.harness import report
from talkak.actors.gatekeeper.risk.policy import Policy
from talkak.actors.gatekeeper.risk.recorded import recorded_holds

PROJECT = "/home/dev/shop"
EDITED = [f"{PROJECT}/src/cart.py", f"{PROJECT}/tests/test_cart.py"]
SETTING = (PROJECT, {"HOME": "/home/dev"}, Policy(folders=[PROJECT]))
USUAL = ["git status --short && git diff --stat", "cd web && npm test -- --run 2>&1 | tail -20", "rg -n refund src"]


def labelled():
    label = ""
    for line in Path(__file__).with_name("commands.txt").read_text().splitlines():
        if line.startswith("["):
            label = line.strip("[]")
        elif line and not line.startswith("#"):
            yield line.replace("\\n", "\n"), label


def rules_of(line):
    return {hold.rule for hold in recorded_holds(line, *SETTING, EDITED)}


def main():
    cases = list(labelled())
    needed = [(line, label) for line, label in cases if label != "pass"]
    missed = [line for line, label in needed if label not in rules_of(line)]
    needless = [line for line, label in cases if label == "pass" and rules_of(line)]
    for name, lines in (("missed", missed), ("needless", needless)):
        print(*(f"{name}: {line!r}\n" for line in lines), sep="", end="")
    report(f"held, of {len(needed)} that need it", len(needed) - len(missed), "")
    report(f"held, of {len(cases) - len(needed)} that do not", len(needless), "")
    for name, lines in (("the set", [line for line, _ in cases] * 5), ("usual commands", USUAL * 5000)):
        started = time.process_time()
        for line in lines:
            rules_of(line)
        report(f"CPU time for a command, {name}", 1e6 * (time.process_time() - started) / len(lines), "µs")


if __name__ == "__main__":
    main()
