import subprocess
import sys

KEEP_UNTIL_EXIT = """
import sys
from talkak.ui.desktop.terminal.engine.emulator import Emulator
sys.kept = Emulator(80, 24).terminal
"""


def test_a_terminal_that_lives_until_python_exits_is_freed_without_a_crash():
    done = subprocess.run([sys.executable, "-c", KEEP_UNTIL_EXIT], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
