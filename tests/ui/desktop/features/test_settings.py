import tomllib

from tests.support.window import open_window

ACTORS = ("pty_bridge", "claude_wrapper", "tasks")


def test_commands_notifications_approvals_and_keys_are_saved_beside_the_users_own_text(talkak):
    project = talkak.project(git=True)
    talkak.home.config_file.write_text("# mine\r\n[window]\r\nfont_size = 13\r\n")
    with open_window(talkak, (1280, 1100)) as window:
        window.until(lambda: window.api.place.project)
        window.press("Mod+,")
        for title, text in (("Check", "pytest -q"), ("Run", "npm start"), ("Also hold", "terraform apply")):
            window.api.navigator.pages.views["settings"].fields[title].setFocus()
            window.type(f"{text}\r")
            window.wait_for_text(f"Saved: {title}.")
        for label in ("Done", "Publishing", "Change a key…"):
            window.click(label)
        window.type("board\r")
        window.type("Mod+Nope\r")
        window.wait_for_text("is not a key")
        window.press("Ctrl+A")
        window.type("F6\r")
        window.until(lambda: window.api.commands.keys("board.open") == "F6")
        window.api.navigator.pages.views["settings"].fields["Set-up"].setPlainText("npm ci")
        window.press("Escape")
        window.wait_for_text("Saved: Set-up.")
    text = talkak.home.config_file.read_text()
    assert text.startswith("# mine") and tomllib.loads(text) == {
        "window": {"font_size": 13, "keys": {"board.open": "F6"}},
        "projects": {
            project.name: {"checks": {"command": "pytest -q"}, "tasks": {"run": "npm start", "setup": "npm ci"}}
        },
        "approvals": {"hold": ["terraform apply"], "off": ["publish"]},
        "notify": {"states": ["blocked", "limited", "failed"]},
    }
