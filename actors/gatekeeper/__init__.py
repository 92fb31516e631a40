"""Answers the hooks that an agent waits for: approvals, the honesty gate and the session briefing."""
