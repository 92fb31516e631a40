"""Makes, finds and removes the worktrees of tasks."""
