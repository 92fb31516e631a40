"""In: `launch.*`, `agent.list`. Owns the shims, shell start-up files, hook script, plugins and directives.

All of it is made from the installed code, so healing is writing it again: at the start, and before each new pane.
"""

from talkak.actors.claude_wrapper.directives import Directives
from talkak.actors.claude_wrapper.install import Installation
from talkak.actors.claude_wrapper.login import LatestLogin
from talkak.actors.claude_wrapper.programs import check_programs, find_programs, list_agents
from talkak.actors.claude_wrapper.shells import pane_launch
from talkak.actors.runtime.actor import Actor
from talkak.proto.messages.actor import Finding
from talkak.proto.messages.launch import AgentList, AgentPrograms, Launch, LaunchPlan
from talkak.proto.messages.login import LoginSet


def start(actor: Actor) -> None:
    installation, directives = Installation(actor.home), Directives(actor)

    login = LatestLogin(actor.home)

    def heal() -> None:
        installation.heal()
        directives.refresh()

    def plan(request: LaunchPlan) -> Launch:
        # A full disk must not keep a pane from opening.
        actor.run(heal)
        launch = login.apply(pane_launch(actor.store, request.command))
        names = {"TALKAK_PANE_ID": request.pane, "TALKAK_PROJECT_ID": request.project}
        return Launch(argv=launch.argv, env=launch.env | names)

    def check_files() -> list[Finding]:
        heal()
        return [Finding(subject="shims and hooks", level="ok", detail=f"In {actor.store}.")]

    actor.run(heal)
    actor.serve(LaunchPlan, plan)
    actor.serve(LoginSet, login.set)
    actor.serve(AgentPrograms, lambda _: find_programs(actor.home))
    actor.serve(AgentList, lambda _: list_agents())
    actor.on_check(lambda: check_programs(actor.home))
    actor.on_check(check_files)
