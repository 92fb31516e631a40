"""Talkak: a desktop control room for Claude Code and Codex agents."""
