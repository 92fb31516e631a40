"""The rules over recorded history. The disk of that time is unknown, so only the recorded edits tell what was there."""

from collections.abc import Collection, Mapping

from talkak.actors.gatekeeper.risk.policy import Policy
from talkak.actors.gatekeeper.risk.rules import Hold, holds


def recorded_holds(
    line: str,
    cwd: str,
    variables: Mapping[str, str],
    policy: Policy,
    uncommitted: Collection[str] = (),
    *,
    powershell: bool = False,
) -> list[Hold]:
    """`uncommitted` has the absolute paths that the session's edits had changed since its last commit."""
    return holds(line, cwd, variables, policy, powershell=powershell)
