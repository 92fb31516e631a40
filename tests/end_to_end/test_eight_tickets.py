"""A morning's work in the window, with its clicks and keys counted. Typing is not."""

import shlex
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from talkak.ui.desktop.features.tasks.new_task import NewTaskDialog
from talkak.ui.desktop.kit.controls import Button
from tests.support.agents import FLAGS, Agent, Run, Say
from tests.support.window import open_window

MOST_ACTS = 25
TICKETS = ("carts", "coupons", "invoices", "refunds", "reviews", "shipping", "taxes", "wishlists")
DONE = 'Written. <dk-summary>{"kind": "note", "headline": "Written"}</dk-summary>'


def test_eight_tickets_are_started_reviewed_and_landed_in_25_clicks_and_keys(talkak):
    project = talkak.project(git=True)
    root = Path(project.folders[0])
    talkak.git(root, "clone", "--bare", ".", remote := root.with_suffix(".git"))
    talkak.git(root, "remote", "add", "origin", remote)
    talkak.git(root, "push", "-u", "origin", "main")
    talkak.home.config_file.write_text('checks.command = "! grep -r broken --include=*.py . || exit 1"')
    model = Agent(talkak, "claude", project, "")
    for name in TICKETS:
        model.script(Run(f"echo 'size = 1' > {name}.py; echo wrote", when=f"Support {name}"), Say(DONE, when="wrote"))

    with open_window(talkak, (1440, 900)) as window:
        api = window.api

        def reviewing(text):
            window.until(lambda: api.navigator.pages.current == "review" and text in window.text(api.navigator.pages))
            window.until(lambda: any(b.text() == "Accept" and b.isEnabled() for b in window.find(Button)))

        def states():
            return [task.state for task in api.model.tasks]

        window.until(lambda: api.place.project)
        QGuiApplication.clipboard().setText("".join(f"- [ ] Support {name}\r\n" for name in TICKETS))
        window.press("Mod+N", "Ctrl+V")
        window.find(NewTaskDialog)[0].flags.setText(shlex.join(FLAGS["claude"]))
        window.press("Return")
        for count in range(1, 9):
            window.until(lambda count=count: sum(bool(task.files) for task in api.model.tasks) >= count)
        window.until(lambda: states() == ["ready"] * 8)

        window.press("R")
        for name in TICKETS:
            reviewing(f"{name}.py\n")
            if name == "invoices":
                window.press("Return")
                window.type("Make it two")
                window.press("Return")
                model.script(
                    Run("echo 'size = 2' > invoices.py; echo wrote", when="Make it two"), Say(DONE, when="wrote")
                )
                window.press("S")
                window.until(lambda: "size = 2" in Path(api.model.tasks[2].path, "invoices.py").read_text())
                window.until(lambda: api.indicators.counts["board"] == 6)
            else:
                window.press(*(("Del", "Return") if name == "taxes" else ("A",)))
        reviewing("size = 2")
        window.press("A", "M")
        window.click("Push to origin")
        window.press("Return")
        window.wait_for_text("Pushed to origin")
        window.until(lambda: states() == ["merged"] * 7)
        assert window.acts <= MOST_ACTS

        window.press("C", "Return")
        window.wait_for_text("Cleared 7 merged tasks")
    landed = [name for name in talkak.git(remote, "ls-tree", "--name-only", "main").split() if name.endswith(".py")]
    assert landed == [f"{name}.py" for name in TICKETS if name != "taxes"]
    assert talkak.git(remote, "show", "main:invoices.py").strip() == "size = 2"
