"""What the approval check adds to each command of an agent, and how soon a request and its answer arrive.

    python -m benchmarks.approvals [--runs N]

A check is the installed PreToolUse hook as the agents run it, timed from the start of `sh -c` to its exit: with the
gatekeeper up, and with the supervisor down. No command is executed. "To the inbox" is from the start of a hook with a
risky command to `inbox.changed` at a subscriber, and "to the agent" from `inbox.approve` to that hook's exit.
"""

import argparse
import itertools
import time

from benchmarks.harness import percentile, report, scratch_instance, timed
from talkak.proto.messages.inbox import InboxApprove, InboxChanged
from tests.support.hooks import HookRun

TARGET_MS = 40
USUAL = [
    "git status --short && git diff --stat",
    "cd web && npm test -- --run 2>&1 | tail -20",
    "rg -n 'def refund' --type py | head",
    "rm -rf build dist && uv run pytest -q tests/test_billing.py",
    "git add -A && git commit -m \"$(cat <<'EOF'\nRound tax once\n\nNever push --force this.\nEOF\n)\"",
]
LINES = {
    "usual commands": USUAL,
    "a 100 KB here-document": ["cat > data.py <<'EOF'\n" + "value = compute(1, 'two') + 3  # x\n" * 2900 + "EOF"],
    "a script of 100 commands": ["\n".join(f"cp src/file{n}.py /tmp/out/ && git add f{n}" for n in range(50))],
}


def time_checks(talkak, project, state, runs):
    for name, lines in LINES.items():
        each = itertools.cycle(lines)

        def check(each=each):
            assert HookRun(talkak, project, "claude", "PreToolUse", next(each)).output() == {}

        check()
        samples = timed(check, runs)
        report(f"check, {state}, {name}: p50", 1000 * percentile(samples, 0.5), "ms")
        report(f"check, {state}, {name}: p95", 1000 * percentile(samples, 0.95), "ms", at_most=TARGET_MS)


def time_answers(talkak, project, runs):
    events, arrivals, answers = talkak.client.events(InboxChanged), [], []
    next(events)
    for _ in range(runs):
        started = time.perf_counter()
        hook = HookRun(talkak, project, "codex", "PreToolUse", "git push --force")
        (item,) = next(event.items for event in events if event and event.items)
        arrived = time.perf_counter()
        talkak.call(InboxApprove(id=item.id))
        assert hook.output() == {}
        arrivals.append(arrived - started)
        answers.append(time.perf_counter() - arrived)
    report("a risky command to the inbox: p95", 1000 * percentile(arrivals, 0.95), "ms")
    report("an approval to the agent: p95", 1000 * percentile(answers, 0.95), "ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    runs = parser.parse_args().runs
    with scratch_instance() as talkak:
        project = talkak.up("gatekeeper").project(git=True)
        time_checks(talkak, project, "up", runs)
        time_answers(talkak, project, runs)
        talkak.run("down")
        time_checks(talkak, project, "down", runs)


if __name__ == "__main__":
    main()
