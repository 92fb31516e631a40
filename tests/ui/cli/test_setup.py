import configparser
import shlex
import subprocess

from talkak.ui.cli.main import COMMANDS


def test_help_lists_every_command_and_a_wrong_one_gets_one_line(instance):
    listed = instance.run("--help").stdout
    assert [path for path in COMMANDS if f"\n  {path[0]} " not in listed] == []
    assert "No such command 'serach'" in instance.fails("serach")
    assert "Missing argument" in instance.fails("pane", "close")


def test_bash_completes_commands(instance):
    (instance.bin / "talkak").symlink_to(instance.command)
    script = 'eval "$(talkak completion bash)"; COMP_WORDS=(talkak pane re); COMP_CWORD=2; _talkak_completion talkak'
    said = subprocess.check_output(["bash", "-c", script + '; echo "${COMPREPLY[@]}"'], env=instance.env, text=True)
    assert sorted(said.split()) == ["read", "rename", "reopen", "resize", "resume"]


def test_the_launcher_starts_this_talkak_and_can_be_removed(instance):
    entry_file = instance.json("launcher")["files"][0]
    entry = configparser.RawConfigParser()
    entry.read(entry_file)
    command = shlex.split(entry["Desktop Entry"]["Exec"].replace("%f", "--help"))
    assert "talkak open" in subprocess.check_output(command, env=instance.env, text=True)
    instance.run("launcher", "--remove")
    assert not list(instance.user.rglob("talkak.desktop"))
