"""What is known of each task beyond its worktree, and the state that follows from it."""
