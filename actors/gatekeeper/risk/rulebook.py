"""Every project's policy, saved in a form that a hook reads quickly while Talkak is down."""

# ruff: noqa: PTH111, PTH116, PTH123 (importing pathlib would cost a hook 3 ms)

import json
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from talkak.actors.gatekeeper.risk.policy import Policy

FILE_NAME, FORMAT = "rules.json", 1
OTHERS = ""  # the policy of a project that is not listed


class Rulebook(NamedTuple):
    names: Mapping[str, str] = {}  # by project id
    policies: Mapping[str, Policy] = {OTHERS: Policy()}
    stamp: str = ""  # of config.toml when it was read
    fault: str = ""  # why it could not be read; the earlier rules then stand

    def policy(self, project: str, cwd: str) -> Policy:
        granted = [folder for policy in self.policies.values() for folder in policy.folders]
        return self._own_policy(project, cwd)._replace(granted=granted)

    def with_projects(self, projects: Mapping[str, tuple[str, Sequence[str]]]) -> "Rulebook":
        """`projects` maps an id to its name and folders."""
        policies = {key: self._own_policy(key, "")._replace(folders=folders) for key, (_, folders) in projects.items()}
        names = {key: name for key, (name, _) in projects.items()}
        return Rulebook(names, {OTHERS: self.policies[OTHERS], **policies})

    def current(self, config_folder: str) -> "Rulebook":
        """Itself, unless config.toml has changed."""
        try:
            found = os.stat(f"{config_folder}/config.toml")
            stamp = f"{found.st_ino} {found.st_size} {found.st_mtime_ns}"
        except OSError:
            stamp = "none"
        return self if stamp == self.stamp else self._reread(config_folder, stamp)

    def encode(self) -> bytes:
        policies = {project: policy._asdict() for project, policy in self.policies.items()}
        return json.dumps({"format": FORMAT, **self._asdict(), "policies": policies}).encode()

    @staticmethod
    def load(store: str) -> "Rulebook":
        try:
            with open(f"{store}/{FILE_NAME}", "rb") as file:
                stored = json.load(file)
            policies = {project: Policy(**policy) for project, policy in stored["policies"].items()}
            return Rulebook(stored["names"], policies, stored["stamp"], stored["fault"])
        except (OSError, ValueError, KeyError, TypeError):
            return Rulebook()

    def _own_policy(self, project: str, cwd: str) -> Policy:
        return self.policies.get(project) or self.policies[OTHERS]._replace(folders=[cwd])

    def _reread(self, config_folder: str, stamp: str) -> "Rulebook":
        from pathlib import Path

        from talkak.proto import config
        from talkak.proto.errors import Invalid
        from talkak.proto.host.paths import Home
        from talkak.proto.settings.approvals import Approvals
        from talkak.proto.settings.checkpoints import CheckpointSettings

        home, policies = Home(*[Path(config_folder)] * 4), {}
        for project, policy in self.policies.items():
            keys = (self.names[project], project) if project else ()
            try:
                table = config.load(home, Approvals, keys).model_dump()
                table["file_mb"] = config.load(home, CheckpointSettings, keys).file_mb
            except (Invalid, OSError) as error:
                return self._replace(stamp=stamp, fault=str(error))
            table["deletable"] = [os.path.expanduser(folder) for folder in table["deletable"]]
            policies[project] = Policy(folders=policy.folders, **table)
        return Rulebook(self.names, policies, stamp)
