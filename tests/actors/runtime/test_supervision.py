import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil
import pytest

from talkak.proto.messages.actor import ACTORS, Ping
from talkak.proto.messages.workspace import WorkspaceGet
from tests.support.instance import Instance
from tests.support.waiting import eventually


def states(instance):
    return {actor["name"]: actor["state"] for actor in instance.json("status")["actors"]}


def test_two_ups_at_once_start_one_of_each_in_a_long_odd_home(tmp_path):
    with Instance(tmp_path, talkak_home='100% "it\'s" ; # 한글 ' + "x" * 120) as instance:
        with ThreadPoolExecutor() as pool:
            list(pool.map(instance.run, ["up", "up"]))
        assert states(instance) == dict.fromkeys(ACTORS, "running")
        assert [len(instance.processes(f"talkak.actors {actor}")) for actor in ACTORS] == [1] * len(ACTORS)
        assert instance.home.runtime.stat().st_mode & 0o777 == 0o700
        pane = instance.pane(instance.project(), "sh", "-c", "echo alive; cat")
        instance.wait_for_text(pane, "alive")
        instance.run("down", "--close-panes")
        assert "talkak up" in instance.fails("status")
        assert "talkak up" in instance.fails("project", "list")
        eventually(lambda: not instance.processes(), instance.processes)


def test_restart_logs_and_plain_supervisorctl(instance):
    before = instance.up("bus").call(Ping(), to="workspace")
    instance.run("restart", "workspace")
    after = instance.call(Ping(), to="workspace")
    assert (after.pid != before.pid, after.restarts) == (True, 1)
    assert f"started as process {after.pid}" in instance.run("logs", "workspace").stdout
    assert "Choose from" in instance.fails("restart", "nobody")
    script = 'eval "$("$0/talkak" env)" && "$0/supervisorctl" -c "$TALKAK_SUPERVISED_CONF" status workspace'
    said = subprocess.check_output(["sh", "-c", script, Path(sys.executable).parent], env=instance.env, text=True)
    assert f"pid {after.pid}" in said


def test_plain_supervisord_runs_the_actors_as_the_manual_says(instance):
    start = 'eval "$("$0/talkak" env)" && cd "$TALKAK_SUPERVISED_LOGS"'
    start += ' && exec "$0/supervisord" -c "$TALKAK_SUPERVISED_CONF"'
    with subprocess.Popen(["sh", "-c", start, Path(sys.executable).parent], env=instance.env) as supervisord:
        parents = [psutil.Process(eventually(partial(instance.call, Ping(), to=actor)).pid).ppid() for actor in ACTORS]
        supervisord.terminate()
    assert set(parents) == {supervisord.pid}


def test_an_actor_gets_the_variables_of_its_own_program(instance):
    instance.up("pty_bridge").run("down")
    conf = Path(instance.env["TALKAK_SUPERVISORD_CONF"])
    conf.write_text(
        conf.read_text().replace("[program:pty_bridge]", "[program:pty_bridge]\nenvironment = TZ=Asia/Seoul")
    )
    instance.run("up")
    actors = [psutil.Process(instance.call(Ping(), to=actor).pid) for actor in ("workspace", "pty_bridge")]
    assert [actor.environ().get("TZ") for actor in actors] == [None, "Asia/Seoul"]
    assert actors[0].cmdline() == [sys.executable, "-P", "-m", "talkak.actors", "workspace"]


def test_actors_leave_with_a_killed_supervisor(instance):
    project = instance.up("bus").project()
    os.kill(psutil.Process(instance.call(Ping(), to="bus").pid).ppid(), signal.SIGKILL)
    eventually(lambda: not instance.processes(), instance.processes)
    assert instance.up("bus").call(WorkspaceGet()).projects == [project]


@pytest.mark.logs("outlived its supervisord")
def test_an_actor_that_hangs_on_after_its_supervisor_gives_way_to_the_next(instance):
    project = instance.up("bus").project()
    orphan = psutil.Process(instance.call(Ping(), to="workspace").pid)
    with Path(f"/proc/{orphan.pid}/fd/0").open("wb"):  # so that it does not see supervisord go before it hangs
        supervisord = orphan.parent()
        supervisord.kill()
        eventually(lambda: orphan.ppid() != supervisord.pid)
        orphan.suspend()
    assert instance.up("bus").call(WorkspaceGet()).projects == [project]
    assert orphan not in instance.processes()


@pytest.mark.logs("does not answer|did not answer")
def test_hung_actors_are_restarted_and_so_is_the_one_that_watches_them(instance):
    instance.home.config_file.write_text("[health]\ncheck_seconds = 0.3\n")
    instance.up("bus")
    for actor in ("workspace", "bus"):
        pid = instance.call(Ping(), to=actor).pid
        os.kill(pid, signal.SIGSTOP)
        instance.await_successor(actor, pid)
        assert not psutil.pid_exists(pid)


def test_an_actor_tells_its_log_where_it_is_and_lives_on(instance):
    pid = instance.up("bus").call(Ping(), to="workspace").pid
    os.kill(pid, signal.SIGUSR1)
    eventually(lambda: 'runner.py", line' in instance.run("logs", "workspace").stdout)
    assert instance.call(Ping(), to="workspace").pid == pid


@pytest.mark.logs("workspace.json has format")
def test_an_actor_that_cannot_start_shows_as_failing_and_returns_when_it_can(instance):
    instance.up("bus").project()
    file = instance.home.store("workspace") / "workspace.json"
    sound = file.read_text()
    file.write_text('{"format": 99}')
    instance.kill("workspace")
    eventually(lambda: states(instance)["workspace"] == "failing")
    eventually(lambda: instance.call(Ping(), to="workspace").restarts >= 2)
    file.write_text(sound)
    eventually(lambda: states(instance)["workspace"] == "running")
    assert len(instance.json("project", "list")) == 1


def test_without_tmux_the_error_gives_the_install_command(instance):
    hide = "import shutil; shutil.which = lambda *a, **k: None; from talkak.ui.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", hide, "up"], env=instance.env, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (
        1,
        "talkak: tmux is not installed. Install it with `sudo apt install tmux`.\n",
    )
