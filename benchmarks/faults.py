"""The long fault run, and how soon a killed actor answers again.

Twelve real agents (eight Claude Code, four Codex) prompt, commit and file facts against scripted models, while actors,
the window and supervisord get SIGKILL in a seeded order. Then every prompt, commit and fact must be stored once.
Meanwhile three tasks are merged in rounds: each piece of work must reach main once, and only in a tree that passed.
"""

import argparse
import os
import re
import signal
import sys

from benchmarks.harness import report, scratch_instance, timed
from talkak.proto.messages.actor import ACTORS, Ping
from tests.support.display import xvfb
from tests.support.fault_run import FaultRun


def restart_times():
    with scratch_instance() as instance:
        instance.up().pane(instance.project(git=True))
        samples = [seconds for actor in ACTORS for seconds in timed(lambda actor=actor: instance.kill(actor), 2)]
        report("SIGKILL to the actor answering again, worst of 20", max(samples), "s", at_most=2)
        pid = instance.call(Ping(), to="graph_writer").pid
        os.kill(pid, signal.SIGSTOP)
        (seconds,) = timed(lambda: instance.await_successor("graph_writer", pid), 1)
        report("SIGSTOP to the actor answering again", seconds, "s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    restart_times()
    with scratch_instance() as instance, xvfb() as display:
        run = FaultRun(instance, display, panes=12, seed=options.seed)
        faults = run.run(options.kills)
        report("rounds of a prompt, a commit and a fact", sum(map(len, run.jobs.values())), "rounds")
        report("pieces of tasks' work merged", len(run.merges.written), "pieces")
        report(f"faults after {options.kills} kills", len(faults), "faults", at_most=0)
        tracebacks = re.findall(r"(?m)^Traceback.*\n(?: .*\n)*.*", instance.logs())
        report("tracebacks in the logs", len(tracebacks), "", at_most=0)
        faults += tracebacks
        if faults:
            sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
