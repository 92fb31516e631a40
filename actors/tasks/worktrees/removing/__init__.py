"""Removes a task's worktree. `commits` and `files` find what exists only there, and `removal` keeps it first."""
