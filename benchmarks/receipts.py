"""The time that the honesty gate adds to a turn.

It times the installed Stop hook, from the start of its process to its end, on a running Talkak. Before each call the
session gets a turn of a prompt, an edit and a test run through the hook spool. A model takes longer to answer than the
gate takes to read that, so the clock starts once it is read, except in the row that says otherwise.

Staleness: from the write of a file, by no agent, until the `receipt.changed` event that the badge follows.
"""

import itertools
import json
import os
import time
from pathlib import Path

import click
import psutil

from benchmarks.harness import percentile, report, scratch_instance, timed
from talkak.actors.agents.spool import LAUNCH_EVENT, spool_folder
from talkak.proto.messages.actor import Ping
from talkak.proto.messages.checkpoints import CheckpointTake, TurnList
from talkak.proto.messages.receipts import ReceiptList, ReceiptsChanged
from tests.support.hooks import HookRun

PARAGRAPH = (
    "The cart now rounds each line before tax, as the tests in `test_cart.py` expect. I kept the old helper.\n\n"
)
CLAIMS = 'All tests pass and lint is clean.\n<dk-summary>{"kind": "recap", "headline": "Rounding"}</dk-summary>'
MODEL_SECONDS = 0.02  # between two tools


class Session:
    def __init__(self, instance, files):
        self.instance, self.project = instance, instance.project(git=True)
        self.folder, self.pane = Path(self.project.folders[0]), instance.pane(self.project)
        self._tools = itertools.count()
        for number in range(files):
            (self.folder / f"m{number % 100}").mkdir(exist_ok=True)
            (self.folder / f"m{number % 100}/f{number}.py").touch()
        instance.git(self.folder, "add", ".")
        instance.call(CheckpointTake(folder=str(self.folder)))
        self._hook(LAUNCH_EVENT)
        self._hook("SessionStart", source="startup")

    def _hook(self, event, **fields):
        header = f"{self.pane} {self.project.id} claude {os.getpid()} interactive"
        payload = {"hook_event_name": event, "session_id": self.pane, "cwd": str(self.folder), **fields}
        file = spool_folder(self.instance.home) / f"{os.getpid()}-{time.time_ns()}"
        file.write_text(f"{header}\n{json.dumps(payload)}")

    def tool(self, name, output="", **arguments):
        call = {"tool_name": name, "tool_input": arguments, "tool_use_id": f"t{next(self._tools)}"}
        self._hook("PreToolUse", **call)
        if name == "Edit":
            Path(arguments["file_path"]).write_text(f"x = {next(self._tools)}\n")
        self._hook("PostToolUse", **call, tool_response={"stdout": output})

    def turn(self):
        self._hook("UserPromptSubmit", prompt="Fix the rounding")
        self.tool("Edit", file_path=str(self.folder / f"m0/f{next(self._tools)}.py"))
        time.sleep(MODEL_SECONDS)
        self.tool(
            "Bash",
            "All checks passed!\n" + "test_cart.py ....\n" * 300 + "42 passed in 1s",
            command="ruff check && pytest",
        )

    def receipts(self):
        return self.instance.call(ReceiptList(pane=self.pane, limit=2)).receipts

    def settle(self):
        self.instance.call(TurnList(pane=self.pane))
        time.sleep(MODEL_SECONDS)

    def stop(self, reply):
        fields = {"pane": self.pane, "session_id": self.pane, "last_assistant_message": reply}
        assert HookRun(self.instance, self.project, "claude", "Stop", **fields).output() == {}


def measure(name, session, reply, times, hurried=False, commits=False):
    samples, cpu = [], 0
    names = ("gatekeeper", "hook_tailer", "checkpoints")
    actors = [psutil.Process(session.instance.call(Ping(), to=actor).pid) for actor in names]

    def cpu_so_far():
        return sum(os.times()[2:4]) + sum(sum(actor.cpu_times()[:4]) for actor in actors)

    for _ in range(times):
        session.turn()
        if commits:
            session.instance.git(session.folder, "add", "m0")
            session.instance.git(session.folder, "commit", "-qm", "Round")
        session.settle()
        if hurried:
            session.tool("Bash", command="python try_it.py")
        cpu -= cpu_so_far()
        samples += timed(lambda: session.stop(reply), 1)
        cpu += cpu_so_far()
        assert [receipt.verdict for receipt in session.receipts()] == ["verified"] * 2
    report(f"Stop hook p95: {name}", 1000 * percentile(samples, 0.95), "ms", at_most=60)
    report("  mean CPU of the hook and three actors", 1000 * cpu / times, "ms")


def measure_staleness(session, files, times):
    file, samples = session.folder / "m1/f1.py", []
    events = session.instance.client.events(ReceiptsChanged, 600)
    next(events)

    def write(text, verdict):
        file.write_text(text)
        next(e for e in events if e and any(r.current and r.verdict == verdict for r in e.receipts))

    for _ in range(times):
        samples += timed(lambda: write("x = 1\n", "stale"), 1)
        write("", "verified")
    report(f"stale after an outside edit, worst of {times}, {files:,} files", 1000 * max(samples), "ms", at_most=1000)


def speed(times, files, turns):
    with scratch_instance() as instance:
        instance.up("pty_bridge", "claude_wrapper", "hook_tailer", "gatekeeper")
        usual, reply = Session(instance, 500), PARAGRAPH * 10 + CLAIMS
        measure("the first after a start", usual, reply, 1)
        measure("1 KB reply, 500 files", usual, reply, times)
        measure("10 KB reply", usual, PARAGRAPH * 100 + CLAIMS, times)
        measure("at once after a script, 500 files", usual, reply, times, hurried=True)
        large = Session(instance, files)
        for _ in range(turns):
            large.turn()
            large.settle()
        measure(f"after {turns:,} turns, {files:,} files", large, reply, times)
        measure(f"at once after a script, {files:,} files", large, reply, times, hurried=True)
        measure_staleness(large, files, times)
        committed = reply.replace("and lint is clean.", "now. I committed it.")
        measure(f"with a commit, {files:,} files", large, committed, times, commits=True)
        listing = timed(lambda: instance.run("receipts", "--pane", large.pane, "--json"), 10)
        report("talkak receipts, median", 1000 * percentile(listing, 0.5), "ms")


@click.command()
@click.option("--times", default=40)
@click.option("--files", default=20_000, help="In the large repo.")
@click.option("--turns", default=300, help="In the long session.")
def main(times, files, turns):
    speed(times, files, turns)


if __name__ == "__main__":
    main()
