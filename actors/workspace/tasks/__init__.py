"""Several agents on one repo: worktrees, review, finishing and collisions."""
