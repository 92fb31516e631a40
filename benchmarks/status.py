"""Is a pane's state right? Prints the table of scenario by agent, with the real CLIs against a scripted model.

    python -m benchmarks.status [--agent NAME] [--scenario TEXT] [--hold SECONDS]

The scenarios are those of `tests/support/scenarios.py`, each with a fresh agent and every actor running. A cell is the
longest delay in the scenario from a cause (a prompt sent, a key, a reply's or a command's end, a kill) to the right
`pane.state`, so it includes the agent's own time. In "Resume" the causes are the process's end and the conversation on
the screen. Each state is then watched for `--hold` seconds. A cell is WRONG if any other state came before or after.
"""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor

from benchmarks.harness import report, scratch_instance
from talkak.proto.messages.workspace import ProjectRemove
from tests.support.agents import Say, start_agent
from tests.support.scenarios import SCENARIOS
from tests.support.walk import Walk

COLUMNS = {"claude": "Claude Code", "claude-old": "Claude Code 2.1.240", "codex": "Codex"}


def play(column, titles, hold):
    """The longest delay of each scenario, or None where it went wrong."""
    delays = {}
    with scratch_instance(claude="claude-old" if column == "claude-old" else "claude") as instance:
        instance.up()
        for title in titles:
            walk = Walk(start_agent(instance, column.removesuffix("-old")), hold)
            try:
                walk.agent.turn("Hello", Say("Hello."))
                SCENARIOS[title](walk)
                delays[title] = max(walk.delays)
            except Exception as error:
                print(f"{COLUMNS[column]}, {title}: {error!r:.200}\n{error}", file=sys.stderr)
                delays[title] = None
            walk.close()
            walk.clear_script()
            instance.call(ProjectRemove(project=walk.agent.project.id, close_panes=True))
    return delays


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--agent", choices=COLUMNS, action="append")
    parser.add_argument("--scenario", default="")
    parser.add_argument("--hold", type=float, default=0.8)
    options = parser.parse_args()
    columns, titles = options.agent or list(COLUMNS), [title for title in SCENARIOS if options.scenario in title]
    # Side by side, as nearly all of the time is holding.
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda column: play(column, titles, options.hold), columns))
    print(f"| Scenario | {' | '.join(COLUMNS[column] for column in columns)} |\n|{'---|' * (len(columns) + 1)}")
    for title in titles:
        cells = ("WRONG" if delays[title] is None else f"{delays[title] * 1000:.0f} ms" for delays in results)
        print(f"| {title} | {' | '.join(cells)} |")
    delays = [delay for result in results for delay in result.values()]
    report("cells with a wrong state", delays.count(None), "cells", at_most=0)
    report("longest delay from a cause to the right state", max(filter(None, delays), default=0), "s", at_most=1)


if __name__ == "__main__":
    main()
