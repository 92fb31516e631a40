import subprocess
import sys

from talkak.proto.messages.workspace import WorkspaceGet
from tests.support import main_job
from tests.support.agents import FLAGS, Agent, Run, Say, Stall, start_agent
from tests.support.programs import REPO
from tests.support.terminals import tmux
from tests.support.waiting import eventually
from tests.support.window import open_window, window_process


def test_an_agent_is_watched_recorded_and_outlives_talkak(instance, display):
    folder = instance.folder('it\'s 100% "결제" app', git=True)
    with window_process(instance, display, folder):
        workspace = eventually(lambda: (found := instance.call(WorkspaceGet())).panes and found)
    project = workspace.projects[0]
    agent = Agent(instance, "claude", project, workspace.panes[0].id).launch(*FLAGS["claude"])
    instance.pane(project)
    agent.turn("do firstjob", *main_job.steps("firstjob"))
    main_job.assert_recorded_once(instance, project, "firstjob")
    before = instance.call(WorkspaceGet())

    stall, (commit, reply) = Stall(), main_job.steps("secondjob")
    commit.extra = {"stall": stall, "stall_early": True}
    agent.send("do secondjob", commit, reply)
    assert stall.reached.wait(60)
    instance.run("down")
    stall.release()
    eventually(lambda: "end secondjob" in tmux(instance, "capture-pane", "-p", "-t", agent.pane))

    instance.up()
    agent.wait("done")
    assert instance.call(WorkspaceGet()) == before
    for word in ("firstjob", "secondjob"):
        main_job.assert_recorded_once(instance, project, word)
    with open_window(instance) as window:
        window.until(lambda: window.api.model.state(agent.pane) == "done")
        window.wait_for_screen(agent.pane, "end secondjob")
        window.api.run("search.open", query="firstjob")
        window.wait_for_text("do firstjob")


def test_the_examples_run(talkak):
    env = talkak.env | {"PATH": f"{talkak.env['PATH']}:{sys.prefix}/bin"}
    folder = talkak.folder(git=True)
    (folder / "Makefile").write_text("test:\n\t@echo fine\n")
    Agent(talkak, "claude", talkak.project(), None).script(Run("make test"), Say("The tests pass."))
    with subprocess.Popen(
        [sys.executable, REPO / "examples/subscribe.py"], env=env, stdout=subprocess.PIPE
    ) as subscriber:
        command = [sys.executable, REPO / "examples/run_and_check.py", folder, "Run the tests", *FLAGS["claude"]]
        assert subprocess.check_output(command, env=env, text=True) == "verified: The tests pass. [make test]\n"
        start_agent(talkak)
        assert any(line.endswith(b" idle\n") for line in subscriber.stdout)
        subscriber.terminate()
