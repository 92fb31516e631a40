"""A `cd` in the user's start-up files moves neither a pane's shell nor its program."""

import shutil

import pytest

from talkak.proto.messages.terminal import TerminalPaste
from tests.support.waiting import eventually

START_UP = {"bash": ".bashrc", "zsh": ".zlogin", "fish": ".config/fish/config.fish"}


@pytest.mark.parametrize("shell", START_UP)
def test_a_shell_a_program_and_an_agent_start_in_the_panes_folder(instance, shell):
    folder = instance.folder("it's [a] $task")
    stand_in = instance.user / "stand_in/claude"
    files = {
        START_UP[shell]: f'export PATH="{stand_in.parent}:$PATH"\ncd {instance.folder("shop")}\n',
        ".zshrc": "",
        ".local/share/fish/generated_completions/none": "",
        stand_in: "#!/bin/sh\ntouch agent\n",
    }
    for name, text in files.items():
        (instance.user / name).parent.mkdir(parents=True, exist_ok=True)
        (instance.user / name).write_text(text)
    stand_in.chmod(0o700)
    instance.env["SHELL"] = shutil.which(shell)
    project = instance.up("pty_bridge", "claude_wrapper").project()
    instance.pane(project, "claude", cwd=str(folder))
    instance.pane(project, "touch", "program", cwd=str(folder))
    pane = instance.pane(project, cwd=str(folder))
    instance.call(TerminalPaste(pane=pane, text="touch shell; cd ..", enter=True))
    instance.call(TerminalPaste(pane=pane, text="touch later", enter=True))
    eventually(lambda: {path.name for path in folder.iterdir()} == {"agent", "program", "shell"})
    eventually((folder.parent / "later").exists)
