import re
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer

from talkak.ui import desktop
from talkak.ui.desktop.kit import paint
from talkak.ui.desktop.kit.labels import Icon
from tests.support.window import open_window, spin

ACTORS = ()
SECRET = "hunter2"


def in_a_slot(window):
    QTimer.singleShot(0, lambda: {}[SECRET])


def in_an_event(window):
    window.window.add(Icon(SECRET))


def in_a_row_of_a_list(window):
    pages = window.api.navigator.pages.entries
    pages["board"] = pages["board"]._replace(icon=SECRET)
    window.window.update()


@pytest.mark.logs("KeyError")
@pytest.mark.parametrize("cause", [in_a_slot, in_an_event, in_a_row_of_a_list])
def test_an_exception_is_told_and_logged_and_fails_the_test_and_the_window_goes_on(talkak, cause):
    def use():
        with open_window(talkak) as window:
            cause(window)
            window.wait_for_text("The window hit a fault")
            window.window.update()
            spin()

    with pytest.raises(AssertionError, match="KeyError"):
        use()
    logged = talkak.home.log("window").read_text()
    assert "KeyError" in logged and SECRET not in logged


def test_every_icon_that_the_code_names_is_in_the_font():
    source = "".join(path.read_text() for path in Path(desktop.__file__).parent.rglob("*.py"))
    with_dash, after_keyword = r'"([a-z]+(?:-[a-z]+)+)"', r'(?:icon=|Icon\(|show_empty\(\s*|EmptyState\(\s*)"([a-z-]+)"'
    names = set(re.findall(with_dash, source) + re.findall(after_keyword, source))
    assert names - paint._codes().keys() == {"dk-node", "dk-summary", "notify-send", "pre-wrap"}
