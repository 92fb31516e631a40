"""Tasks in worktrees of their own, review, merging, branches and collisions."""
