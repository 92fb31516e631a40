from pathlib import Path

from tests.support.transcripts import Transcript, caught_up
from tests.support.window import open_window


def test_the_suggestion_is_accepted_cancelled_and_run_to_a_badge(talkak):
    project, go = talkak.project(git=True), talkak.folder() / "go"
    script = f"echo began; until [ -e {go} ]; do sleep 0.02; done; echo '2 passed in 0.1s'"
    Path(project.folders[0], "test.sh").write_text(script)
    talkak.pane(project, "cat")
    Transcript(talkak, project.folders[0]).prompt("Test").command("sh test.sh | tail", "2 passed in 0.1s")
    caught_up(talkak)
    with open_window(talkak) as window:
        window.run("Run the project's check")
        window.wait_for_text("it passed 1 time")
        window.click("Save and run")
        window.wait_for_text("began")
        window.click("Cancel")
        window.wait_for_text("The check was cancelled")
        go.touch()
        window.click("Run again")
        window.wait_for_text("Tests verified by Talkak")
        window.wait_for_text("The check passed")
        window.run("Receipts")
        window.wait_for_text("check, run by Talkak")
