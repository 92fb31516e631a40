"""Starting, restarting and looking at the actors: blocking calls that the CLI and the window share."""

import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Literal

import psutil

from talkak.proto import config
from talkak.proto.client import Client
from talkak.proto.errors import StorageFailed, TalkakError, Unavailable
from talkak.proto.host.build import installed_build
from talkak.proto.host.environment import child_environment
from talkak.proto.host.paths import Home
from talkak.proto.host.restore_journal import undo_interrupted_restore
from talkak.proto.host.supervision import (
    MCP_PROGRAM,
    START_SECONDS,
    Program,
    Supervisor,
    conf_variables,
    packaged_conf_file,
)
from talkak.proto.host.tmux import require_tmux
from talkak.proto.message import Model
from talkak.proto.messages.actor import ACTORS, Finding, Ping, Vitals

PING_SECONDS = 3


class ActorHealth(Model):
    name: str
    state: (
        str  # running, failing, repairing, starting, unresponsive, or supervisord's word for a program with no process
    )
    pid: int | None = None
    uptime: float | None = None
    restarts: int | None = None
    memory: int | None = None
    problem: str | None = None
    build: str | None = None


def up(client: Client) -> None:
    """Return once every actor answers, on the code that is installed now."""
    require_tmux()
    undo_interrupted_restore(client.home)
    config.check(client.home)
    supervisor = Supervisor(client.home)
    with supervisor.exclusively():
        if supervisor.running and out_of_date(health(client)):
            supervisor.stop()
        if not supervisor.running:
            supervisor.start()
        programs = supervisor.programs()
        for program in programs:
            if program.name in ACTORS and not program.pid:
                supervisor.start_program(program.name)
        _await_ready(client, [program.name for program in programs])


def down(client: Client) -> None:
    supervisor = Supervisor(client.home)
    with supervisor.exclusively():
        if supervisor.running:
            supervisor.stop()


def restart(client: Client, name: str) -> None:
    supervisor = Supervisor(client.home)
    supervisor.stop_program(name)
    supervisor.start_program(name)
    _await_ready(client, [name])


def work_on_stores(home: Home, job: Literal["repair", "admit"], subject: str) -> list[Path]:
    """Run a job of `talkak.actors.runtime.stopped_stores`. Returns the kept copies of what it repaired."""
    command = [sys.executable, "-P", "-m", "talkak.actors.runtime.stopped_stores", job, subject]
    done = subprocess.run(command, env=child_environment(conf_variables(home)), capture_output=True, text=True)
    if done.returncode:
        raise StorageFailed(done.stderr.strip() or f"The work on the stores ended with code {done.returncode}.")
    return list(map(Path, json.loads(done.stdout)))


def health(client: Client, seconds: float = PING_SECONDS) -> list[ActorHealth]:
    programs = [program for program in Supervisor(client.home).programs() if program.name != MCP_PROGRAM]
    answers: dict[str, Vitals | TalkakError] = {}
    asked = [program.name for program in programs if program.pid and program.name in ACTORS]
    for name in asked:

        def keep(answer: Vitals | TalkakError, name: str = name) -> None:
            answers[name] = answer

        client.link.ask(Ping(), keep, keep, to=name, seconds=seconds)
    client.loop.run_until(lambda: len(answers) == len(asked))
    in_order = sorted(programs, key=lambda program: (*ACTORS, program.name).index(program.name))
    return [_judge(program, answers.get(program.name)) for program in in_order]


def missing_programs(home: Home) -> Finding | None:
    """A user's copy of supervisord.conf lacks the actors that were added after it was made."""
    configured = {program.name for program in Supervisor(home).programs()}
    if not (missing := [f"[program:{name}]" for name in (*ACTORS, MCP_PROGRAM) if name not in configured]):
        return None
    detail = f"supervisord was started without {', '.join(missing)}, so part of Talkak does not work."
    remedy = f"Compare your supervisord.conf with {packaged_conf_file()}, then run `talkak down` and `talkak up`."
    return Finding(subject="actors", level="warning", detail=detail, remedy=remedy)


def out_of_date(actors: list[ActorHealth]) -> bool:
    return bool({actor.build for actor in actors} - {None, installed_build()})


def _judge(program: Program, answer: Vitals | TalkakError | None) -> ActorHealth:
    pid = answer.pid if isinstance(answer, Vitals) else program.pid
    found = ActorHealth(name=program.name, state=program.state, pid=pid or None)
    with contextlib.suppress(psutil.Error):
        if pid:
            process = psutil.Process(pid)
            used = {"uptime": max(0, time.time() - process.create_time()), "memory": _memory(process)}
            found = found.model_copy(update=used)
    if isinstance(answer, Vitals):
        told = answer.model_dump(include={"restarts", "problem", "build"})
        state = "repairing" if answer.repairing else "failing" if answer.problem else "running"
        return found.model_copy(update=told | {"state": state})
    if answer:
        young = (found.uptime or 0) < 2 * PING_SECONDS
        return found.model_copy(update={"state": "starting" if young else "unresponsive"})
    return found


def _memory(process: psutil.Process) -> int:
    """On Linux, shared pages count in proportion, so that the sum over the actors is right."""
    if sys.platform == "linux":
        return process.memory_full_info().pss
    return process.memory_info().rss


def _await_ready(client: Client, names: list[str]) -> None:
    deadline = time.monotonic() + START_SECONDS
    for name in (name for name in names if name in ACTORS):
        while True:
            try:
                vitals = client.call(Ping(), to=name, seconds=0.5)
                if not vitals.repairing:
                    break
                time.sleep(0.1)
                deadline = time.monotonic() + START_SECONDS
            except Unavailable:
                if time.monotonic() > deadline:
                    raise Unavailable(f"{name} did not start. See `talkak logs {name}`.") from None
                Supervisor(client.home).programs()
        if vitals.problem:
            raise Unavailable(f"{name} is failing: {vitals.problem}")
