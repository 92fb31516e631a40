"""In: `launch.plan`. Owns the shims, shell start-up files, hook script and plugins in its folder.

All of it is made from the installed code, so healing is writing it again: at the start, and before each new pane.
"""

import os

from talkak.actors.claude_wrapper.install import Installation
from talkak.actors.claude_wrapper.shells import start_in_shell
from talkak.actors.runtime.actor import Actor
from talkak.proto.environment import child_environment
from talkak.proto.messages.launch import Launch, LaunchPlan


def start(actor: Actor) -> None:
    installation = Installation(actor.home)
    installation.heal()

    def plan(request: LaunchPlan) -> Launch:
        installation.heal()
        env = child_environment()
        launch = start_in_shell(actor.store / "shell", request.command, ("claude", "codex"), env)
        shims = str(actor.store / "bin")
        pane = {"TALKAK_PANE_ID": request.pane, "TALKAK_PROJECT_ID": request.project, "TALKAK_SHIMS": shims}
        return Launch(argv=launch.argv, env=launch.env | pane | {"PATH": shims + os.pathsep + env["PATH"]})

    actor.serve(LaunchPlan, plan)
