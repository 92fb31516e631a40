"""Makes docs/screenshot.png: `python -m scripts.screenshot`.

Talkak, both agents, the commands that they run and the window are real. What the model says is scripted here.
"""

import argparse
import contextlib
import json
import os
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))  # for a run as a script

from benchmarks.harness import scratch_instance
from talkak.proto.messages.task_actions import TaskStart
from talkak.proto.messages.workspace import ProjectAdd
from tests.support.agents import CLAUDE_RULES, FLAGS, Agent, Run, Say, Stall, Write
from tests.support.cards import block, log_in_to_claude
from tests.support.claude_model import rate_limit_headers
from tests.support.programs import REPO
from tests.support.window import open_window, spin

REFUND = '''\
def refund(order):
    """What the customer gets back."""
    return order["total"] + order["tax"]
'''
TESTS = """\
import unittest
from refund import refund

class Refunds(unittest.TestCase):
    def test_tax_comes_back(self):
        self.assertEqual(refund({"total": 100, "tax": 10}), 110)

    def test_without_tax(self):
        self.assertEqual(refund({"total": 100, "tax": 0}), 100)
"""
BUSY_DAY = {"headers": rate_limit_headers(0.31, 0.18), "usage": {"input_tokens": 48_000, "output_tokens": 900}}


def codex_usage():
    limits = {}
    for name, used, minutes in (("primary", 23, 300), ("secondary", 9, 10_080)):
        told = {"used-percent": used, "window-minutes": minutes, "reset-at": int(time.time()) + minutes * 20}
        limits |= {f"{name}-{key}": value for key, value in told.items()}
    return {"limits": limits, "usage": {"input": 60_000}}


def add_project(instance, name, **files):
    """Under the scratch home folder, so that every path shows as `~/code/NAME`."""
    folder = instance.user / "code" / name
    folder.mkdir(parents=True)
    instance.trust(folder)
    for stem, text in files.items():
        (folder / f"{stem}.py").write_text(text)
    (folder / ".gitignore").write_text("__pycache__\n")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        instance.git(folder, *arguments)
    return instance.call(ProjectAdd(folder=str(folder)))


def add_task(window, instance, vendor, project, name):
    flags = FLAGS["codex"] if vendor == "codex" else ["--permission-mode", "manual"]
    task = instance.call(TaskStart(project=project.id, name=name, agent=vendor, flags=flags))
    agent = Agent(instance, vendor, project, task.panes[0]).await_prompt()
    agent.folder = Path(task.path)
    window.until(lambda: agent.pane in window.api.model.panes)
    return agent


@contextlib.contextmanager
def staged(size=(1440, 860)):
    """Yield the instance and its window, in the middle of a day's work."""
    with scratch_instance() as instance:
        del instance.env["ANTHROPIC_API_KEY"]
        log_in_to_claude(instance)
        (instance.claude_dir / "settings.json").write_text(json.dumps(CLAUDE_RULES))
        instance.up()
        shop = add_project(instance, "shop", test_refund=TESTS)
        ledger, site = add_project(instance, "ledger"), add_project(instance, "website")
        with open_window(instance, size) as window:
            instance.pane(shop)
            coupons = add_task(window, instance, "claude", shop, "coupons")
            refunds = add_task(window, instance, "claude", shop, "refunds")
            release = add_task(window, instance, "claude", shop, "release")
            search = add_task(window, instance, "codex", shop, "search")
            export = add_task(window, instance, "claude", ledger, "export")
            pricing = add_task(window, instance, "codex", site, "pricing")
            spin(1)

            instance.run("check", "--set", "python3 -m compileall -q .", coupons.pane, check=False)
            added = Say("They do now.\n" + block("recap", "Coupons expire at midnight"))
            coupons.turn("Let coupons expire.", Write("coupons.py", "VALID_DAYS = 30\n"), added)
            instance.run("task", "merge", "coupons")
            headline = "Refunds now include tax"
            fact = {"node_type": "flow", "title": "A refund is the total plus tax", "provenance": "confirmed"}
            refunds.turn(
                "Refunds ignore tax. Fix it, run the tests and commit.",
                Write("refund.py", REFUND),
                # No test has run yet, so the gate sends the agent back.
                Say("Fixed. All tests pass.\n" + block("recap", headline)),
                Run("python3 -m unittest"),
                Run("git add -A && git commit -qm 'Refund the tax too'"),
                Say(
                    "Refunds now return the tax that was charged. All tests pass, and the change is committed.\n\n"
                    f"<dk-node>{json.dumps(fact | {'evidence': {'path': 'refund.py'}})}</dk-node>\n"
                    + block("recap", headline, changed=["refund.py adds the tax"], next="Refund shipping too"),
                    extra=BUSY_DAY,
                ),
            )
            export.turn(
                "Export the ledger as CSV.",
                Write("export.py", "import csv\n\n\ndef export(rows, file):\n    csv.writer(file).writerows(rows)\n"),
                Say("It is written.\n" + block("recap", "The ledger exports as CSV"), extra=BUSY_DAY),
            )
            release.turn("Squash the branch and push it.", Run("git push --force origin main"), until="blocked")
            stalls = Stall(), Stall()
            pricing.send("Add yearly plans to the pricing page.", Say("Adding them.", stalls[0], early=True))
            stalls[0].reached.wait()
            search.send(
                "Make product search ignore accents.",
                Run("git log --oneline", extra=codex_usage()),
                Say("On it.", stalls[1], True),
            )
            stalls[1].reached.wait()
            window.api.run("board.open", task=str(refunds.folder))
            window.wait_for_text("verified")
            spin(2)
            yield instance, window


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", default=REPO / "docs" / "screenshot.png")
    path = parser.parse_args().path
    os.environ.update(QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR="2")
    with staged() as (instance, window):
        shown = window.text(window.api.navigator.pages)
        assert instance.root.name not in shown, f"a scratch path is in sight:\n{shown}"
        for toast in list(window.api.toasts.shown):
            window.api.toasts.remove(toast)
        window.screenshot(path)


if __name__ == "__main__":
    main()
