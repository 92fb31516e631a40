"""Rewrites betterleaks.json from a newer rule set.

python -m talkak.actors.common.masking.update path/to/betterleaks/config/betterleaks.toml
"""

import json
import re
import sys
import tomllib
from pathlib import Path
from typing import Any

# These depend on filters that only Betterleaks can run, or take more than the secret. Talkak's own rules replace them.
_REPLACED = {
    "azure-servicebus-connection-string",
    "curl-auth-header",
    "curl-auth-user",
    "generic-api-key",
    "generic-credential-uri",
    "generic-password",
    "hashicorp-tf-password",
    "kubernetes-secret-yaml",
    "mongodb-connection-string",
    "nuget-config-password",
    "private-key",
    "slack-webhook-url",
}
_WHOLE_MATCH = {"jwt-base64", "microsoft-teams-webhook"}
_END_IN_CODE = r"""(?:\\?['"\x60]|[\s;]|\\[nr]|$)"""
_END_IN_PROSE = r"(?:[^\w(\[]|$)"  # a key in a sentence may also end at a comma, a bracket or a full stop
_ASSIGNMENT = "(?:=|>|:{1,3}="


def _is_secret(rule: dict[str, Any]) -> bool:
    """Rules that are not reported alone mostly find the user name or the host that goes with a secret."""
    return not rule.get("skipReport") or bool(re.search(r"(secret|secret-access-key|token|passphrase)$", rule["id"]))


def _converted(rule: dict[str, Any]) -> dict[str, Any]:
    threshold = re.search(r'entropy\(finding\["secret"\]\) <=? ([\d.]+)', rule.get("filter", ""))
    return {
        "name": rule["id"],
        "keywords": rule["keywords"],
        "pattern": rule["regex"].replace(_END_IN_CODE, _END_IN_PROSE),
        "group": 0 if rule["id"] in _WHOLE_MATCH else rule.get("valueGroup"),
        # What has a vendor's own prefix is masked however regular it looks.
        "entropy": float(threshold[1]) if threshold and _ASSIGNMENT in rule["regex"] else 0,
    }


if __name__ == "__main__":
    rules = tomllib.loads(Path(sys.argv[1]).read_text())["rules"]
    kept = [_converted(rule) for rule in rules if "regex" in rule and _is_secret(rule) and rule["id"] not in _REPLACED]
    Path(__file__).with_name("betterleaks.json").write_text("[\n" + ",\n".join(map(json.dumps, kept)) + "\n]\n")
