"""Serves `audit.run` from a child process, so that no hook waits for it and its memory is given back."""

import asyncio
import contextlib
import os
import sys

from talkak.actors.gatekeeper.audit.job import Job, ProjectRules
from talkak.actors.gatekeeper.receipts.project_settings import ProjectSettings
from talkak.actors.gatekeeper.risk.project_policies import ProjectPolicies
from talkak.actors.runtime.actor import Actor
from talkak.proto.errors import Unavailable
from talkak.proto.host.environment import child_environment
from talkak.proto.messages.audit import Audit, AuditRun

_PROGRAM = (sys.executable, "-I", "-m", "talkak.actors.gatekeeper.audit.program")


def start(actor: Actor, policies: ProjectPolicies) -> None:
    settings, one_at_a_time = ProjectSettings(actor.home, policies.workspace), asyncio.Lock()

    async def audit(request: AuditRun) -> Audit:
        workspace = await policies.workspace.fresh()
        chosen = workspace.projects if request.project is None else [workspace.project(request.project)]
        rulebook = policies.rulebook()
        projects = {
            p.id: ProjectRules(policy=rulebook.policy(p.id, ""), own_checks=settings.settings(p.id).runners)
            for p in chosen
        }
        variables = {name: os.environ[name] for name in ("HOME", "TMPDIR") if name in os.environ}
        async with one_at_a_time:
            return await _run(Job(home=actor.home, since=request.since or 0, projects=projects, variables=variables))

    actor.serve(AuditRun, audit)


async def _run(job: Job) -> Audit:
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_exec(
        *_PROGRAM, stdin=pipe, stdout=pipe, stderr=pipe, env=child_environment()
    )
    try:
        output, complaint = await child.communicate(job.model_dump_json().encode())
    finally:
        with contextlib.suppress(ProcessLookupError):
            child.kill()
    if child.returncode:
        cause = complaint.decode(errors="replace").strip().rpartition("\n")[2] or "Its process was ended. Try again."
        raise Unavailable(f"The audit did not finish. {cause}")
    return Audit.model_validate_json(output)
