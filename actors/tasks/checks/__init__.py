"""The check of a project: running it, judging it, and remembering the result."""
