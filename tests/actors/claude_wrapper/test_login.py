import socket
from pathlib import Path

from talkak.proto.messages.terminal import TerminalKeys

SHOW = 'while echo "<${DISPLAY-none} ${https_proxy-none} $(basename $(realpath $SSH_AUTH_SOCK))>"; do read x; done'


def test_a_new_pane_has_its_openers_login_and_a_running_one_follows_the_ssh_agent(instance):
    first = dict(instance.env)
    with socket.socket(socket.AF_UNIX) as old, socket.socket(socket.AF_UNIX) as new:
        instance.home.prepare()
        old.bind(old_path := str(instance.home.runtime / "agent-old"))
        new.bind(new_path := old_path.replace("-old", "-new"))
        instance.env |= {"DISPLAY": ":91", "https_proxy": "http://127.0.0.1:9", "SSH_AUTH_SOCK": old_path}
        project = instance.up("pty_bridge", "claude_wrapper", "tasks").project(git=True)
        early = instance.pane(project, "sh", "-c", SHOW)
        instance.wait_for_text(early, "<:91 http://127.0.0.1:9 ")
        instance.wait_for_text(early, "-old>")

        instance.env = {k: v for k, v in first.items() if k != "https_proxy"} | {
            "DISPLAY": ":92",
            "SSH_AUTH_SOCK": new_path,
        }
        late = instance.json("pane", "new", "-p", project.id, "--", "sh", "-c", SHOW)["id"]
        instance.wait_for_text(late, "<:92 none ")
        instance.call(TerminalKeys(pane=early, keys=["Enter"]))
        instance.wait_for_text(early, "-new>")

        (hook := Path(project.folders[0], ".git/hooks/post-checkout")).parent.mkdir(exist_ok=True)
        hook.write_text(f"#!/bin/sh\nrealpath $SSH_AUTH_SOCK > {instance.root}/used")
        hook.chmod(0o755)
        instance.run("task", "new", "-p", project.id, "--name", "any", "--agent", "none")
        assert (instance.root / "used").read_text().endswith("-new\n")
