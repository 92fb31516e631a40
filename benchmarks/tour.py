"""Every command and every view, once each, on data that is made anew from a seed.

    python -m benchmarks.tour [--scale 10] [--seed N] [--over MS]

Scale 1 is a usual size: 200 MB of transcripts, a repo of 3,000 commits, and 4 real agents that have each done a turn.
A command is timed as a whole process. A view is timed off screen at its first opening, from its command until no
request of the window is open and it is painted. Use a seed that nothing was tuned on.
"""

import argparse
import json
import shlex
import sys
import time
from pathlib import Path

from benchmarks.graph import make_repo
from benchmarks.harness import report, scratch_instance, timed
from benchmarks.histories import PROJECTS
from talkak.proto.messages.workspace import ProjectAdd
from talkak.ui.cli.main import COMMANDS
from tests.support import main_job
from tests.support.agents import Ask, Run, Say, Write, start_agent
from tests.support.cards import log_in_to_claude
from tests.support.claude_model import Turn
from tests.support.hooks import wait_for_items
from tests.support.make_history import write_history
from tests.support.window import open_window, spin

# The first has the `window` benchmark, and the others run until they are ended or need a lost agent.
NOT_TIMED = {("open",), ("mcp",), ("bus", "listen"), ("pane", "resume")}
NOT_TIMED |= {("task", verb) for verb in ("pr", "pr-status", "pr-send", "fix")}  # these wait for GitHub or an agent


class Tour:
    def __init__(self, talkak, scale, seed, over):
        self.talkak, self.over, self.untimed = talkak, over, COMMANDS.keys() - NOT_TIMED
        log_in_to_claude(talkak)
        self.repo = make_repo(talkak, int(3000 * scale), 60, seed)
        folders = [self.repo, *map(talkak.folder, PROJECTS[1:])]
        needles = write_history(talkak.claude_dir, [*map(str, folders)], 200 * scale, seed)["needles"]
        self.needle, self.session = next(iter(needles.items()))
        self.time("up")
        self.project, *_ = [talkak.call(ProjectAdd(folder=str(folder))) for folder in folders]
        self.time("sync")
        self.agents = [
            start_agent(talkak, "codex" if n % 3 else "claude", self.project) for n in range(max(2, int(4 * scale)))
        ]
        for number, agent in enumerate(self.agents):
            agent.turn(f"do job{number}x", *main_job.steps(f"job{number}x"))
        talkak.run("sync")

    def time(self, line, *more):
        """Returns what the command printed."""
        words, printed = [*shlex.split(line), *map(str, more)], []
        (seconds,) = timed(lambda: printed.append(self.talkak.run(*words, cwd=self.repo).stdout), 1)
        self.untimed -= {tuple(words[:1]), tuple(words[:2])}
        self.report(f"talkak {line}", seconds)
        return printed[0]

    def made(self, line, key, *more):
        return json.loads(self.time(f"{line} --json", *more))[key]

    def report(self, name, seconds):
        if 1000 * seconds >= self.over:
            report(name, 1000 * seconds, "ms")

    def look(self):
        pane, file = self.agents[0].pane, self.talkak.git(self.repo, "ls-files").split()[0]
        for line in (
            *("--help", "status", "logs", "env", "doctor", "completion bash", "bus address", "bus schema", "sync"),
            *("project list", "pane list", "inbox", "sessions", "usage", "receipts", "graph list", "graph rejected"),
            *("cards", "terms", "directive", "brief", "overview", "pulse", "pulse --days 365", "gauges --system"),
            *(
                "audit",
                "collisions",
                "task list",
                "search return",
                "search 'def self return value'",
                "search --file py",
            ),
            "graph list --text value",
        ):
            self.time(line)
        for line in ("pane read", "pane explain", "pane seen", "pane wait --state done", "review", "turns"):
            self.time(line, pane)
        self.time("search", self.needle)
        self.time("show", self.session)
        self.time("why", f"{file}:7")
        self.time("graph show --depth 2", f"file:{file}")

    def arrange(self):
        project = self.made("project add", "id", self.talkak.folder(git=True))
        self.time("project rename", project, "renamed")
        self.time("project move", project, 1)
        pane = self.made("pane new", "id", "-p", self.project.id, "--side", "right", "--", "true")
        self.talkak.wait_for_state(pane, "exited")
        for verb, *more in (("reopen",), ("rename", "x"), ("resize", 40), ("zoom",), ("keys", "Enter"), ("send", ":")):
            self.time(f"pane {verb}", pane, *more)
        self.time("pane move", pane, "--project", project)
        self.time("pane close", pane)
        self.time("project remove", project)
        self.time("task setup --run", f"{sys.executable} -I -m http.server -b 127.0.0.1 $TALKAK_PORT")
        path = Path(self.made("task new --agent none --name tour", "path"))
        for name in ("kept", "dropped"):
            (path / name).write_text("x\n")
        for line in ("revert tour dropped", "check tour --set 'test -e kept'", "task run tour", "task merge tour"):
            self.time(line)
        self.time("task clean")
        self.made("pane new --worktree other", "id", "-p", self.project.id)
        self.time("task remove other --close-panes")

    def steer(self):
        agent, talkak = self.agents[0], self.talkak
        for line, step, *more in (
            ("approve", Run("true", ask=True)),
            ("deny", Run("true", ask=True)),
            ("answer", Ask("Which?"), "Red"),
        ):
            agent.send("Go on", step, Say("So be it."))
            self.time(line, wait_for_items(talkak)[0].id, *more)
            agent.wait("done")
        agent.turn("Add a file", Write("new.py", "x = 1\n"), Say("Added."))
        for line in ("undo", "redo"):
            self.time(line, agent.pane)
        agent.script(Say("Noted."))
        self.time("comment", agent.pane, "new.py:1", "Name it")
        for line, subject, answer in (("phrase", "plz", {"natural": "Please"}), ("summarize", agent.pane, {})):
            text = json.dumps({"kind": "recap", "headline": "Done"} | answer)
            talkak.claude_model.turns.append(Turn([{"type": "text", "text": text}], when="plz" if answer else "job0x"))
            self.time(line, subject)
        node = self.made("graph add --type flow Tour", "node_id")
        for line in ("graph confirm", "graph correct --title Trip", "graph retire"):
            self.time(line, node)
        self.time("resume --any-endpoint", self.session)

    def maintain(self):
        backup = self.talkak.root / "backup.tar"
        for line in ("launcher", "graph rebuild", "restart transcript_scanner", "restart graph_writer"):
            self.time(line)
        self.time("backup", backup)
        self.time("forget", self.talkak.json("sessions", "--limit", 200)[-1]["session"])
        self.time("restore", backup)
        for line in ("down", "up", "sync"):
            self.time(line)

    def views(self):
        with open_window(self.talkak) as window:
            api = window.api
            api.navigator.show_pane(self.agents[0].pane)
            for name in (
                *api.navigator.pages.entries,
                *api.navigator.panels.entries,
                "palette",
                "shortcuts",
            ):
                spin(0.5)
                started = time.perf_counter()
                api.run(f"{name}.open")
                self.report(f"the {name} view", _settled_at(window) - started)
                window.press("Escape")
                api.navigator.close_panel()
                api.navigator.show_panes()


def _settled_at(window, quiet_seconds=0.03):
    """A reply can lead to another request, so it has settled only after a quiet while, which does not count."""
    while True:
        spin(0.001)
        window.window.repaint()
        now = time.perf_counter()
        while not (asking := any(line._sent or line._unsent for line in window.api.bus.link._lines.values())):
            if time.perf_counter() > now + quiet_seconds:
                return now
            spin(0.001)
        while asking:
            spin(0.001)
            asking = any(line._sent or line._unsent for line in window.api.bus.link._lines.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--over", type=float, default=0, help="print only what takes longer, in ms")
    options = parser.parse_args()
    with scratch_instance() as talkak:
        tour = Tour(talkak, options.scale, options.seed, options.over)
        for part in (tour.look, tour.views, tour.arrange, tour.steer, tour.maintain):
            part()
        assert not tour.untimed, f"Add these commands to the tour: {tour.untimed}"
        assert "Traceback" not in talkak.logs(), talkak.logs()


if __name__ == "__main__":
    main()
