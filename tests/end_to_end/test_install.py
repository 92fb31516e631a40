import os
import shutil
import subprocess
import sys

import pytest

from talkak.proto.messages.actor import Ping
from tests.support import main_job
from tests.support.agents import Say, start_agent
from tests.support.programs import REPO
from tests.support.terminals import tmux
from tests.support.waiting import eventually


def uv(*arguments, cwd):
    subprocess.run(["uv", "--quiet", *map(str, arguments)], cwd=cwd, check=True)


@pytest.mark.timeout(600)
def test_a_wheel_runs_upgrades_in_place_and_its_agents_outlive_it(instance):
    root = instance.root
    venv, locked = root / "empty env", root / "locked.txt"
    uv("build", "--out-dir", root / "dist", cwd=REPO)
    uv("export", "--frozen", "--no-dev", "--no-emit-project", "--no-hashes", "--output-file", locked, cwd=REPO)
    uv("venv", "--python", os.environ.get("TALKAK_TEST_PYTHON") or sys.executable, venv, cwd=root)
    instance.command = str(venv / "bin/talkak")

    newer = root / "newer"
    instance.git(root, "clone", REPO, newer)
    (newer / "proto/news.py").write_text('"""Other code."""\n')
    instance.git(newer, "add", ".")
    instance.git(newer, "commit", "-m", "A newer version")

    agent, boots = None, {}
    sources = {
        "wheel": min(root.glob("dist/*.whl")),
        "sdist": min(root.glob("dist/*.tar.gz")),
        "git": f"git+{newer.as_uri()}",
    }
    for name, source in sources.items():
        uv(
            "pip",
            "install",
            "--python",
            venv,
            "--constraint",
            locked,
            "--reinstall-package",
            "talkak",
            source,
            cwd=root,
        )
        boots[name] = instance.up().call(Ping(), to="hook_tailer").boot
        agent = agent or start_agent(instance)
        agent.turn(f"do from{name}", *main_job.steps(f"from{name}"))
        main_job.assert_recorded_once(instance, agent.project, f"from{name}")
    assert boots["wheel"] == boots["sdist"] != boots["git"]
    assert instance.processes(f"{venv}/bin/python")
    agent.turn("Test it", Say("The `cart` is fixed. All tests pass."), Say("I ran none."))
    assert [receipt["verdict"] for receipt in instance.json("receipts", "--pane", agent.pane)] == ["unsupported"]

    # An actor that restarts after any install does not run on the libraries that supervisord has loaded.
    uv("pip", "install", "--python", venv, "--constraint", locked, "--reinstall-package", "psutil", "psutil", cwd=root)
    instance.run("restart", "bus")
    assert instance.processes(f"{venv}/bin/python -P -m talkak.actors bus")

    instance.run("down")
    shutil.rmtree(venv)
    agent.script(*main_job.steps("uninstalled"))
    tmux(instance, "set-buffer", "do uninstalled", ";", "paste-buffer", "-p", "-t", agent.pane)
    tmux(instance, "send-keys", "-t", agent.pane, "Enter")
    eventually(lambda: "end uninstalled" in tmux(instance, "capture-pane", "-p", "-t", agent.pane))
    assert instance.git(agent.folder, "log", "-1", "--format=%s") == "commit uninstalled"
