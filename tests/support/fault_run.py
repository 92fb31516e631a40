"""Real agents prompt, turn, commit and file facts, and tasks merge, while processes are killed in a seeded order."""

import contextlib
import itertools
import json
import random
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil

from talkak.proto.messages.actor import ACTORS
from talkak.proto.messages.record import EntryList
from talkak.proto.messages.terminal import TerminalList
from tests.support import main_job
from tests.support.agents import start_agent
from tests.support.merge_rounds import MergeRounds
from tests.support.terminals import tmux
from tests.support.waiting import eventually

VICTIMS = (*ACTORS, "window", "supervisord")


class FaultRun:
    def __init__(self, instance, display, *, panes, seed):
        self.instance, self.display, self.random = instance.up(), display, random.Random(seed)
        self.agents = [start_agent(instance, "codex" if number % 3 == 2 else "claude") for number in range(panes)]
        self.jobs = {agent.pane: [] for agent in self.agents}
        self.merges = MergeRounds(instance)
        self._stopping = threading.Event()
        self._window = None

    def run(self, kills, longest_pause=0.5):
        """Returns what was found wrong: nothing, if all is well."""
        before = self._identities()
        with ThreadPoolExecutor(len(self.agents) + 1) as pool:
            workers = [pool.submit(self._work, agent) for agent in self.agents]
            workers.append(pool.submit(self.merges.run, self._stopping))
            try:
                for victim in itertools.islice(self._victims(), kills):
                    time.sleep(self.random.uniform(0, longest_pause))  # the moment of a fault is part of the seed
                    self._kill(victim)
            finally:
                self._stopping.set()
                self._close_window()
            for worker in workers:
                worker.result()
        self._up()
        for agent in self.agents:
            agent.wait("done")
        with contextlib.suppress(AssertionError):  # an agent writes its transcript a moment after its screen
            eventually(lambda: self.instance.run("sync") and not list(self._faults(before)), seconds=20)
        return list(self._faults(before))

    def _victims(self):
        while True:
            yield from self.random.sample(VICTIMS, len(VICTIMS))

    def _work(self, agent):
        """Through tmux itself, as Talkak may be down at any moment."""
        for number in itertools.count():
            job = f"job{agent.pane}n{number}x"
            agent.script(*main_job.steps(job))
            target = ("-t", f"={agent.pane}:")
            tmux(self.instance, "set-buffer", "-b", job, f"do {job}")
            tmux(self.instance, "paste-buffer", "-dp", "-b", job, *target, ";", "send-keys", *target, "Enter")

            def screen(target=target):
                return tmux(self.instance, "capture-pane", "-p", *target)

            eventually(lambda job=job: f"end {job}" in screen(), screen, seconds=180)
            self.jobs[agent.pane].append(job)
            if self._stopping.wait(len(self.agents) / 2):
                return

    def _kill(self, victim):
        if victim == "window":
            self._close_window()
        else:
            # The oldest, as a program that supervisord is about to start still has supervisord's name.
            process = min(eventually(lambda: self._named(victim) or self._up()), key=psutil.Process.create_time)
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        if victim == "supervisord":
            eventually(lambda: process not in self._named(victim))  # the window may have started the next already
            self._up()
        if self._window is None:
            env = self.instance.env | {"DISPLAY": self.display}
            self._window = subprocess.Popen([self.instance.command, "open"], env=env, cwd=self.instance.user)

    def _up(self):
        self.instance.run("up")

    def _close_window(self):
        if self._window:
            self._window.kill()
            self._window.wait()
            self._window = None

    def _named(self, name):
        wanted = "supervisor.supervisord" if name == "supervisord" else f"talkak.actors {name}"
        return self.instance.processes(wanted)

    def _identities(self):
        shells = {terminal.pane: terminal.pid for terminal in self.instance.call(TerminalList()).terminals}
        children = {pane: {child.pid for child in psutil.Process(pid).children()} for pane, pid in shells.items()}
        panes = {pane["id"]: (pane["project"], pane["agent"]) for pane in self.instance.json("pane", "list")}
        return shells, children, panes

    def _faults(self, before):
        if (after := self._identities()) != before:
            yield f"panes or agents changed from {before} to {after}"
        prompts, cursor, more = Counter(), 0, True
        while more:
            page = self.instance.call(EntryList(after=cursor, kinds=["prompt"]))
            prompts.update(entry.text for entry in page.entries)
            cursor, more = page.cursor, page.more
        turns = Counter(turn["prompt"] for agent in self.agents for turn in self.instance.json("turns", agent.pane))
        listed = Counter(
            node["title"]
            for agent in self.agents
            for node in self.instance.json("graph", "list", "--project", agent.project.id)
        )
        logged = Counter(
            json.loads(line).get("title")
            for log in self.instance.home.store("graph_writer").rglob("*.jsonl")
            for line in log.read_text().splitlines()
        )
        for job in itertools.chain(*self.jobs.values()):
            counts = [
                prompts[f"do {job}"],
                turns[f"do {job}"],
                *(c[f"{kind} {job}"] for c in (listed, logged) for kind in ("commit", "fact")),
            ]
            if counts != [1] * 6:
                yield f"{job}: prompt, turn, commit and fact listed, commit and fact logged: {counts} times"
        yield from self.merges.faults()
        findings = json.loads(self.instance.run("doctor", "--json", check=False).stdout)["findings"]
        yield from (str(f) for f in findings if f["level"] == "error" or "damaged" in f["detail"].lower())
        for name in (*ACTORS, "supervisord"):
            if len(copies := self._named(name)) != 1:
                yield f"{len(copies)} copies of {name}"
        if strays := self._strays():
            yield f"stray processes: {strays}"

    def _strays(self):
        """Those that belong to neither supervisord nor a pane."""
        server = psutil.Process(int(tmux(self.instance, "display-message", "-p", "#{pid}")))
        roots = [server, *self._named("supervisord")]
        accounted = {*roots, *(child for root in roots for child in root.children(recursive=True))}
        return [process for process in self.instance.processes() if process not in accounted]
