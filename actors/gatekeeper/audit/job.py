"""What the gatekeeper hands to the process that runs an audit."""

from talkak.actors.common.checks.runs import OwnChecks
from talkak.actors.gatekeeper.risk.policy import Policy
from talkak.proto.host.paths import Home
from talkak.proto.message import Model


class ProjectRules(Model):
    policy: Policy
    own_checks: OwnChecks


class Job(Model):
    home: Home
    since: float
    projects: dict[str, ProjectRules]  # by id; only these are audited
    variables: dict[str, str]  # what stands in for the agents' HOME and TMPDIR
