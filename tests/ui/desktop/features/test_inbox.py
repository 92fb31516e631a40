from talkak.proto.messages.inbox import InboxDeny
from talkak.proto.messages.workspace import ProjectAdd
from talkak.ui.desktop.kit.controls import Button
from tests.support.agents import FLAGS, Agent, Ask, Say, start_agent
from tests.support.hooks import HookRun, wait_for_items
from tests.support.window import open_window


def test_requests_are_counted_shown_and_answered(talkak):
    project = talkak.project()
    pane = talkak.pane(project, "cat")
    with open_window(talkak) as window:
        window.press("Mod+I")
        window.api.navigator.show_pane(pane)
        first = HookRun(talkak, project, "codex", "PreToolUse", "git push -f # <b>bold</b>", pane=pane)
        wait_for_items(talkak)
        second = HookRun(talkak, project, "codex", "PreToolUse", "npm publish", pane=pane)
        window.until(lambda: window.api.indicators.counts["inbox"] == 2)

        window.click("Allow or deny…")
        window.wait_for_text("Overwrites or deletes history on a remote")
        assert "git push -f # <b>bold</b>" in window.text()
        window.click("Allow")
        assert first.output() == {}

        window.wait_for_text("Publishes or deploys")
        window.until(lambda: [b for b in window.find(Button) if b.text() == "Deny" and b.isEnabled()])
        window.press("D")
        window.type("not today")
        window.press("Return")
        assert second.output()["permissionDecisionReason"].endswith("not today")
        window.wait_for_text("Nothing waits for you")
        window.wait_for_text("npm publish Denied")
        window.until(
            lambda: not window.api.indicators.counts["inbox"] and "inbox" not in window.api.indicators.badges[pane]
        )

        # When the request in sight is settled elsewhere, the next one does not slide under the user's keys.
        hooks = [HookRun(talkak, project, "codex", "PreToolUse", "cargo publish", pane=pane)]
        window.wait_for_text("Risky command")
        hooks.append(HookRun(talkak, project, "codex", "PreToolUse", "uv publish", pane=pane))
        window.wait_for_text("2 waiting")
        older, newer = wait_for_items(talkak, 2)
        talkak.call(InboxDeny(id=older.id))
        window.wait_for_text("That request was settled elsewhere")
        window.press("A")
        talkak.call(InboxDeny(id=newer.id))
        assert [hook.output()["permissionDecision"] for hook in hooks] == ["deny", "deny"]
        window.wait_for_text("Nothing waits for you")
        window.press("Mod+I")

        agent = start_agent(talkak, project=project)
        agent.send("Ask me", Ask("Which colour?"), Say("Thanks."))
        window.wait_for_text("Send answer")
        window.press("2")
        window.click("Send answer")
        window.wait_for_text("Which colour? Answered")
        talkak.wait_for_text(agent.pane, "→ Blue")


def test_a_dialog_that_no_hook_tells_of_is_listed_and_leads_to_its_pane(talkak, tmp_path):
    untrusted = talkak.call(ProjectAdd(folder=str(tmp_path)))
    with open_window(talkak) as window:
        window.press("Mod+I")
        agent = Agent(talkak, "claude", untrusted, talkak.pane(untrusted, "claude", *FLAGS["claude"]))
        window.wait_for_text("The agent takes an answer to this only in its pane")
        assert "trust this folder?" in talkak.run("inbox").stdout
        assert talkak.json("inbox") == []

        window.until(lambda: window.api.toasts.shown)
        window.press("Return")
        assert (window.api.navigator.pages.current, window.api.place.pane.id) == (None, agent.pane)
        assert not window.api.toasts.shown

        window.press("Mod+O")
        window.click("Answer")
        window.until(lambda: window.api.navigator.pages.current is None)
