"""Cards, the overview, the brief and the pulse.

    python -m benchmarks.overview [--mb 5000] [--panes 50]

The record is imported from `make_history`'s transcripts. Every pane holds a real agent against the scripted model, one
in ten Claude Code and the rest Codex, and each has finished a turn with a commit, a receipt and a card.

A card is timed from the moment that the model ends its reply, so the agent's own delay and its hooks count, until the
window has painted it. A view is timed from its command until it is painted with all of its data; the first time
includes importing and building it. The window is the real one, on Qt's offscreen platform. A CLI command is timed as a
whole process.
"""

import argparse
import time

from benchmarks.harness import percentile, report, scratch_instance, timed
from benchmarks.histories import history, up_with_record
from talkak.proto.messages.brief import BriefGet
from talkak.proto.messages.pulse import PulseDrill, PulseGet
from tests.support.agents import Run, Say, Stall, start_agent
from tests.support.cards import block
from tests.support.window import open_window, spin

TARGET_MS = 200


def milliseconds(name, samples, target=TARGET_MS):
    report(f"{name}, p50", 1000 * percentile(samples, 0.5), "ms")
    report(f"{name}, p95", 1000 * percentile(samples, 0.95), "ms", at_most=target)


def fill(talkak, megabytes, panes):
    with (talkak.user / ".bashrc").open("a") as shell:  # so that the live agents leave the cached history alone
        shell.write(f"export CLAUDE_CONFIG_DIR={talkak.claude_dir}\n")
    up_with_record(talkak, megabytes)
    total = talkak.call(PulseGet(days=366)).total.output_tokens
    assert total == history(megabytes).answers["tokens"]["output_tokens"], total
    projects, agents = [talkak.project(git=True) for _ in range(max(1, panes // 4))], []
    for number in range(panes):
        agents.append(start_agent(talkak, "codex" if number % 10 else "claude", projects[number % len(projects)]))
        reply = f"I committed it.\n{block('recap', f'Part {number} is in', next='Review it')}"
        agents[-1].turn("Commit it", Run(f"git commit --allow-empty -m 'Part {number}'"), Say(reply))
    talkak.run("sync")
    return agents


def until_painted(window, shown):
    while not shown():
        spin(0.001)
    window.window.repaint()


def time_page(window, name, shown, forget):
    def visit():
        window.api.run(f"{name}.open")
        until_painted(window, lambda: shown(window.api.navigator.pages.view(name)))

    report(f"{name} in the window, first time", 1000 * timed(visit, 1)[0], "ms", at_most=TARGET_MS)
    samples = []
    for _ in range(20):
        window.api.run("notebook.open")
        spin(0.1)
        forget(window.api.navigator.pages.view(name))
        samples += timed(visit, 1)
    milliseconds(f"{name} in the window, again", samples)


def time_views(window, panes):
    def overview_shown(page):
        tiles = [view.tile for view in page.views.values()]
        return page.brief.shown and sum(bool(tile.card and tile.receipt) for tile in tiles) == panes

    window.api.run("notebook.open")
    window.until(lambda: len(window.api.model.statuses) == panes)
    spin(1)
    time_page(window, "overview", overview_shown, lambda page: setattr(page.brief, "shown", None))
    time_page(window, "pulse", lambda page: page.cards[0].value.text(), lambda page: page.cards[0].value.set(""))


def time_cards(window, agent):
    window.api.run("overview.open")
    tile, samples = window.api.navigator.pages.view("overview").views[agent.pane], []
    for number in range(20):
        stall, headline = Stall(), f"Turn {number} is done"
        agent.send("Go on", Say(f"Done.\n{block('recap', headline)}", stall))
        window.until(stall.reached.is_set)
        spin(0.3)
        started = time.perf_counter()
        stall.release()
        until_painted(window, lambda headline=headline: tile.tile.headline == headline)
        samples.append(time.perf_counter() - started)
        agent.wait("done")
    milliseconds(f"end of a reply to its card on screen, {agent.name}", samples)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mb", type=int, default=50)
    parser.add_argument("--panes", type=int, default=12)
    options = parser.parse_args()
    with scratch_instance() as talkak:
        agents = fill(talkak, options.mb, options.panes)
        print(f"{options.panes} panes, {options.mb:,} MB of transcripts")
        requests = {
            "brief": BriefGet(),
            "pulse of 14 days": PulseGet(),
            "pulse of a year": PulseGet(days=365),
            "sessions behind a figure": PulseDrill(figure="shipped"),
        }
        for name, request in requests.items():
            milliseconds(f"{name} over the bus", timed(lambda request=request: talkak.call(request), 30))
        for command in ("overview", "brief", "pulse", "gauges", "cards"):
            target = TARGET_MS if command in ("overview", "brief", "pulse") else None
            milliseconds(f"talkak {command}", timed(lambda command=command: talkak.run(command), 20), target)
        with open_window(talkak) as window:
            time_views(window, options.panes)
            for agent in agents[:2]:
                time_cards(window, agent)


if __name__ == "__main__":
    main()
