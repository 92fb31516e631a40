from talkak.proto.messages.actor import Ping
from tests.support.window import open_window


def test_health_restarts_an_actor_tails_its_log_and_starts_a_stopped_talkak(instance):
    before = instance.up("bus").call(Ping(), to="workspace").pid
    with open_window(instance) as window:
        window.api.run("health.open", actor="workspace")
        window.wait_for_text("2 of 2 actors running")
        window.click("Restart")
        window.wait_for_text("1 restart")
        after = instance.call(Ping(), to="workspace").pid
        assert after != before
        window.wait_for_text(f"started as process {after}")
        instance.run("down")
        window.click("Start Talkak", within=window.api.navigator.pages.view("health"))
        window.wait_for_text("2 of 2 actors running")
