import json
from pathlib import Path

import pytest

from talkak.proto.messages.tasks import CollisionList, CollisionsChanged, TaskNew
from talkak.ui.desktop.features.tasks.new_task import NewTaskDialog
from tests.support.agents import FLAGS, Agent, Run, Say, Write, start_agent
from tests.support.waiting import PATIENCE, eventually
from tests.support.window import open_window

DONE = 'Written. <dk-summary>{"kind": "note", "headline": "Written"}</dk-summary>'


def task_agent(talkak, project, name, task):
    pane = talkak.call(TaskNew(project=project.id, name=task, command=[name, *FLAGS[name]]))
    agent = Agent(talkak, name, project, pane.id)
    agent.folder = Path(pane.cwd)
    return agent.await_prompt()


def collisions(talkak):
    return {found["path"]: (found["panes"], found["conflict"]) for found in talkak.json("collisions")}


def test_two_tasks_collide_are_reviewed_and_finish(talkak):
    project = talkak.project(git=True)
    root = Path(project.folders[0])
    (root / "list.txt").write_text("".join(f"{number}\n" for number in range(20)))
    talkak.git(root, "add", ".")
    talkak.git(root, "commit", "-m", "List")
    claude, codex = task_agent(talkak, project, "claude", "one"), task_agent(talkak, project, "codex", "two")
    both = sorted([claude.pane, codex.pane])

    claude.turn("Write the cart", Write("cart.py", "total = 1\n"), Run("sed -i 1s/0/first/ list.txt"), Say(DONE))
    assert collisions(talkak) == {}
    events = talkak.client.events(CollisionsChanged, PATIENCE)
    next(events)
    codex.turn("Write another cart", Write("cart.py", "total = 2\n"), Run("echo last >> list.txt"), Say(DONE))
    assert next(event for event in events if event and len(event.collisions) == 2)
    events.close()
    assert collisions(talkak) == {"cart.py": (both, True), "list.txt": (both, False)}

    talkak.run("sync")
    prompts = {file["path"]: file["prompt"] for file in talkak.json("review", claude.pane)["files"]}
    assert prompts == {"cart.py": "Write the cart", "list.txt": None}
    assert {hit["project"] for hit in talkak.json("search", "cart")} == {project.id}

    with open_window(talkak) as window:
        window.api.navigator.show_pane(claude.pane)
        window.until(lambda: "collision" in window.api.indicators.badges.get(codex.pane, {}))
        window.wait_for_text("one into main")
        window.press("Mod+L")
        window.wait_for_text("Write the cart\ntotal = 1")
        window.press("Return")
        window.type("Name it better")
        window.press("Return")
        claude.script(Say("Noted."))
        window.click("Send 1 comment")
        window.wait_for_text("total = 2")
        claude.wait("done")
        assert "cart.py:1\\n> total = 1\\nName it better" in str(claude.model.requests[-1])

        window.press("Mod+L")
        window.click("Merge")
        window.wait_for_text("this merge is unchecked")
        window.click("Merge")
        window.wait_for_text("Merged one into main")
    assert (root / "cart.py").read_text() == "total = 1\n"

    codex.script(Say("On it."))
    assert "is resolving that" in talkak.fails("task", "merge", "two", "--hand-over")
    codex.wait("done")
    assert "conflicts with main" in codex.screen()


def test_two_agents_in_one_checkout_collide_while_both_live(talkak):
    first = start_agent(talkak, "claude")
    second = start_agent(talkak, "codex", first.project)
    first.turn("One", Write("same.txt", "one\n"), Write("own.txt", "x\n"), Say(DONE))
    second.turn("Two", Write("same.txt", "two\n"), Say(DONE))
    assert collisions(talkak) == {"same.txt": (sorted([first.pane, second.pane]), None)}
    second.quit()
    assert talkak.call(CollisionList()).collisions == []


def test_a_change_that_the_other_side_already_has_is_no_collision(talkak):
    first = start_agent(talkak, "claude")
    first.turn("One", Write("cart.py", "total = 1\n"), Run("git add . && git commit -m Cart"), Say(DONE))
    second = task_agent(talkak, first.project, "codex", "later")
    second.turn("Two", Run("echo 'tax = 2' >> cart.py"), Say(DONE))
    assert collisions(talkak) == {}

    first.turn("Three", Run("sed -i '1i # Cart' cart.py && git commit -am Head"), Say(DONE))
    assert collisions(talkak) == {"cart.py": (sorted([first.pane, second.pane]), False)}
    events = talkak.client.events(CollisionsChanged, PATIENCE)
    next(events)
    talkak.run("task", "merge", "later")
    assert next(event for event in events if event).collisions == []
    events.close()


def test_the_new_task_dialog_names_a_bad_branch_then_starts_the_agent_with_its_prompt(talkak):
    project = talkak.project(git=True)
    with open_window(talkak) as window:
        window.until(lambda: window.api.place.project)
        window.press("Mod+N")
        window.type("--help me")
        window.press("Escape", "Mod+N")
        dialog = window.find(NewTaskDialog)[0]
        dialog.name.setFocus()
        window.type("a..b")
        window.press("Return")
        window.wait_for_text("not a valid branch name")
        window.press("Backspace", "Backspace", "Backspace")
        window.type(" new cart ")
        dialog.flags.setText("--model 'big one'")
        window.click("Start")
        window.until(lambda: window.api.place.pane)
        assert (window.api.place.pane.worktree, window.api.place.pane.command) == (
            "a-new-cart",
            ["claude", "--model", "big one", "--", "--help me"],
        )
        window.until(lambda: window.api.memory.value(f"new_task/{project.id}/flags of "))
        window.press("Mod+N")
        dialog = window.find(NewTaskDialog)[0]
        assert (dialog.prompt.toPlainText(), dialog.flags.text()) == ("", "--model 'big one'")
        dialog.agent.choose("codex")
        assert not dialog.flags.text()
    assert talkak.git(project.folders[0], "branch", "--list", "a-new-cart")


def test_the_window_says_why_a_merge_stopped_and_where_a_removed_tasks_files_are(talkak):
    project = talkak.project(git=True)
    pane = talkak.call(TaskNew(project=project.id, name="work", command=["cat"]))
    talkak.git(pane.cwd, "init", "inner")
    with open_window(talkak) as window:
        window.until(lambda: window.api.model.tasks)
        window.press("Mod+M", "M")
        window.wait_for_text("Merge work into main?")
        window.click("Merge")
        window.wait_for_text("A repo of its own, at inner")
        window.click("OK")
        window.press("Del", "Return")
        window.wait_for_text(str(talkak.home.trash))
        window.wait_for_text("No tasks")


@pytest.mark.parametrize("vendor", ["claude", "codex"])
def test_a_task_goes_from_its_prompt_through_a_failure_to_main_and_is_resumed_after_its_removal(talkak, vendor):
    project = talkak.project(git=True)
    root = Path(project.folders[0])
    talkak.home.config_file.write_text(
        f'projects.{project.name}.checks.command = "! grep -r wrong --include=*.py . || exit 1"'
    )
    task = talkak.json("task", "new", "--name", "cart", "--agent", vendor, "--", *FLAGS[vendor], cwd=root)
    agent = Agent(talkak, vendor, project, task["panes"][0])
    agent.folder = Path(task["path"])
    agent.await_prompt().turn("Write the cart", Write("cart.py", "total = 'wrong'\n"), Say(DONE))

    def listed():
        return talkak.json("task", "list", "-p", project.id)[0]

    assert (listed()["state"], listed()["title"], listed()["agent"]) == ("ready", "Write the cart", vendor)
    eventually(lambda: listed()["tokens"]["output"])
    assert "talkak task fix cart" in talkak.fails("task", "merge", "cart", "-p", project.id)
    agent.script(Run("echo 'total = 41 + 1' > cart.py"), Say(DONE))
    talkak.run("task", "fix", "cart", "-p", project.id)
    eventually(lambda: listed()["state"] == "ready")
    session = agent.wait("done").session
    assert "| ./cart.py:total = 'wrong'" in json.dumps(agent.model.requests[-1], default=str)

    (root / "other.txt").touch()
    talkak.git(root, "add", ".")
    talkak.git(root, "commit", "-m", "Other")
    talkak.run("task", "merge", "cart", "-p", project.id, "--squash")
    talkak.run("task", "clean", "-p", project.id)
    talkak.run("sync")
    assert talkak.json("why", f"{root}/cart.py:1")["session"] == session

    pane = talkak.json("resume", session)["pane"]
    assert (listed()["panes"], listed()["title"]) == ([pane], "Write the cart")
    assert (agent.folder / "other.txt").exists()


def test_a_task_whose_agent_refuses_its_flags_has_failed(talkak):
    project = talkak.project(git=True)
    talkak.run("task", "new", "-p", project.id, "--agent", "codex", "Go", "--", "--no-such-flag")
    eventually(lambda: talkak.json("task", "list", "-p", project.id)[0]["state"] == "failed")
