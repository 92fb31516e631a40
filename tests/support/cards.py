"""What the tests of cards, gauges and the overview share."""

import json

LOGIN = {"accessToken": "sk-ant-oat01-dummy", "refreshToken": "dummy", "expiresAt": 4102444800000}


def log_in_to_claude(instance):
    """A made-up subscription: Claude Code tells limits for no other kind of login."""
    login = LOGIN | {"scopes": ["user:inference"], "subscriptionType": "max"}
    (instance.claude_dir / ".credentials.json").write_text(json.dumps({"claudeAiOauth": login}))


def block(kind, headline, **fields):
    return f"<dk-summary>{json.dumps({'kind': kind, 'headline': headline} | fields)}</dk-summary>"
